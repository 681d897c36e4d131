import pytest
from django.db.models import F

from config.lib.querysets import in_batches
from orders.models import Customer, Order

pytestmark = [pytest.mark.both_databases, pytest.mark.usefixtures("shop")]


@pytest.mark.parametrize("size", [1, 3, 1000])
def test_batches_hold_each_matching_row_once(size):
    shipped = Order.objects.filter(status="shipped").values_list("number")
    assert list(in_batches(shipped, size)) == list(shipped.order_by("pk")) != []


def test_icontains_ignores_the_case_of_every_alphabet_and_takes_signs_literally():
    name = r"Émile ДМИТРИЙ ΟΔΌΣ Nguyễn 王 é[a]*?%_\^-.(+"
    customer = Customer.objects.create(name=name)
    found = ["émile", "ÉMILE", "Дмитрий", "οδός", "NGUYỄN", "MILE", "王", "王 É[A", name.swapcase()]
    missed = ["emile", "é*e", "é?ile", "é.ile", "é_ile", "é%e", "é[m]", "*é", "?é", "é" * 4000]
    for words in found + missed:
        assert (customer in Customer.objects.filter(name__icontains=words)) == (words in found)
    assert customer in Customer.objects.filter(name__icontains=F("name"))


@pytest.mark.parametrize("stored", ["Jo_*@BÜCHER.example", "Jo_*@ПОЧТА.example", "Jo_*@A.example"])
def test_iexact_ignores_the_case_of_every_alphabet_and_takes_the_whole_text(stored):
    customer, typed = Customer.objects.create(name=stored), stored.lower()
    found = [stored, typed, stored.upper()]
    missed = [typed[1:], typed[:-1], f"{typed}\n", *(typed.replace("o", s) for s in "*?_%.")]
    for words in found + missed:
        assert (customer in Customer.objects.filter(name__iexact=words)) == (words in found)
    assert customer in Customer.objects.filter(name__iexact=F("name"))


def test_an_admin_list_is_searched_in_any_case(admin_client):
    customer = Customer.objects.create(name="Émile")
    page = admin_client.get("/admin/orders/customer/", {"q": "émile"})
    assert list(page.context["cl"].result_list) == [customer]
