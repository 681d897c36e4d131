import pytest
from django.urls import reverse

from orders.models import Order, Shipment
from tests.support.shop import ALEX, Chat
from tests.support.staff import hire, inbox_url, logged_in, open_ticket_form
from tickets.inbox.saved_replies import _first_name
from tickets.models import DeskSettings, Message, SavedReply, Ticket

pytestmark = pytest.mark.usefixtures("shop")
TEXT = "{first_name}|{{ Order number }}|{order_status}|{tracking_link}|{ticket_number}"


def filled(desk, subject, text=TEXT):
    saved, _ = SavedReply.objects.update_or_create(title="All", defaults={"text": text})
    url = reverse(f"admin:tickets_{subject._meta.model_name}_saved_reply", args=[subject.pk])
    return desk.get(url, {"reply": saved.pk}).json()["text"].split("|")


def test_both_reply_boxes_fill_in_what_is_known(desk, staff):
    Shipment.objects.filter(order__number="123").update(tracking_url="https://carrier.example/1")
    (chat := Chat()).say("Order 123 hasn't arrived.")
    ticket = Ticket.objects.get()
    known = ["Alex", "123", "shipped", "https://carrier.example/1", ticket.number]
    assert filled(desk, chat.conversation) == filled(desk, ticket) == known
    assert filled(desk, ticket, "{shop_name}|{staff_name}") == ["{shop_name}", "{staff_name}"]
    DeskSettings.objects.create(shop_name="Kites {first_name}")
    staff.first_name = "Sam"
    staff.save()
    assert filled(desk, ticket, "{shop_name}|{staff_name}") == ["Kites {first_name}", "Sam"]
    chat.say("Where is order 124?")
    assert filled(desk, chat.conversation)[1] == "{{ Order number }}"


def test_a_guest_gets_only_what_they_proved(desk):
    guest, order = Chat("").conversation, Order.objects.get(number="123")
    guest.store(contact_email=ALEX)
    assert filled(desk, guest) == TEXT.split("|")
    ticket = guest.tickets.create(origin=guest, order=order, customer=order.customer)
    for subject in (guest, ticket):
        assert filled(desk, subject)[:4] == TEXT.split("|")[:4]
    guest.looked_up.add(order)
    for subject in (guest, ticket):
        assert filled(desk, subject)[:3] == ["{first_name}", "123", "shipped"]
    stranger = logged_in(hire("new", role=None))
    assert stranger.get(inbox_url("saved_reply", guest.pk)).status_code == 403


def test_an_unknown_variable_is_not_saved_and_an_unfilled_one_is_not_sent(desk):
    page = desk.post("/admin/tickets/savedreply/add/", {"title": "Hi", "text": "Hi {frist_name}"})
    assert "There is no variable {frist_name}" in page.text
    chat = Chat().conversation
    ticket = chat.tickets.create(origin=chat)
    reply = {"action": "reply", "seen": 0, "text": "Hi {first_name}"}
    for page in (
        desk.post(inbox_url("act", chat.pk), reply),
        open_ticket_form(desk, ticket)(send="open", text=reply["text"]),
    ):
        assert "fill in or remove {first_name}" in page.text
    desk.post(inbox_url("act", chat.pk), reply | {"text": "The code is {ABC}"})
    assert Message.objects.get().text == "The code is {ABC}"


def test_a_first_name_is_read_only_where_it_is_clear():
    names = {"Ann Lee": "Ann", "Lee, Ann": "Ann", "Dr. Ann Lee": "Ann", "Ann Lee, PhD": "Ann"}
    names |= dict.fromkeys(["Mrs Lee", "A. Lee", "ann@mail.example", ""], "")
    assert {name: _first_name(name) for name in names} == names
