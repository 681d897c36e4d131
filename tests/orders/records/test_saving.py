import pytest

from orders.models import Customer, Order, Shipment, Store
from orders.records import OrderRecord, ShipmentRecord
from orders.records.saving import Saved, save_order, save_orders, save_tracking

pytestmark = pytest.mark.django_db


def day(number):
    return f"2027-03-{number:02}T12:00:00Z"


def record(**fields):
    return OrderRecord.model_validate({"number": "1", **fields})


def save(store=None, **fields):
    save_order(record(**fields), store)
    return Order.objects.get()


def parcel(number="A1", *scans, **fields):
    events = [{"at": day(at), "status": status} for at, status in scans]
    return {"tracking_number": number, "events": events, **fields}


def test_a_record_from_before_the_last_update_changes_nothing():
    save(updated_at=day(5), status="processing")
    for dates in ({"updated_at": day(4)}, {"placed_at": day(1)}):
        order = save(**dates, status="shipped", total=9, customer={"email": "a@example.com"})
        assert (order.status, order.total, Customer.objects.get().email) == ("processing", None, "")


def test_only_the_source_s_own_clock_moves_a_status_backwards():
    save(status="shipped", total=1)
    order = save(status="processing", total=2, currency="EUR")
    assert (order.status, order.total, order.currency) == ("shipped", 1, "EUR")
    order = save(status="processing", total=2, updated_at=day(2))
    assert (order.status, order.total) == ("processing", 2)


def test_an_undated_correction_gets_through():
    before = save(status="delivered", shipping_address={"line1": "Old 1", "line2": "Flat 2"})
    order = save(status="shipped", shipping_address={"line1": "New 1"})
    assert (order.status, order.address_line) == ("delivered", "New 1")
    assert order.first_seen_at == before.first_seen_at


def test_part_of_an_address_does_not_replace_a_whole_one():
    save(shipping_address={"line1": "Weg 1", "country": "DE"})
    assert save(shipping_address={"country": "FR"}).address_line == "Weg 1, DE"


def test_known_parcels_scans_and_refunds_are_not_lost():
    refund = {"at": day(6), "amount": 5}
    save(shipments=[parcel("A1", (2, "in_transit"))], refunds=[refund, refund])
    save(shipments=[parcel("B2")], refunds=[refund])
    order = save(shipments=[], refunds=[], updated_at=day(9))
    assert [(p.key, p.events.count()) for p in order.shipments.all()] == [("A1", 1), ("B2", 0)]
    assert order.refunds.count() == 2


@pytest.mark.both_databases
def test_a_store_s_newer_list_replaces_parcels_and_keeps_the_ids_of_the_rest():
    store = Store.objects.create(name="Shop")
    kept, _ = save(store, updated_at=day(1), shipments=[parcel("A1"), parcel("B2")]).shipments.all()
    order = save(store, updated_at=day(2), shipments=[parcel("a-1", carrier="DHL")])
    assert [(p.pk, p.carrier) for p in order.shipments.all()] == [(kept.pk, "DHL")]
    assert not save(store, updated_at=day(3), shipments=[]).shipments.exists()


def test_an_untracked_parcel_keeps_its_id_when_its_number_comes():
    first = save(shipments=[{"carrier": "DHL"}]).shipments.get()
    for report in ({"carrier": "DHL"}, parcel("A1"), {"carrier": "DHL"}):
        assert save(shipments=[report]).shipments.get() == first
    assert Shipment.objects.get().key == "A1"


@pytest.mark.parametrize(
    ("scanned", "reported", "result"),
    [
        ("in_transit", "delivered", "delivered"),
        ("in_transit", "lost", "lost"),
        ("out_for_delivery", "in_transit", "out_for_delivery"),
        ("lost", "delivered", "lost"),
    ],
)
def test_a_report_with_no_scans_can_only_end_a_journey(scanned, reported, result):
    scanned_line = {"shipments": [parcel("A1", (2, scanned), status=scanned)]}
    save(**scanned_line)
    save_tracking(Shipment.objects.get(), ShipmentRecord(status=reported))
    assert save(**scanned_line).shipments.get().status == result


def test_a_whole_order_s_new_tracking_number_replaces_a_mistyped_one():
    save(placed_at=day(1), shipments=[parcel("A1", (2, "in_transit")), parcel("B7")])
    order = save(placed_at=day(1), shipments=[parcel("B2"), parcel("C3")])
    assert [p.key for p in order.shipments.all()] == ["A1", "B2", "C3"]


def test_overwriting_takes_back_a_status_and_a_parcel():
    save(status="shipped", updated_at=day(5), shipments=[parcel("A1", (2, "in_transit"))])
    save_orders([record(status="processing", placed_at=day(1), shipments=[])], overwrite=True)
    assert (Order.objects.get().status, Shipment.objects.count()) == ("processing", 0)


def test_an_address_is_corrected_part_by_part():
    save(shipping_address={"line1": "Weg 1", "line2": "b", "city": "Bonn", "postal_code": "1"})
    assert save(shipping_address={"postal_code": "2"}).address_line == "Weg 1, b, Bonn, 2"
    assert save(shipping_address={"line1": "Weg 1"}).address_line == "Weg 1, Bonn, 2"


def test_an_empty_list_of_items_keeps_them():
    save(items=[{"name": "Mug"}])
    assert save(items=[]).items.get().name == "Mug"


def test_a_refunded_sum_is_never_counted_twice():
    def refunds(*given):
        return sorted((r.amount, bool(r.at)) for r in save(refunds=given).refunds.all())

    assert refunds({"amount": 5}) == [(5, False)]
    assert refunds({"amount": 8}) == refunds({"amount": 5}) == [(8, False)]
    assert refunds({"at": day(2), "amount": 5}) == [(3, False), (5, True)]
    assert refunds({"amount": 8}) == [(3, False), (5, True)]
    assert refunds({"at": day(3), "amount": 3}) == [(3, True), (5, True)]


@pytest.mark.both_databases
def test_a_late_report_adds_its_scans_and_leaves_the_status():
    stale = save(shipments=[parcel("A1", status="in_transit")]).shipments.get()
    save_tracking(Shipment.objects.get(), ShipmentRecord(**parcel("A1", (5, "delivered"))))
    save_tracking(stale, ShipmentRecord(**parcel("A1", (2, "in_transit"), status="in_transit")))
    assert (Shipment.objects.get().status, stale.events.count()) == ("delivered", 2)


def test_two_records_of_one_order_are_taken_in_turn():
    counts = save_orders(record(status=status) for status in ("processing", "shipped", "pending"))
    assert counts == dict.fromkeys(Saved, 1)
    assert Order.objects.get().status == "shipped"


def test_a_batch_takes_the_same_queries_whatever_its_size(django_assert_max_num_queries):
    parts = {"items": [{"name": "Mug"}], "shipments": [parcel("A1", (2, "in_transit"))]}
    records = [record(number=n, customer={"email": f"{n}@example.com"}, **parts) for n in range(50)]
    with django_assert_max_num_queries(12):
        save_orders(records)
    assert Order.objects.get(number="37").customer.email == "37@example.com"
