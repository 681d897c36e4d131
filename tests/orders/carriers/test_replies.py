"""What a customer is told, with the carrier up, down or not connected."""

from datetime import timedelta

import pytest
from django.db import connection
from django.template.loader import render_to_string

from config.lib import http
from orders.carriers.known import tracking_link
from orders.models import Outage, Shipment
from tests.support.easypost import BUYER, NUMBER, ago, ship
from tests.support.model import call
from tests.support.shop import Chat, add_order, ask, kinds, tools

PAGE = f"https://www.ups.com/track?tracknum={NUMBER}"
SILENT = "The carrier didn't answer, so this may be out of date."
WHERE = "Where is order 1001?"


def scanned(days):
    event = {"at": ago(days=days), "status": "in_transit", "location": "Reno"}
    ship(days_old=20, parcel_status="in_transit", events=[event])


def test_old_data_is_refreshed_before_it_is_judged(easypost, clock):
    scanned(days=13)
    run = ask(WHERE, BUYER)
    assert run["reply"] == (
        "The parcel for order 1001 is on its way. The last scan was on May 19, 2027 in Memphis, TN."
    )
    assert tools(run) == ["get_order", "track_shipping"]
    ask(WHERE, BUYER)
    assert [each.method for each in easypost.calls] == ["POST"]
    clock.shift(timedelta(minutes=31))
    ask(WHERE, BUYER)
    assert [each.method for each in easypost.calls] == ["POST", "GET"]


@pytest.mark.django_db(transaction=True)
def test_the_carrier_is_asked_outside_any_transaction(easypost, monkeypatch):
    request, inside = http.request, []

    def watched(*args, **options):
        inside.append(connection.in_atomic_block)
        return request(*args, **options)

    monkeypatch.setattr(http, "request", watched)
    ship()
    ask(WHERE, BUYER)
    assert inside == [False]


@pytest.mark.parametrize("fault", ["silent", "dripping body", 429, 422, 500, "carrier error"])
def test_when_the_carrier_fails_the_last_scan_comes_with_its_age(easypost, settings, fault):
    scanned(days=3)
    if fault == "carrier error":
        easypost.news = {"status": "error", "tracking_details": []}
    else:
        easypost.fault, settings.DESKHAND_CARRIER_SECONDS = fault, 0.2
    chat = Chat(BUYER)
    run = chat.say(WHERE)
    assert run["reply"].startswith(SILENT)
    assert run["reply"].count(SILENT) == 1
    assert "May 17, 2027 in Reno. That was 3 days ago." in run["reply"]
    assert PAGE in run["reply"]
    assert "did not answer" in run["steps"][1]["state_update"]
    assert chat.replies[0].cards[1]["note"] == SILENT


def test_stale_data_is_not_called_stalled_but_a_person_looks(easypost):
    scanned(days=13)
    easypost.fault = 503
    run = ask(WHERE, BUYER)
    assert run["reply"].startswith(f"{SILENT} The parcel for order 1001 has had no scan that I")
    assert "stalled" not in run["steps"][1]["observation"]["summary"]
    assert "no carrier's answer" in run["steps"][2]["action"]["arguments"]["issue"]


def test_a_model_may_not_call_stale_data_stalled(easypost, model):
    scanned(days=13)
    easypost.fault = 503
    stalled = "Your parcel has stalled."
    model.script(call("create_ticket", issue="No news of it."), stalled, stalled)
    model.verdicts += ["FALSE: that is not known"] * 2
    assert ask(WHERE, BUYER)["reply"].startswith(SILENT)
    records = model.checks[0]["messages"][1]["content"]
    assert "NOT known whether this parcel has stalled" in records
    assert "trouble: stalled" not in records


def test_code_says_that_the_carrier_failed_when_a_model_does_not(easypost, model):
    scanned(days=3)
    easypost.fault = 503
    model.script("Your parcel is on its way.")
    assert ask(WHERE, BUYER)["reply"] == (
        f"Your parcel is on its way.\n\n{SILENT} The last scan was on May 17, 2027 in Reno. "
        f"That was 3 days ago. You can follow it on the tracking page ({PAGE})."
    )


def test_a_customer_waits_out_an_outage_once_for_all_parcels(easypost):
    add_order("1001", BUYER, shipments=[{"tracking_number": f"PART{n}"} for n in range(3)])
    easypost.fault = 500
    reply = ask(WHERE, BUYER)["reply"]
    assert (len(easypost.calls), reply.count(SILENT), Outage.objects.count()) == (1, 3, 1)


def test_asking_again_does_not_cut_a_refusals_wait_short(easypost):
    ship()
    easypost.refused = {NUMBER}
    ask(WHERE, BUYER)
    assert SILENT in ask(WHERE, BUYER)["reply"]
    assert len(easypost.calls) == 1


def test_a_number_old_enough_to_be_reused_is_not_asked_about(easypost):
    ship(days_old=91)
    assert SILENT not in ask(WHERE, BUYER)["reply"]
    assert not easypost.calls


def test_with_no_key_the_reply_gives_the_shops_status_and_the_link(db):
    ship()
    chat = Chat(BUYER)
    assert chat.say(WHERE)["reply"] == (
        "The parcel for order 1001 has shipped. I have no status from the carrier yet. "
        f"You can follow it on the tracking page ({PAGE})."
    )
    card = chat.replies[0].cards[1]
    assert f'href="{PAGE}"' in render_to_string("chat/card.html", {"card": card})
    ship(status="delivered")
    assert "recorded as delivered" in ask(WHERE, BUYER)["reply"]


def test_a_carrier_with_no_scans_leaves_the_shops_status_and_the_link(easypost):
    ship(parcel_status="in_transit")
    easypost.news = {"status": "unknown", "tracking_details": []}
    reply = ask(WHERE, BUYER)["reply"]
    assert ("is on its way" in reply, PAGE in reply, SILENT in reply) == (True, True, False)


@pytest.mark.parametrize("link", [PAGE, "https://post.example/en_GB/track_it?id=AB12&x=1#/top"])
def test_a_model_may_repeat_the_link_and_the_age_but_no_others(easypost, model, link):
    scanned(days=3)
    Shipment.objects.update(tracking_url=link)
    easypost.fault = 500
    true = f"The carrier did not answer. The last scan was 3 days ago in Reno. See {link}."
    model.script(true.replace(link, f"{link}9"), true)
    run = ask(WHERE, BUYER)
    assert (run["reply"].startswith(true), kinds(run)) == (True, ["found", "found", "denied"])
    model.script(true.replace("3 days", "43 days"), true)
    assert kinds(ask(WHERE, BUYER)) == ["found", "found", "denied"]


@pytest.mark.parametrize(
    ("carrier", "number", "host"),
    [
        ("U.S. Postal Service", "123", "tools.usps.com"),
        ("FEDEX_GROUND", "123", "www.fedex.com"),
        ("DHL eCommerce", "123", "www.dhl.com"),
        ("Other", "9400 1000 0000 0000 0000 00", "tools.usps.com"),
        ("", "rr123456785gb", "www.royalmail.com"),
        ("Upstate Couriers", "123456789012", None),
    ],
)
def test_a_carrier_is_known_by_its_name_or_its_numbers(db, carrier, number, host):
    ship(number=number, carrier=carrier)
    link = tracking_link(Shipment.objects.get())
    assert (link.split("/")[2] if link else None) == host
