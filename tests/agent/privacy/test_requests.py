import io
import json
from zipfile import ZipFile

import pytest
from django.contrib.admin.models import LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from openpyxl import Workbook

from agent.privacy import store_requests
from agent.privacy.person import Person
from agent.privacy.services import erase
from agent.runtime import runner, runs
from config.roles import MANAGER
from orders.importers import uploads
from orders.models import Customer, Event, Order, OrderImport
from orders.records import OrderRecord
from orders.records.saving import save_orders
from tests.agent.channels.widget.visiting import Visit
from tests.orders.stores.test_webhooks import FULFILMENT, ID, ORDER, connect, deliver
from tests.support import mail
from tests.support.automation import tick, work_off
from tests.support.full_shop import everything_stored
from tests.support.shop import ALEX, BLAKE, Chat, add_order
from tests.support.staff import hire, logged_in
from tickets.models import Conversation, Message, Ticket

pytestmark = pytest.mark.usefixtures("db")
PAGE = "/admin/agent/privacy/"


def is_stored(text):
    return text in str(everything_stored())


def exported(response):
    return json.loads(ZipFile(io.BytesIO(response.getvalue())).read("data.json"))


def test_a_manager_is_asked_first_and_the_log_names_nobody():
    add_order("1", status="pending", customer={"email": ALEX, "name": "Alex Example"})
    manager, label = logged_in(hire("manager", MANAGER)), f"Customer {Customer.objects.get().pk}"
    download = manager.post(PAGE, {"email": ALEX, "action": "export"})
    assert exported(download)["orders_order"][0]["contact_name"] == "Alex Example"
    assert "Order 1 has not shipped." in manager.post(PAGE, {"email": ALEX, "action": "ask"}).text
    manager.get(f"{PAGE}{Customer.objects.get().pk}/change/", {"action": "erase"})
    assert is_stored(ALEX)

    manager.post(PAGE, {"email": ALEX, "action": "erase"})
    assert not is_stored("alex")
    assert "Nothing was found" in manager.post(PAGE, {"email": ALEX}).text
    assert "not an email address" in manager.post(PAGE, {"email": "", "action": "erase"}).text
    assert sorted(LogEntry.objects.values_list("object_repr", "change_message")) == [
        (label, "Erased their data."),
        (label, "Exported their data."),
    ]


def test_support_may_do_neither():
    add_order("1")
    support = logged_in(hire("support"))
    for url in (PAGE, f"{PAGE}{Customer.objects.get().pk}/change/"):
        for action in ("export", "erase"):
            assert support.post(url, {"email": ALEX, "action": action}).status_code == 403


def test_the_commands_serve_someone_who_only_wrote(tmp_path, monkeypatch):
    mail.write("Hello", sender="once@example.com")
    call_command("export_customer", "Once@example.com", file := tmp_path / "once.zip")
    assert len(ZipFile(file).namelist()) == 2
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    with pytest.raises(CommandError, match="Nothing was erased"):
        call_command("erase_customer", "once@example.com")
    monkeypatch.setattr("sys.stdin", io.StringIO("yes\n"))
    call_command("erase_customer", "once@example.com")
    with pytest.raises(CommandError, match="Nothing was found"):
        call_command("erase_customer", "once@example.com", "--yes")
    assert not is_stored("once@")


def test_shopifys_requests_reach_staff_and_erase_for_good():
    store, guest = connect("shopify"), ORDER | {"email": None}
    guest |= {"shipping_address": {"name": "Guest Name", "address1": "1 Hidden Way"}}
    deliver(store, "orders/create", guest)
    deliver(store, "customers/data_request", {"customer": {}, "orders_requested": [ID]})
    store_requests.honour()
    work_off()
    link = Ticket.objects.get(status="open").issue.partition(":8000")[2]
    download = logged_in(hire("manager", MANAGER)).post(link, {"action": "export"})
    assert exported(download)["orders_order"][0]["ship_line1"] == "1 Hidden Way"

    deliver(store, "customers/redact", {"customer": {}, "orders_to_redact": [ID]})
    store_requests.honour()
    later = guest | {"updated_at": "2027-01-01T00:00:00Z"}
    assert "was erased" in deliver(store, "orders/updated", later)
    assert "was erased" in deliver(store, "fulfillments/create", FULFILMENT)
    assert not any(map(is_stored, ["hidden way", "guest name"]))
    assert not Event.objects.exists()


