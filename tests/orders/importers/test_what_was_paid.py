import json

import pytest
from django.core.management import CommandError

from orders.importers.order_files import export_lines
from orders.models import Order, Store
from orders.packing import contents, not_shipped
from orders.records import OrderRecord
from orders.records.saving import save_order

pytestmark = pytest.mark.django_db

CARD = "4012 8888 8888 1881"
ORDER = "Order,SKU,Item,Quantity,Price\n7,M1,Mug,3,5.00\n7,T1,Tray,1,9.00\n"


def packing():
    order = Order.objects.get()
    items = list(order.items.all())
    parcels = [list(map(str, contents(each, items))) for each in order.shipments.all()]
    return parcels, list(map(str, not_shipped(order)))


@pytest.mark.parametrize(
    ("titles", "note"),
    [
        ("Item,Customer Note", "Ring twice"),
        ("Item,buyer-message", "Ring twice"),
        ("Lineitem name,Notes", "Ring twice"),
        ("Item,Notes", ""),
        ("Item,Order Notes", ""),
        ("Lineitem name,Private Notes", ""),
    ],
)
def test_only_a_note_that_the_customer_may_see_is_read(load, titles, note):
    load(f"Order,Payment Method,Payment Method Title,{titles}\n7,cod,Cash,Mug,Ring twice\n")
    assert Order.objects.values_list("payment_method", "note").get() == ("Cash", note)


def test_cards_are_masked_a_long_note_is_cut_and_the_export_imports_unchanged(load):
    load(f"Order,Total,Paid with,Note\n7,5,Maestro6759000000005,Use {CARD} {'please ' * 2000}\n")
    [line] = export_lines()
    order = json.loads(line)
    assert order["payment_method"] == "Maestro****0005"
    assert order["note"].startswith("Use ****1881 please")
    assert len(order["note"]) == 5000
    load(line, "--overwrite")
    assert list(export_lines()) == [line]


def test_an_error_does_not_quote_a_card(load):
    with pytest.raises(CommandError) as error:
        load(json.dumps({"number": "7", "note": [CARD]}))
    assert "8888" not in str(error.value)


def test_a_note_that_became_a_formula_does_not_refuse_its_order(load):
    assert "taken for a formula" in load("Order,Total,Note\n7,5,#NAME?\n")
    assert Order.objects.get().note == ""


def test_a_note_that_was_deleted_in_the_store_is_deleted_here():
    store = Store.objects.create(platform="shopify")
    for day, note, source, kept in [
        (1, "Soon", store, "Soon"),
        (2, "", None, "Soon"),
        (3, "", store, ""),
    ]:
        fields = {"number": "7", "total": "5", "note": note, "updated_at": f"2027-01-0{day}T10:00Z"}
        save_order(OrderRecord.model_validate(fields), source)
        assert Order.objects.get().note == kept


@pytest.mark.parametrize(
    ("rows", "parcels", "left"),
    [
        (("shipped,A1", "shipped,B2"), [["3 × Mug"], ["1 × Tray"]], []),
        (("shipped,A1", "shipped,A1"), [["3 × Mug", "1 × Tray"]], []),
        (("shipped,A1", "processing,"), [["3 × Mug"]], ["1 × Tray"]),
        (("shipped,A1", ","), [[]], []),
        (("shipped,A1|B2", "shipped,A1|B2"), [[], []], []),
        (("partially shipped,A1", "partially shipped,A1"), [[]], []),
    ],
)
def test_an_order_table_tells_contents_only_where_each_row_does(load, rows, parcels, left):
    lines = zip(ORDER.splitlines(), ("Status,Tracking", *rows), strict=True)
    load("\n".join(map(",".join, lines)))
    assert packing() == (parcels, left)


@pytest.mark.parametrize(
    ("table", "parcels", "left"),
    [
        ("SKU,Qty\n7,A1,m1,1\n7,B2,M1,1", [["1 × Mug"], ["1 × Mug"]], ["1 × Mug", "1 × Tray"]),
        ("Item,Status\n7,A1,mug,delivered", [["Mug"]], ["1 × Tray"]),
        ("Product\n7,A1,Express 24", [[]], []),
    ],
)
def test_a_packing_list_fills_parcels_and_leaves_the_orders_items(load, table, parcels, left):
    load(ORDER)
    load(f"Order,Tracking,{table}\n")
    assert packing() == (parcels, left)
    order = Order.objects.get()
    assert (order.status, [item.unit_price for item in order.items.all()]) == ("shipped", [5, 9])
    [line] = export_lines()
    load(line, "--overwrite")
    assert packing() == (parcels, left)
