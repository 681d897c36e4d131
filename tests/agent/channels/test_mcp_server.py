import json

import httpx2
import mcp
import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.test import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.shop import ALEX, BLAKE, STALLED, ask
from tickets.models import Article

URL, KEY = "/api/v1/mcp", {"Authorization": "Bearer shop-key"}
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.fixture(autouse=True)
def key(shop, settings):
    settings.DESKHAND_API_KEY = "shop-key"


def post(body, headers=KEY):
    client = Client(enforce_csrf_checks=True, headers={"Accept": "application/json", **headers})
    return client.post(URL, body, content_type="application/json")


@sync_to_async
def through_django(request):
    headers = {name: value for name, value in request.headers.items() if name != "accept-encoding"}
    response = post(request.content, headers)
    return httpx2.Response(response.status_code, headers=response.items(), content=response.content)


@async_to_sync
async def as_client(use, mode="auto"):
    """Runs `use` with the official client."""
    async with httpx2.AsyncClient(transport=httpx2.MockTransport(through_django)) as http:
        http.headers.update(KEY)
        transport = streamable_http_client(f"http://testserver{URL}", http_client=http)
        async with mcp.Client(transport, mode=mode) as client:
            return await use(client)


def call(tool, **arguments):
    result = as_client(lambda client: client.call_tool(tool, arguments))
    return result.content[0].text if result.is_error else result.structured_content


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_reads_an_order_as_the_api_gives_it(mode, client):
    async def use(client):
        return await client.list_tools(), await client.call_tool(
            "get_order", {"order_number": "123"}
        )

    listed, order = as_client(use, mode)

    assert {tool.name: tool.annotations.read_only_hint for tool in listed.tools} == dict.fromkeys(
        ["get_order", "list_orders", "track_shipping", "get_ticket", "list_tickets", "search_help"],
        True,
    )
    assert order.structured_content == client.get("/api/v1/orders/123", headers=KEY).json()


@pytest.mark.both_databases
def test_it_finds_a_customers_orders_and_a_parcel():
    orders = call("list_orders", customer_email=ALEX.upper())["orders"]
    [parcel] = call("track_shipping", tracking_number=STALLED.lower())["parcels"]

    assert {order["customer"]["email"] for order in orders} == {ALEX}
    assert (parcel["order"], parcel["tracking_number"]) == ("123", STALLED)
    assert parcel["events"]


def test_it_finds_tickets():
    ask("Order 123 hasn't arrived")

    [ticket] = call("list_tickets", order_number="#123", status="open")["tickets"]

    assert (ticket["customer_email"], ticket["category"]) == (ALEX, "delivery")
    assert call("get_ticket", ticket_number=ticket["number"]) == ticket
    for other in ({"customer_email": BLAKE}, {"customer_email": ""}, {"status": "resolved"}):
        assert call("list_tickets", **other) == {"count": 0, "tickets": []}


def test_it_searches_published_articles_only():
    Article.objects.create(title="Gift wrapping", body="Gift wrapping is free.", published=True)
    Article.objects.create(title="Gift wrapping costs", body="Secret plans.", published=False)

    found = call("search_help", question="Is gift wrapping free?")

    assert [each["text"] for each in found["passages"]] == ["Gift wrapping is free."]


@pytest.mark.both_databases
def test_what_is_missing_or_malformed_is_an_error_that_says_so():
    assert "There is no order 999." in call("get_order", order_number="999")
    assert "There is no parcel" in call("track_shipping", tracking_number="-")
    assert "There is no ticket" in call("get_ticket", ticket_number="9" * 30)
    assert "order_number" in call("get_order", order_number="1\0")


def test_it_is_closed_without_the_key(settings):
    assert post(LIST).status_code == 200
    assert (
        post(LIST, {}).status_code == post(LIST, {"Authorization": "Bearer no"}).status_code == 401
    )
    settings.DESKHAND_API_KEY = ""
    assert post(LIST).status_code == post(LIST, {"Authorization": "Bearer "}).status_code == 401


def test_a_bad_body_is_refused_and_no_stream_is_held_open(client):
    assert post("{").status_code == post("[" * 100_000).status_code == 400
    assert post(json.dumps(LIST) + " " * 3_000_000).status_code == 413
    assert client.get(URL, headers=KEY).status_code == 405
