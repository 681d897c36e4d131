import pytest
from django.db import transaction

from agent.models import DaySummary, Run
from agent.privacy import retention
from agent.privacy.retention import delete_expired
from agent.review.dashboard import summaries
from agent.runtime import events
from orders import changes
from orders.models import OrderChange
from tests.support import mail
from tests.support.automation import work_off
from tests.support.shop import Chat
from tests.support.staff import hire
from tickets import ticketing
from tickets.conversations import photos, services
from tickets.inbox import actions
from tickets.models import Conversation, IncomingMail, Mail, Ticket

pytestmark = pytest.mark.usefixtures("shop")


@pytest.fixture(autouse=True)
def _thirty_days(settings, monkeypatch):
    settings.DESKHAND_RETENTION_DAYS = 30
    monkeypatch.setattr(retention, "BATCH", 2)
    monkeypatch.setattr(retention, "PAUSE_SECONDS", 0)


def said(*texts):
    chat = Chat()
    for text in texts:
        chat.say(text)
    return chat.conversation


def resolve_tickets():
    work_off()
    for ticket in Ticket.objects.all():
        ticketing.change(ticket, "a test", status="resolved")


@pytest.mark.both_databases
def test_what_is_finished_goes_with_its_traces_mail_and_files(settings, clock):
    staff, late = hire("support"), said("Order 123 hasn't arrived")
    with transaction.atomic():
        photos.add_photo(services.lock(late.pk), b"a photo", "")
    actions.resolve(late, staff)
    said("Hello")
    mail.write("Where is order 124?")
    mail.write("Away", Auto_Submitted="auto-replied")
    resolve_tickets()
    summaries.refresh()
    counted = DaySummary.objects.get().counts

    clock(days=29)
    delete_expired()
    assert Conversation.objects.count() == 3
    clock(days=2)
    delete_expired()
    assert not [t for t in (Conversation, Ticket, Run, Mail, IncomingMail) if t.objects.exists()]
    assert not list(settings.MEDIA_ROOT.rglob("*.jpg"))
    assert staff.logentry_set.get().object_repr == "[erased]"
    summaries.refresh()
    assert DaySummary.objects.get().counts == counted
    assert summaries.are_current([DaySummary.objects.get()], summaries.midnight(late.created_at))


def test_nothing_open_or_waiting_goes(clock):
    said("Order 123 hasn't arrived")  # its ticket is open
    said("Cancel order 125", "yes")
    resolve_tickets()
    Ticket.objects.filter(category="delivery").update(status="waiting")
    OrderChange.objects.update(status="requested")
    Chat().write("Unanswered")
    actions.take_over(said("Hello"), hire("support"))
    Conversation.objects.filter(pk=said("Hello").pk).update(needs_person=True)
    clock(days=400)
    delete_expired()
    assert (Conversation.objects.count(), Ticket.objects.count()) == (5, 2)


def test_off_by_default_it_asks_nothing(settings, django_assert_num_queries):
    settings.DESKHAND_RETENTION_DAYS = 0
    with django_assert_num_queries(0):
        delete_expired()


def test_a_broken_promise_still_reaches_staff_once_its_conversation_is_gone(clock):
    said("Cancel order 125", "yes")
    resolve_tickets()
    clock(days=40)
    delete_expired()
    assert not Conversation.objects.exists()
    changes.flag(OrderChange.objects.get(), "The store has shipped the order.")
    events.consume()
    assert "has shipped" in Ticket.objects.get().issue
