import hmac
import json
from datetime import date

import pytest
from django.test import Client

from orders.carriers.following import follow_parcels
from orders.models import Outage, Shipment, Watch
from tests.support.easypost import ago, scan, ship, tracker

URL = "/webhooks/easypost"


@pytest.fixture(autouse=True)
def _parcel(db, settings, clock):
    settings.DESKHAND_EASYPOST_WEBHOOK_SECRET = "s\u00e9cret"
    ship()


def sign(body):
    return "hmac-sha256-hex=" + hmac.new("se\u0301cret".encode(), body, "sha256").hexdigest()


def post(body, signature=None):
    headers = {"x-hmac-signature": sign(body) if signature is None else signature}
    client = Client(enforce_csrf_checks=True)
    return client.post(URL, body, content_type="application/json", headers=headers)


def event(**fields):
    return json.dumps({"description": "tracker.updated", "result": tracker(**fields)}).encode()


def test_the_raw_body_is_what_is_signed():
    body = event(weight=136.0).replace(b", ", b" ,\r\n\t")
    assert post(body.replace(b"136.0", b"136.1"), sign(body)).status_code == 401
    assert "DESKHAND_EASYPOST_WEBHOOK_SECRET" in Outage.objects.get().cause
    assert Shipment.objects.get().status == "unknown"
    assert post(body).status_code == 200
    assert (Shipment.objects.get().status, Outage.objects.count()) == ("in_transit", 0)


@pytest.mark.parametrize("signature", ["", "é", "hmac-sha256-hex="])
def test_other_signatures_are_refused(signature):
    assert post(event(), signature).status_code == 401


def test_the_second_signature_covers_the_time_and_the_path():
    def status(sent_at, path=URL):
        signature = sign(f"{sent_at}POST{URL}".encode() + event())
        headers = {"x-hmac-signature-v2": signature, "x-timestamp": sent_at, "x-path": path}
        return Client().post(URL, event(), "application/json", headers=headers).status_code

    now = "Thu, 20 May 2027 14:59:50 -0000"
    assert {status("Thu, 20 May 2027 14:50:00 -0000"), status("soon"), status(now, "/x")} == {401}
    assert Shipment.objects.get().status == "unknown"
    assert (status(now), status("Thu, 20 May 2027 17:00:10 +0200")) == (200, 200)
    assert Shipment.objects.get().status == "in_transit"


def test_with_no_secret_it_is_closed(settings):
    settings.DESKHAND_EASYPOST_WEBHOOK_SECRET = ""
    signature = "hmac-sha256-hex=" + hmac.new(b"", event(), "sha256").hexdigest()
    assert post(event(), signature).status_code == 401


@pytest.mark.both_databases
def test_late_and_repeated_deliveries_do_no_harm():
    scans = [scan(ago(days=1), city="A\0" * 300)] * 2
    newer = event(status="failure", status_detail="lost", tracking_details=scans)
    older = event(updated_at=ago(hours=5), tracking_details=scans)
    assert [post(body).status_code for body in (newer, older, newer, older)] == [200] * 4
    parcel = Shipment.objects.get()
    assert (parcel.status, parcel.events.count()) == ("lost", 1)


def test_an_old_delivery_does_not_pass_for_fresh_news():
    post(event(updated_at=ago(hours=5)))
    assert Shipment.objects.get().checked_at.isoformat() == ago(hours=5)


def test_a_tracker_that_the_shop_has_already_is_not_bought_again(easypost):
    post(event())
    follow_parcels()
    assert not easypost.calls


def test_a_reused_number_leaves_the_old_order_alone():
    ship("900", days_old=400, parcel_status="delivered")
    post(event())
    assert Shipment.objects.get(order__number="900").status == "delivered"


@pytest.mark.parametrize(
    ("body", "status", "detail"),
    [
        (event(code="SOMEONEELSES"), 200, "no order has this parcel"),
        (b'{"description": "batch.created", "result": {}}', 200, "not about a tracker"),
        (b'{"description": "tracker.updated", "result": {}}', 400, "id: Field required"),
        (b"\xff", 400, "Invalid JSON"),
    ],
    ids=["unknown parcel", "other event", "no tracker", "not JSON"],
)
def test_what_is_not_taken_is_answered_with_the_reason(body, status, detail):
    answer = post(body)
    assert (answer.status_code, detail in answer.json()["detail"]) == (status, True)
    assert not Watch.objects.exists()


@pytest.mark.parametrize(
    ("status", "detail", "ours"),
    [
        ("pre_transit", "label_created", "label_created"),
        ("available_for_pickup", None, "ready_for_pickup"),
        ("in_transit", "damaged", "damaged"),
        ("failure", "refused", "delivery_failed"),
        ("return_to_sender", "damaged", "returned_to_sender"),
        ("unknown", "unknown", "out_for_delivery"),
        ("a_new_word", None, "out_for_delivery"),
    ],
)
def test_statuses_are_put_in_our_words_or_leave_the_shops(status, detail, ours):
    ship(parcel_status="out_for_delivery")
    post(event(status=status, status_detail=detail, tracking_details=[scan(ago(days=1), status)]))
    assert Shipment.objects.get().status == ours


@pytest.mark.parametrize(
    ("moment", "local", "day"),
    [
        ("2027-05-24T00:00:00Z", None, 24),
        ("2027-05-24T03:00:00Z", None, 23),
        ("2027-05-24T03:00:00Z", "2027-05-25", 25),
    ],
)
def test_an_estimate_keeps_its_day(settings, moment, local, day):
    settings.TIME_ZONE = "America/Los_Angeles"
    post(event(est_delivery_date=moment, carrier_detail={"est_delivery_date_local": local}))
    assert Shipment.objects.get().estimated_delivery == date(2027, 5, day)
