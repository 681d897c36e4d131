import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from orders.models import Customer, Order, Shipment

pytestmark = [pytest.mark.django_db, pytest.mark.both_databases]

ORDER = {
    "number": "SO-1/7",
    "placed_at": "2027-01-08T10:00:00Z",
    "status": "shipped",
    "currency": "EUR",
    "total": "1059.90",
    "customer": {"email": "zoe@example.com", "name": "Zoë", "phone": "+49 30 1234"},
    "shipping_address": {
        **dict.fromkeys(["name", "line2", "region"], ""),
        **{"line1": "Weg 1", "city": "Köln", "postal_code": "05067", "country": "DE"},
    },
    "items": [{"sku": "L1", "name": "Lamp", "quantity": 2, "unit_price": "529.95"}],
    "shipments": [
        {
            "carrier": "DHL",
            "tracking_number": "JD 0146",
            "status": "in_transit",
            "estimated_delivery": "2027-01-14",
            "events": [
                {
                    "at": "2027-01-09T08:00:00Z",
                    "status": "in_transit",
                    "location": "Bonn",
                    "description": "",
                }
            ],
        }
    ],
}


@pytest.fixture
def load(tmp_path):
    def load(*lines, encoding="utf-8"):
        text = "\r\n".join(
            x if isinstance(x, str) else json.dumps(x, ensure_ascii=False) for x in lines
        )
        (file := tmp_path / "orders.jsonl").write_bytes(text.encode(encoding))
        output = StringIO()
        call_command("import_orders", file, stdout=output, stderr=output)
        return output.getvalue()

    return load


def exported():
    call_command("export_orders", stdout=(output := StringIO()))
    return [json.loads(line) for line in output.getvalue().splitlines()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_order_comes_out_as_it_went_in(load, encoding):
    assert load("", ORDER, encoding=encoding) == "Orders imported: 1 new, 0 updated.\n"
    assert exported() == [ORDER]


def test_an_export_imports_again_unchanged(shop, load):
    load({"number": "bare"})
    before = exported()
    assert "0 new, 31 updated" in load(*before)
    assert exported() == before


def test_only_the_number_is_required_and_the_export_is_sorted(load):
    load({"number": "b"}, {"number": 10}, {"number": "A"})
    assert [order["number"] for order in exported()] == ["10", "A", "b"]


def test_importing_again_updates_and_keeps_what_the_line_leaves_out(load):
    load(ORDER)
    shipment = Shipment.objects.get()
    parcel = {"tracking_number": "jd0146", "status": "Delivered", "events": [{"at": "2027-01-10"}]}
    load({"number": "#so-1/7", "status": "delivered", "shipments": [parcel]})
    [order] = exported()
    assert (order["status"], order["items"]) == ("delivered", ORDER["items"])
    assert order["shipments"][0]["events"][:1] == ORDER["shipments"][0]["events"]
    assert Shipment.objects.get(status="delivered") == shipment


def test_orders_with_no_email_never_share_a_customer(load):
    load(*({"number": n, "customer": {"name": "Sam", "email": ""}} for n in "12"))
    assert Customer.objects.count() == 2


@pytest.mark.parametrize(
    ("currency", "total"), [("JPY", "1500"), ("KWD", "1.250"), ("USD", "0.125")]
)
def test_amounts_keep_their_decimals(load, currency, total):
    load({"number": "1", "currency": currency, "total": total})
    assert exported()[0]["total"] == total


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"number": "2"', "not JSON"),
        ("[1]", "expected a JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ({"status": "shipped"}, "number: Field required"),
        ({"number": "#"}, "number: an order number needs"),
        ({"number": "#1"}, "already on line 1"),
        ({"number": "2", "status": "flying"}, "status: Input should be .*'pending'"),
        ({"number": "2", "total": "NaN"}, "total"),
        ({"number": "2", "total": "1e30"}, "total"),
        ({"number": "2", "total": "9999999999999"}, "total"),
        ({"number": "2", "total": "1.2345"}, "total: .* no more than 3 decimal places"),
        ({"number": "2", "placed_at": "yesterday"}, "placed_at"),
        ({"number": "2", "customer": {"email": "nope"}}, "customer.email"),
        ({"number": "2", "items": [{"name": "a\0"}]}, "items.0.name: text cannot hold a NUL"),
        ('{"number": "2\\ud800"}', "number"),
        ({"number": "2", "shipments": [{"tracking_number": "a"}] * 2}, "same tracking number"),
        ("x" * 1_000_001, "longer than 1,000,000 characters"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_broken_line_is_named_and_nothing_is_saved(load, line, cause):
    with pytest.raises(CommandError, match=f"line 3: .*{cause}"):
        load({"number": "1"}, "", line)
    assert not Order.objects.exists()


def test_an_older_encoding_is_read_and_reported_as_a_guess(load):
    assert "read as cp1252" in load(ORDER, encoding="cp1252")
    assert exported() == [ORDER]


def test_unknown_fields_are_named(load):
    assert "ignored: items.qty, staus" in load({"number": "1", "staus": "x", "items": [{"qty": 2}]})
    parts = {"customer": {"age": 3}, "shipments": [{"events": [{"at": 1e9, "by": "van"}]}]}
    assert "ignored: customer.age, shipments.events.by" in load({"number": "2", **parts})


def test_an_order_is_stored_the_same_whether_it_is_new_or_filled_in_later(load):
    def stored():
        return exported(), Order.objects.values_list("as_of", "updated_at").get()

    whole = ORDER | {"updated_at": "2027-01-01T00:00:00Z", "note": "Ring twice", "tax": "1.00"}
    load(whole)
    at_once = stored()
    Order.objects.all().delete()
    load({"number": ORDER["number"]})
    load(whole)
    assert stored() == at_once
