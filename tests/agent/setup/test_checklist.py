import os

import pytest
from django.contrib.admin.models import LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from agent.demo.setup import load_demo
from agent.runtime import tasks
from agent.setup import checklist
from agent.setup.connections import status
from config.roles import MANAGER
from orders.importers import uploads
from orders.models import Outage, Product, ShopPolicy, SiteSettings, Store
from tests.support.records import every_row
from tests.support.shop import Chat, add_order
from tests.support.staff import hire, inbox_url, logged_in
from tickets.models import Article, DeskSettings, WidgetSettings

pytestmark = pytest.mark.django_db
PAGE, WIDGET, LEFT = (f"/admin/agent/setup/{page}" for page in ("", "widget/", "left/"))
SHOP = "https://shop.example"


@pytest.fixture
def owner():
    return logged_in(hire("owner", MANAGER))


def step(name):
    row = next(row for row in checklist.current().rows if row.step.name == name)
    return f"{row.state}: {row.finding.text}"


def sidebar(client):
    sections = client.get(inbox_url("changelist")).context["sidebar_navigation"]
    return {s["title"]: [item["link"] for item in s["items"]] for s in sections}


def test_the_checklist_leads_until_every_step_is_done_or_skipped(owner, client):
    assert (owner.get("/admin/").url, owner.get(LEFT).text) == (PAGE, "9")
    assert (sidebar(owner)[""][0], list(sidebar(owner))[1]) == (PAGE, "Settings")
    assert "Back to the checklist" in owner.get("/admin/orders/store/add/").text
    for name in ("products", "model", "mail", "mail", "orders"):
        owner.post(PAGE, {"skip": name})
    assert (owner.get(LEFT).text, LogEntry.objects.count()) == ("6", 3)
    owner.post(PAGE, {"resume": "mail"})
    assert step("mail").startswith("todo")
    owner.post(PAGE, {"skip": "mail"})

    DeskSettings.objects.update_or_create(pk=1, defaults={"shop_name": "Kites"})
    SiteSettings.objects.create(pk=1, time_zone="Europe/Oslo", currency="NOK")
    add_order("7001", status="processing", customer={"email": "robin@example.com"})
    Article.objects.create(title="Returns", body="Within 30 days.")
    ShopPolicy.objects.create(return_instructions="Post it to us.")
    owner.post(WIDGET, {"address": SHOP})
    client.get("/chat/loaded.js", {"on": SHOP})
    assert owner.get(LEFT).text == "1"
    Chat("robin@example.com").say("Where is order 7001?")
    assert "Your shop is set up" in owner.get(PAGE).text

    Article.objects.all().delete()
    assert owner.get("/admin/").url == inbox_url("changelist")
    assert sidebar(owner)["Settings"][0] == PAGE
    assert "Back to the checklist" not in owner.get("/admin/orders/store/add/").text
    assert step("articles").startswith("todo")


def test_it_can_be_put_away(owner):
    assert owner.post(PAGE, {"put_away": ""}, follow=True).wsgi_request.path == inbox_url(
        "changelist"
    )


def test_a_shop_that_was_in_use_before_is_not_led_to_it(owner):
    add_order("7001", customer={"email": "robin@example.com"})
    Chat("")
    assert owner.get("/admin/").url == inbox_url("changelist")
    assert "Deskhand has 1 order." in owner.get(PAGE).text
    assert owner.get("/admin/").url == inbox_url("changelist")


def test_support_and_strangers_are_refused(client):
    support = logged_in(hire("sam"))
    assert support.get("/admin/").url == inbox_url("changelist")
    for who, refusal in (support, 403), (client, 302):
        answers = [ask(url) for url in (PAGE, WIDGET, LEFT) for ask in (who.get, who.post)]
        assert {answer.status_code for answer in answers} == {refusal}


@pytest.mark.both_databases
def test_the_demo_does_no_step_for_the_shop():
    load_demo()
    assert {row.state for row in checklist.current().rows} == {"todo"}
    Product.objects.create(name="Kite")
    assert step("products") == "done: Deskhand has 1 product for sale."
    ShopPolicy.objects.update(return_instructions="Post it to us.")
    assert "still the demo's" in step("returns")
    ShopPolicy.objects.update(return_url="")
    assert step("returns").startswith("done")