def test_shopify_can_have_someone_erased_who_only_wrote():
    mail.write("Hello", sender="once@example.com")
    request = {"customer": {"email": "once@example.com"}, "orders_to_redact": []}
    deliver(connect("shopify"), "customers/redact", request)
    store_requests.honour()
    assert not is_stored("once@")


def test_one_worker_has_a_request_and_it_is_tried_again_if_that_one_fails(monkeypatch, clock):
    add_order("1")
    Event.objects.create(kind="erase_customer", subject=Customer.objects.get().pk)
    begun = []

    def slow_and_failing(person):
        begun.append(person)
        if len(begun) == 1:
            store_requests.honour()
        raise OSError

    with monkeypatch.context() as patch:
        patch.setattr(store_requests, "erase", slow_and_failing)
        store_requests.honour()
    assert len(begun) == 1
    clock(minutes=11)
    store_requests.honour()
    assert not is_stored(ALEX)


def test_an_old_file_does_not_bring_them_back_but_a_new_order_is_a_new_customer():
    add_order("1")
    erase(Person.with_email(ALEX))
    add_order("1", updated_at="2027-05-19T00:00Z", shipping_address={"line1": "1 Hidden Way"})
    save_orders([OrderRecord(number="1", customer={"email": ALEX})], overwrite=True)
    assert not any(map(is_stored, [ALEX, "hidden way"]))
    add_order("2")
    assert Order.objects.get(customer__email=ALEX).number == "2"


def test_the_api_adds_no_parcel_to_an_erased_order(client, settings):
    settings.DESKHAND_API_KEY = "key"
    add_order("1")
    erase(Person.with_email(ALEX))
    body, key = {"order": "1", "tracking_number": "KITE55"}, {"Authorization": "Bearer key"}
    answer = client.post("/api/v1/tracking", body, "application/json", headers=key)
    assert (answer.status_code, is_stored("kite55")) == (404, False)
    assert "was erased" in answer.text


@pytest.mark.both_databases
def test_another_customers_chat_stays_with_the_address_struck_out():
    Chat(BLAKE).say(f"Get me a person. It is a gift for\n{ALEX.upper()}, not for m{ALEX}")
    erase(Person.with_email(ALEX))
    assert Message.objects.first().text.endswith(f"for\n[erased], not for m{ALEX}")
    assert ALEX not in str(everything_stored()).replace(f"m{ALEX}", "")


def test_the_parcel_watch_leaves_an_erased_order_alone(clock):
    for number, email in (("1", ALEX), ("2", BLAKE)):
        add_order(number, email, status="processing", placed_at="2027-05-19T00:00Z")
    erase(Person.with_email(ALEX))
    clock(days=16)
    tick()
    assert Ticket.objects.get().order.number == "2"


def test_an_open_chat_and_a_waiting_turn_come_to_no_harm():
    visit = Visit(ALEX)
    visit.send("Where is my order?")
    run = runs.unheld().get()
    erase(Person.with_email(ALEX))
    runner.work(run.pk)
    assert visit.get("/chat/poll").status_code < 500
    assert visit.send("Hello?").status_code < 500
    assert not Conversation.objects.filter(messages__text__contains="my order").exists()


def test_a_waiting_workbook_or_utf16_file_that_names_them_is_discarded():
    staff, book = hire("manager", MANAGER), Workbook()
    book.active.append(["1", ALEX])
    book.save(content := io.BytesIO())
    files = {"book": content.getvalue(), "wide": f"1,{ALEX}".encode("utf-16"), "other": b"2,b@c.d"}
    for name, content in files.items():
        uploads.receive(SimpleUploadedFile(name, content), staff, "orders")
    erase(Person.with_email(ALEX))
    assert OrderImport.objects.exclude(file="").get().name == "other"


def test_a_chat_that_was_open_at_the_erasure_takes_no_more_messages():
    visit = Visit(ALEX)
    visit.say("Hello")
    erase(Person.with_email(ALEX))
    assert visit.send("I am still Alex").status_code == 403
    assert not Conversation.objects.exists()
    assert Visit(ALEX, token=visit.token).send("Hello again").status_code == 204
