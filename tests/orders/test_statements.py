"""A statement gives what the ORM gives."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import IntegrityError, transaction
from django.db.models.functions import Upper
from django.forms import model_to_dict

from orders.inserts import insert, insert_unless_there
from orders.models import Customer, Order, Refund
from orders.statements import statement
from tests.support.shop import NOW

pytestmark = [pytest.mark.both_databases, pytest.mark.usefixtures("shop")]


def chosen(keys, before, store):
    orders = Order.objects.filter(key__in=keys, placed_at__lt=before, store=store)
    return orders.select_related("customer").order_by("pk")


def test_each_call_has_its_own_values_whatever_their_shape(django_assert_num_queries):
    built_once = statement(chosen)
    for keys in [("123",), ("124",), ("123", "124", "x' OR '%s"), ()]:
        for before in (NOW, NOW - timedelta(10)):
            expected = [(model_to_dict(o), o.customer.email) for o in chosen(keys, before, None)]
            with django_assert_num_queries(bool(keys)):
                found = built_once(keys, before, None).all()
                assert [(model_to_dict(o), o.customer.email) for o in found] == expected
    assert built_once(("123",), NOW, 1).first() is None


def test_an_update_writes_each_type_to_the_matching_rows_alone():
    other = Customer.objects.last()
    fields = {
        "total": Decimal("1.25"),
        "placed_at": None,
        "ship_city": "100%",
        "customer": other.pk,
    }
    assert statement(chosen)(("123", "124"), NOW - timedelta(10), None).update(**fields) == 1
    assert Order.objects.get(**fields).number == "123"


def test_an_insert_gives_the_row_its_id():
    refund = insert(Refund(order=Order.objects.first(), at=NOW, amount=Decimal("2.50")))
    assert Refund.objects.get(at=NOW, amount="2.5") == refund


def test_an_annotation_comes_with_its_row():
    loud = statement(lambda pk: Customer.objects.filter(pk=pk).annotate(loud=Upper("email")))
    customer = Customer.objects.first()
    assert loud(customer.pk).first().loud == customer.email.upper()


@pytest.mark.django_db(transaction=True)
def test_a_statement_that_opens_a_transaction_is_rolled_back_with_it():
    def add_twice():
        for _time in range(2):
            insert(Customer(email="new@example.com"))

    with pytest.raises(IntegrityError):
        transaction.atomic(add_twice)()
    assert not Customer.objects.filter(email="new@example.com").exists()
    for name in ("First", "Second"):
        insert_unless_there(Customer(email="new@example.com", name=name))
    assert Customer.objects.get(email="new@example.com").name == "First"
