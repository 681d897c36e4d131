"""An edit reaches WooCommerce in one request, at the prices that the customer was shown."""

from decimal import Decimal
from uuid import uuid4

import pytest
from django.utils import timezone

from orders import changes
from orders.catalogue import find_variant
from orders.changes import progress
from orders.changes.items import exchange, swapped
from orders.changes.kinds.edit import Edit
from orders.models import Order, Product, WriteBack
from orders.records import ItemRecord
from orders.stores import refunds, write_back
from orders.stores.platform import Line, Refused
from orders.stores.registry import platform_of
from orders.stores.sync import sync_products
from tests.orders.stores.acting import make_due, sync, woocommerce_only

pytestmark = woocommerce_only
SMALL, MEDIUM, LARGE = 11, 12, 13


@pytest.fixture(autouse=True)
def order(fake, store):
    """Two small mugs at 20.00, with a tenth off."""
    fake.add_variable(10, "Mug", {"Size": ["S", "M", "L"]}, sku="MUG")
    for number, size, price in [(SMALL, "S", "20"), (MEDIUM, "M", "20"), (LARGE, "L", "15")]:
        counted = {"manage_stock": True, "stock_quantity": 5}
        fake.add_variation(number, 10, {"Size": size}, sku=f"MUG-{size}", price=price, **counted)
    fake.add(1001)
    buy(fake, "40.00", "36.00")
    store.set(writes_back=True)


def buy(fake, subtotal, total, **fields):
    fake.edit(1001, line_items=[fake.line(SMALL, 2, subtotal, total)], **fields)
    fake.total_up(1001)


def agree(wanted=None, count=1):
    """Confirm that so many small mugs come off the order, and that others may take their place."""
    sync()
    sync_products()
    order, now = Order.objects.get(), timezone.now()
    item = order.items.get()
    fields = {"sku": item.sku, "name": item.name, "unit_price": item.unit_price}
    old = [ItemRecord(quantity=count, paid=item.paid * count / 2, **fields)]
    current = find_variant(item.sku, item.name)
    new = [swapped(order, *old, current, find_variant("", wanted))] if wanted else []
    change = Edit().build(order, **exchange(order, old, new))
    change.origin = uuid4()
    changes.propose(change, now)
    changes.answer(change.pk, agreed=True, now=now)
    return change


def sent(change):
    make_due(WriteBack)
    write_back.send_due()
    change.refresh_from_db()
    return change.status, change.trouble


def stored():
    order = Order.objects.get()
    items = [(str(each), str(order.money(each.paid))) for each in order.items.all()]
    return str(order.money(order.total)), items


def test_a_swap_keeps_its_discount_and_moves_the_stock(fake):
    change = agree("Mug - M")
    fake.products[MEDIUM]["price"] = "99"
    assert (sent(change), fake.writes) == (("done", ""), 1)
    assert stored() == ("36.00", [("1 × Mug - S", "18.00"), ("1 × Mug - M", "18.00")])
    assert Order.objects.get().discount_amount == 4
    assert [fake.products[each]["stock_quantity"] for each in (SMALL, MEDIUM)] == [6, 4]


@pytest.mark.parametrize(
    ("includes_tax", "subtotal", "total", "paid"),
    [(False, "40.00", "36.00", "32.13"), (True, "33.613445", "30.252101", "27.00")],
)
def test_a_new_line_costs_what_was_shown_after_its_tax(fake, includes_tax, subtotal, total, paid):
    fake.tax_rate = Decimal("0.19")
    buy(fake, subtotal, total, prices_include_tax=includes_tax)
    charged = fake.orders[1001]["total"]
    change = agree("Mug - L", 2)
    assert sent(change) == ("done", "")
    assert stored() == (paid, [("2 × Mug - L", paid)])
    assert (Order.objects.get().items.get().unit_price, fake.orders[1001]["total"]) == (15, charged)


def test_refunding_a_removed_item_leaves_the_rest_to_ship(fake, django_user_model):
    change = agree()
    assert sent(change) == ("done", "")
    staff = django_user_model.objects.create(username="sam")
    progress.issue_refund(change.pk, staff, progress.suggested_refund(change))
    refunds.pay_due()
    assert (fake.paid_out, fake.orders[1001]["status"]) == (["18.00"], "processing")
    assert stored() == ("18.00", [("1 × Mug - S", "18.00")])


def test_an_unpaid_order_only_gets_its_new_total(fake):
    fake.edit(1001, status="on-hold", date_paid_gmt=None)
    assert sent(agree()) == ("done", "")
    assert (fake.orders[1001]["total"], fake.orders[1001]["fee_lines"]) == ("18.00", [])


@pytest.mark.parametrize("is_in_catalogue", [True, False])
def test_variations_that_share_a_sku_are_told_apart(fake, is_in_catalogue):
    for number in (SMALL, MEDIUM, LARGE):
        fake.products[number]["sku"] = ""
    buy(fake, "40.00", "36.00")
    change = agree("Mug - M", 2)
    if not is_in_catalogue:
        Product.objects.update(store=None)  # as from a file, whose ids may be another shop's
    assert sent(change) == ("done", "")
    assert [each["variation_id"] for each in fake.orders[1001]["line_items"]] == [MEDIUM]


def test_a_lost_answer_is_not_sent_again_and_a_failed_read_is(fake):
    change = agree("Mug - M")
    fake.faults.extend([None, None, "broken"])
    fake.write_faults.append("hang up")
    assert [sent(change)[0] for _ in range(3)] == ["sending", "sending", "done"]
    assert fake.writes == 1


def mugs(size, quantity=1):
    return [Line(f"Mug - {size}", f"MUG-{size}", quantity, Decimal(20), Decimal(18) * quantity)]


def test_more_of_the_same_joins_its_line(fake, store):
    platform_of(store).edit_items("1001", [], mugs("S", 3))
    sync()
    assert stored() == ("90.00", [("5 × Mug - S", "90.00")])


def test_anything_doubtful_is_refused_unsent(fake, store):
    def refusal(removed, added):
        with pytest.raises(Refused) as refused:
            platform_of(store).edit_items("1001", removed, added)
        return str(refused.value)

    assert "does not have 3 × Mug - S" in refusal(mugs("S", 3), [])
    assert "no items left" in refusal(mugs("S", 2), [])
    assert "does not offer Mug - XL" in refusal(mugs("S"), mugs("XL"))
    assert "in stock" in refusal(mugs("S"), mugs("M", 3) + mugs("M", 3))
    order, medium = fake.orders[1001], fake.products[MEDIUM]
    [line] = order["line_items"]
    for row, field, odd, cause in [
        (order, "status", "completed", "status is completed"),
        (order, "refunds", [{"total": "-1.00"}], "has a refund"),
        (order, "total", "11.00", "gift card"),
        (order, "version", "9.2.1", "does not move an edit's stock"),
        (order, "line_items", [line, line | {"total": "0"}], "several lines"),
        (line, "meta_data", [{"key": "Engraving", "value": "Sam"}], "details of its own"),
        (line, "meta_data", [{"key": "_bundled_by", "value": "a1"}], "bundle"),
        (line, "quantity", 1.5, "whole units"),
        (medium, "stock_status", "onbackorder", "in stock"),
        (medium, "status", "private", "does not offer"),
        (medium, "tax_class", "reduced-rate", "what tax"),
        (medium, "attributes", [], "“Any”"),
    ]:
        usual, row[field] = row[field], odd
        assert cause in refusal(mugs("S"), mugs("M"))
        row[field] = usual
    assert fake.writes == 0
