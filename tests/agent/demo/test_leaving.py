"""A demo's database becomes a real shop's."""

import pytest
from django.core.management import call_command

from agent.demo.leaving import leave_demo
from agent.demo.setup import load_demo
from config.management.commands import start
from orders.models import Order, Product, ShopPolicy
from tests.support.shop import Chat, add_order, labels
from tickets.models import Article, DeskSettings

pytestmark = [pytest.mark.django_db, pytest.mark.both_databases]


def test_a_real_customer_is_offered_nothing_of_the_demos(monkeypatch):
    def answers():
        runs = (Chat().say(text) for text in ("Cotton bathrobe", "What is your return policy?"))
        return [f"{run['reply']} {labels(run)}" for run in runs]

    load_demo()
    assert ["$68" in answers()[0], "30 days" in answers()[1]] == [True, True]
    monkeypatch.setattr(start, "run_in_place", lambda *_: None)
    call_command("start", "web")
    assert ["$68" in answers()[0], "30 days" in answers()[1]] == [False, False]
    assert (Product.objects.count(), Article.objects.count()) == (0, 0)
    assert not DeskSettings.objects.get().hours.exists()
    policy = ShopPolicy.objects.get()
    assert not any([policy.return_url, policy.return_instructions, policy.store_credit_bonus])
    add_order("123", customer={"email": "robin@example.com"}, shipments=[])
    assert not Order.objects.get(number="123").shipments.exists()
    assert Order.objects.get(number="DEMO-123").customer.is_demo


def test_what_staff_edited_is_withdrawn_once_and_their_own_is_left():
    load_demo()
    Product.objects.create(name="Kite")
    Product.objects.filter(name="Desk lamp").update(description="Ours.")
    Article.objects.filter(pk=Article.objects.first().pk).update(body="Ours.")
    ShopPolicy.objects.update(return_instructions="Post it to us.")
    DeskSettings.objects.get().hours.first().delete()
    leave_demo()
    assert DeskSettings.objects.get().hours.count() == 6
    on_sale = dict(Product.objects.values_list("name", "is_for_sale"))
    assert (on_sale, Article.objects.get().published) == ({"Kite": True, "Desk lamp": False}, False)
    assert ShopPolicy.objects.get().return_instructions == "Post it to us."
    Product.objects.update(is_for_sale=True)
    Article.objects.update(published=True)
    leave_demo()
    assert (Product.objects.filter(is_for_sale=True).count(), Article.objects.get().published) == (
        2,
        True,
    )


def test_the_demo_can_be_started_again():
    def contents():
        numbers = set(Order.objects.values_list("number", flat=True))
        return numbers, Product.objects.count(), Article.objects.count()

    load_demo()
    before = contents()
    leave_demo()
    load_demo()
    assert contents() == before
