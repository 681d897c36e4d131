from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from agent.privacy import services as privacy
from agent.privacy.person import Person
from orders.models import Order, OrderChange, Shipment
from tests.support import mail
from tests.support.change_dialog import Dialog
from tests.support.shop import ALEX, BLAKE, NOW, Chat, add_order
from tests.support.staff import hire, logged_in, open_ticket_form
from tickets import approvals, from_conversations, ticketing
from tickets.automation import watch
from tickets.inbox import actions, merging
from tickets.models import Message, Tag, Ticket

pytestmark = [pytest.mark.both_databases, pytest.mark.usefixtures("shop")]
LIST = "/admin/tickets/ticket/"


def opened(chat, category="other", order=""):
    order = Order.objects.filter(number=order).first()
    facts = {"issue": f"About {category}", "category": category, "order": order}
    return from_conversations.new_ticket(chat.conversation, facts, "a test", timezone.now())


def merged(keep, other, staff):
    merging.merge(keep, other, staff)
    keep.refresh_from_db()
    other.refresh_from_db()


def test_all_goes_to_the_ticket_that_stays(desk, staff):
    first, second = Chat(), Chat()
    keep, other = opened(first), opened(second, "damage", "124")
    due = timezone.now() + timedelta(minutes=5)
    ticketing.change(other, staff, priority=4, owner=staff)
    ticketing.change(other, staff, due_at=due)
    ticketing.note(other, staff, "commented", text="Asked UPS")
    other.tags.add(tag := Tag.objects.create(name="vip"))
    other.handoffs.add(second.conversation)
    claim = OrderChange.objects.create(
        kind="claim", order=other.order, customer=other.customer, origin=second.id, expires_at=due
    )
    other.claims.add(claim)

    url = desk.post(LIST, {"action": "merge", "_selected_action": [keep.pk, other.pk]}).url
    assert all(issue in desk.get(url).text for issue in (keep.issue, other.issue))
    assert logged_in(hire("new", role=None)).post(url, {"keep": keep.number}).status_code == 403
    stale = open_ticket_form(desk, other)
    for _ in range(2):
        page = desk.post(url, {"keep": keep.number}, follow=True).text
    assert page.count("Asked UPS") == page.count(f"merged {other} into {keep}") == 1
    keep.refresh_from_db()
    assert (keep.priority, keep.due_at, keep.owner) == (4, due, staff)
    assert (keep.category, keep.order.number, keep.tags.get()) == ("damage", "124", tag)
    assert set(keep.conversations.all()) == {first.conversation, second.conversation}
    assert (keep.handoffs.get(), approvals.ticket_of(claim)) == (second.conversation, keep)
    assert LogEntry.objects.filter(user=staff).count() == 2

    assert f">{keep}</a>" in desk.get(f"{LIST}{other.pk}/change/").text
    assert "Typed</textarea>" in stale(send="open", text="Typed").text
    with pytest.raises(ticketing.AlreadyOpen):
        ticketing.await_staff(other, staff)
    other.refresh_from_db()
    assert (other.status, other.merged_into, other.due_at) == ("resolved", keep, None)


def test_what_would_leak_or_lose_work_is_refused(staff):
    own, guest, other_guest = opened(Chat(), "delivery", "123"), Chat(""), Chat("")
    for each in (guest, other_guest):
        each.conversation.store(contact_email=ALEX)
    for one, two, why in [
        (own, own, "itself"),
        (own, opened(Chat(BLAKE)), "different customers"),
        (own, opened(Chat(), "delivery", "124"), "different orders"),
        (own, opened(Chat(), "task", "123"), "a task"),
        (own, opened(guest), "guest"),
        (opened(Chat()), opened(guest), "guest"),
        (opened(guest), opened(other_guest), "guest"),
    ]:
        for pair in ((one, two), (two, one)):
            with pytest.raises(actions.Refused, match=why):
                merging.merge(*pair, staff)
    guest.conversation.looked_up.add(own.order)
    merged(own, opened(guest), staff)
    assert own.conversations.contains(guest.conversation)


