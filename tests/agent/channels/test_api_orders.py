import json
import re
from unittest.mock import Mock
from urllib.parse import quote

import pytest
from django.contrib.staticfiles import finders
from django.db import IntegrityError
from django.test import Client

from agent.channels.api.orders import EXAMPLE
from orders.importers.order_files import export_lines
from orders.models import Order, Shipment
from orders.records.batch import Batch
from tests.support.races import together
from tests.support.shop import ask

NUMBER = EXAMPLE["shipments"][0]["tracking_number"]


@pytest.fixture
def api(db, settings):
    settings.DESKHAND_API_KEY = "shop-key"
    return Client(headers={"Authorization": "Bearer shop-key"}, enforce_csrf_checks=True)


def post(api, route, body):
    return api.post(f"/api/v1/{route}", body, content_type="application/json")


def scan(day, status):
    return {"at": f"2027-05-{day}T08:00:00Z", "status": status, "location": "Reno"}


@pytest.mark.parametrize("number", ["#W26", "SO-2026/0042", "a#b?c/", "Đơn 7"])
def test_an_order_is_created_updated_and_read_back_as_it_is_exported(api, number):
    assert post(api, "orders", EXAMPLE | {"number": number}).status_code == 201
    updated = post(api, "orders", {"number": number, "total": 61.1, "items": [{"colour": "red"}]})
    assert (updated.status_code, updated.json()["ignored_fields"]) == (200, ["items.colour"])
    read = api.get(f"/api/v1/orders/{quote(number.lower(), safe='')}").json()
    assert (read["total"], read["customer"]["email"]) == ("61.10", "buyer@example.com")
    assert [read] == list(map(json.loads, export_lines()))


@pytest.mark.both_databases
def test_a_batch_is_saved_whole_or_not_at_all(api):
    orders = [{"number": "2"}, {"number": "1", "customer": {"email": "nope"}}]
    refused = post(api, "order-batches", {"orders": orders})
    fault = {"field": "orders.1.customer.email", "cause": "this is not an email address"}
    assert (refused.status_code, refused.json()["faults"]) == (422, [fault])
    assert not Order.objects.exists()
    post(api, "orders", {"number": "#1"})
    saved = post(api, "order-batches", {"orders": [{"number": "2"}, {"number": "1"}]}).json()
    assert [(o["number"], o["created"]) for o in saved["orders"]] == [("2", True), ("1", False)]
    assert api.get("/api/v1/orders/1%00").status_code == 404


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("orders", {}, 422, "number: Field required"),
        ("orders", "", 422, "body: Field required"),
        ("orders", [EXAMPLE], 422, "body: expected a JSON object"),
        ("orders", '{"number": ', 400, "line 1, column 12"),
        ("orders", '{"number": "1", "total": NaN}', 422, "total:"),
        ("orders", {"number": "a\0"}, 422, "number: text cannot hold a NUL"),
        ("orders", {"number": "a\ud800"}, 422, "number:"),
        ("orders", {"number": "1", "\ud800": 1}, 422, "unicode"),
        ("orders", {"number": "1", "status": "gone"}, 422, "status: Input should be 'unknown'"),
        ("orders", {"number": "1", "note": "x" * 2_700_000}, 413, "over 2,621,440 bytes"),
        ("order-batches", {"orders": [{"number": n} for n in range(101)]}, 422, "at most 100"),
        ("order-batches", {"orders": [{"number": "#a"}, {"number": "A"}]}, 422, "at 0 and at 1"),
        ("tracking", {"tracking_number": "--"}, 422, "tracking_number: a tracking number needs"),
        ("tracking", {"tracking_number": "X", "events": [{}]}, 422, "events.0.at: Field required"),
        ("tracking", {"tracking_number": "X"}, 404, "Give `order` to add it"),
        ("tracking", {"tracking_number": "X", "order": "7"}, 404, "no order 7"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_refusal_names_the_field_and_the_cause(api, route, body, status, cause):
    refused = post(api, route, body)
    assert refused.status_code == status
    assert cause in refused.json()["detail"]
    assert not Order.objects.exists()


@pytest.mark.both_databases
def test_scans_come_in_any_order_and_reach_the_customer(api):
    post(api, "orders", EXAMPLE | {"number": "1001", "shipments": []})
    first = {"order": "#1001", "tracking_number": NUMBER, "events": [scan(17, "in_transit")]}
    assert post(api, "tracking", first).json()["status"] == "in_transit"
    for events in ([scan(19, "Delivered")] * 2, [scan(18, "out_for_delivery")]):
        answer = post(api, "tracking", {"tracking_number": NUMBER, "events": events})
        assert answer.json() == {"orders": ["1001"], "status": "delivered", "ignored_fields": []}
    assert Shipment.objects.get().events.count() == 3
    assert "recorded as delivered" in ask("Where is order 1001?", "buyer@example.com")["reply"]


def test_every_route_is_described_and_closed_without_the_key(api, client):
    paths = client.get("/api/v1/openapi.json").json()["paths"]
    routes = [(method, path, about) for path in paths for method, about in paths[path].items()]
    assert len(routes) == 9
    for method, path, about in routes:
        assert about["description"]
        assert client.generic(method.upper(), re.sub("{.*}", "1", path)).status_code == 401


def test_the_page_loads_only_our_own_files(client, db):
    files = re.findall(r'(?:src|href)="([^"]+)"', client.get("/api/v1/docs").text)
    assert files
    assert all(finders.find(file.removeprefix("/static/")) for file in files)


@pytest.mark.both_databases
@pytest.mark.django_db(transaction=True)
def test_requests_that_create_the_same_orders_at_once_all_succeed(api):
    def send(route, body):
        return lambda: post(Client(headers={"Authorization": "Bearer shop-key"}), route, body)

    answers = together(*[send("orders", EXAMPLE)] * 3)
    assert sorted(answer.status_code for answer in answers) == [200, 200, 201]
    emails = [f"buyer{n}@example.com" for n in range(20)]
    batches = [
        [{"number": f"{way}/{n:02}", "customer": {"email": e}} for n, e in enumerate(emails[::way])]
        for way in (1, -1)
    ]
    answers = together(*(send("order-batches", {"orders": batch}) for batch in batches))
    assert ([answer.status_code for answer in answers], Order.objects.count()) == ([200, 200], 41)


def test_a_request_that_keeps_losing_the_race_is_asked_to_come_again(api, monkeypatch):
    monkeypatch.setattr(Batch, "write", Mock(side_effect=IntegrityError))
    refused = post(api, "orders", EXAMPLE)
    assert (refused.status_code, "again" in refused.json()["detail"]) == (409, True)