def test_demo_data_counts_for_nothing_and_rows_add_no_queries(owner, shop):
    def queries():
        with CaptureQueriesContext(connection) as made:
            owner.get(PAGE)
        return len(made)

    assert step("orders").startswith("todo")
    counts = []
    for rows in (range(1), range(1, 6)):
        for n in rows:
            add_order(f"70{n}", customer={"email": "robin@example.com"})
            Store.objects.create(name=f"Store {n}", platform="shopify")
            Product.objects.create(name=f"Kite {n}")
        counts.append(queries())
    assert counts[0] == counts[1]


def test_the_orders_step_follows_an_upload_and_a_store(owner):
    file = SimpleUploadedFile("may.csv", b"order,email\n1,nope\n")
    url = owner.post("/admin/orders/orderimport/", {"file": file}).url
    assert step("orders").startswith("todo: may.csv is uploaded")
    owner.post(url, {"start": ""})
    assert step("orders").startswith("working")
    uploads.work()
    assert step("orders") == "failing: may.csv could not be imported."
    assert f'href="{url}"' in owner.get(PAGE).text
    store = Store.objects.create(name="Kites", platform="shopify", secret="secret")
    assert step("orders").startswith("working")
    Outage.report(store.api_source, "It refused the key.")
    assert step("orders") == "failing: Kites: It refused the key."


def test_a_model_is_done_only_once_it_has_worked(settings):
    settings.OPENAI_API_KEY = "key"
    assert step("model").startswith("todo")
    status.record_test(status.MODEL, "")
    assert step("model").startswith("done")
    status.record_test(status.MODEL, "The key was refused.")
    assert step("model") == "failing: The key was refused."


def test_it_says_when_no_worker_is_running(owner, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    assert "No worker is running." in owner.get(PAGE).text
    tasks.sweep()
    tasks.sweep_background()
    assert "No worker" not in owner.get(PAGE).text
    os.utime(tmp_path / "chat-worker-alive", (0, 0))
    assert "No worker is running for the chat queue." in owner.get(PAGE).text


@pytest.mark.parametrize(
    ("typed", "origins"),
    [
        ("Shop.example/cart?x=1", [SHOP]),
        ("https://shop.example:443/", [SHOP]),
        ("http://bücher.example:81", ["http://xn--bcher-kva.example:81"]),
        *(
            (bad, [])
            for bad in ("my shop", "me@shop.example", "ftp://a.example", "http://[", "a:b")
        ),
    ],
)
def test_any_page_of_the_storefront_gives_its_origin(owner, typed, origins):
    answers = [owner.post(WIDGET, {"address": typed}) for _double_click in range(2)]
    assert WidgetSettings.current().origins == origins
    assert ("Write it as https://shop.example" in answers[1].text) == (not origins)


@pytest.mark.parametrize(
    ("public", "shown", "warning"),
    [
        ("https://help.shop.example", "https://help.shop.example", ""),
        ("http://help.shop.example", "http://help.shop.example", "Browsers will not load"),
        ("http://192.168.1.9:8000", "http://testserver", "Customers cannot reach"),
    ],
)
def test_the_tag_has_the_real_address_and_warns_of_a_bad_one(
    owner, settings, public, shown, warning
):
    settings.DESKHAND_PUBLIC_URL = public
    page = owner.post(WIDGET, {"address": SHOP}, follow=True).text
    assert f"src=&quot;{shown}/widget.js" in page
    assert warning in page
    assert ("banner warning" in page) == bool(warning)


def test_a_load_is_noted_once_and_no_visitor_is(client):
    WidgetSettings.objects.create(allowed_origins=SHOP)
    assert '"report"' in client.get("/widget.js").text
    client.get("/chat/loaded.js", {"on": "https://stranger.example"})
    assert step("widget").startswith("todo")
    client.get("/chat/loaded.js", {"on": "https://www.shop.example"})
    assert step("widget").startswith("failing: The tag was loaded on https://www.shop.example")
    client.get("/chat/loaded.js", {"on": SHOP})
    assert step("widget").startswith("done")

    before = every_row()
    client.get("/chat/loaded.js", {"on": "https://www.shop.example"})
    assert '"report"' not in client.get("/widget.js").text
    assert (every_row(), bool(client.cookies)) == (before, False)
    WidgetSettings.objects.update(allowed_origins="https://new.example")
    assert step("widget").startswith("todo")