def test_looking_an_order_up_opens_no_other_matter_to_a_guest(staff):
    guest, other_guest = Chat(""), Chat("")
    theirs = opened(guest, "delivery", "123")
    for each in (guest, other_guest):
        each.conversation.looked_up.add(theirs.order)
    for private in (opened(Chat()), opened(other_guest)):
        for pair in ((theirs, private), (private, theirs)):
            assert "guest" in merging.objection(*pair)


def test_whoever_the_reply_does_not_reach_keeps_waiting(desk, staff):
    first, second, guest = Chat(), Chat(), Chat("")
    keep = opened(first, "delivery", "123")
    guest.conversation.looked_up.add(keep.order)
    for chat in (second, guest):
        chat.say("I want to talk to a person")
    merged(keep, second.conversation.tickets.get(), staff)
    merged(keep, guest.conversation.tickets.get(), staff)
    assert desk.get(f"{LIST}{keep.pk}/change/").text.count("does not reach") == 1
    open_ticket_form(desk, keep)(send="resolved", text="It is on its way.")
    assert Message.objects.get(author="staff").conversation == second.conversation
    assert keep.conversations.get(resolved_at=None, needs_person=True) == guest.conversation


def test_a_change_made_beside_a_merged_ticket_goes_to_the_one_that_stays(desk, staff):
    add_order("900", status="processing")
    chat = Chat()
    keep, other = opened(chat, "other", "900"), opened(chat, "change", "900")
    merged(keep, other, staff)
    Dialog(desk, other, "cancellation").press("make")
    assert OrderChange.objects.get().origin == chat.id
    assert (keep.history.filter(kind="acted").count(), other.conversations.count()) == (1, 0)


def test_more_conversations_take_no_more_queries(desk, staff):
    keep, counts = opened(Chat()), []
    for _ in range(3):
        merged(keep, opened(Chat()), staff)
        with CaptureQueriesContext(connection) as queries:
            desk.get(f"{LIST}{keep.pk}/change/")
        counts.append(len(queries))
    assert counts[1] == counts[2]  # the first page also fills caches


def test_an_orders_third_open_ticket_stops_the_merge_whole(staff):
    chat = Chat()
    keep, other = opened(chat, "damage"), opened(chat, "other", "123")
    opened(chat, "damage", "123")
    with pytest.raises(actions.Refused, match="already has an open ticket"):
        merging.merge(keep, other, staff)
    assert (Ticket.objects.unresolved().count(), other.history.count()) == (3, 1)


def test_reports_questions_and_the_watch_follow_a_merge(staff):
    (chat := Chat()).say("Order 123 hasn't arrived.")
    other, keep = Ticket.objects.get(), opened(Chat(), "change", "123")
    merged(keep, other, staff)
    assert keep.number in Chat().say("Order 123 hasn't arrived.")["reply"]
    for question in ("Any update on my ticket?", f"Any update on ticket {other}?"):
        reply = chat.say(question)["reply"]
        assert (keep.number in reply, "resolved" in reply) == (True, False)
    watch.sweep(NOW)
    assert keep.order.tickets.unresolved().get() == keep
    Shipment.objects.filter(order=keep.order).update(status="delivered")
    watch.follow_parcels(NOW)
    assert keep.history.filter(kind="moved").exists()


def test_a_delivery_does_not_close_another_matter_that_was_merged_in(staff):
    keep = opened(Chat(), "delivery", "123")
    merged(keep, opened(Chat(), "change", "123"), staff)
    Order.objects.filter(number="123").update(status="delivered")
    watch.follow_parcels(NOW)
    assert keep.history.filter(kind="moved").exists()
    assert Ticket.objects.unresolved().get() == keep


def test_a_strangers_two_threads_merge_and_later_mail_and_erasure_follow(staff, mailoutbox):
    sender = "ann@mail.example"
    for subject in ("First", "Second"):
        mail.write("What is your return policy?", subject, sender)
    keep, other = Ticket.objects.order_by("pk")
    merged(keep, other, staff)
    ticketing.change(keep, staff, status="waiting")
    mail.write("I want to talk to a person", "Re: Second", sender, answering=mailoutbox[-1])
    assert (Ticket.objects.count(), Ticket.objects.get(status="open")) == (2, keep)
    privacy.erase(Person.with_email(sender))
    assert not Ticket.objects.exists()
