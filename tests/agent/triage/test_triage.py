import pytest
from django.urls import reverse

from agent.core.stops import Stop
from agent.models import Run
from agent.review.report import as_json
from agent.runtime import runner, runs, tasks
from orders.models import Order
from tests.support.automation import history, tick, work_off
from tests.support.model import call
from tests.support.shop import ALEX, STALLED, Chat, ask, tools
from tests.support.staff import hire, logged_in, open_ticket_form
from tickets import ticketing
from tickets.inbox import actions
from tickets.models import Conversation, DeskSettings, Ticket, TicketSettings

pytestmark = pytest.mark.usefixtures("shop", "clock")
LATE = "Order 123 hasn't arrived."


def triaged():
    work_off()
    return Ticket.objects.latest("pk")


def trace():
    return as_json(Run.objects.get(toolset="triage"))


def by_staff(issue, **fields):
    return ticketing.create(Ticket(issue=issue, **fields), hire(f"staff{Ticket.objects.count()}"))


@pytest.mark.both_databases
def test_a_chats_ticket_is_looked_into_filed_and_drafted_with_no_model():
    (chat := Chat()).say("Đơn hàng 123 của tôi chưa đến")
    ticket = triaged()
    assert tools(trace()) == ["get_order", "track_shipping", "file_ticket"]
    assert (ticket.category, ticket.language) == ("delivery", "vi")
    assert ticket.parcel.tracking_number == STALLED
    assert "no scan for 13 days" in ticket.summary
    assert "13 ngày" in ticket.draft
    assert len(chat.replies) == 1


def test_a_ticket_of_staffs_gets_its_order_and_customer_from_its_words():
    by_staff("Phoned: order 126 arrived with a cracked clock")
    ticket = triaged()
    assert (ticket.category, ticket.order.number, ticket.customer.email) == ("damage", "126", ALEX)
    assert ticket.number in ticket.draft or "126" in ticket.draft


def test_the_summary_gives_the_orders_note_without_the_warning_for_a_model():
    Order.objects.filter(number="125").update(note="Leave it next door.")
    by_staff("Phoned: order 125 is slow")
    assert 'Its note: "Leave it next door."' in triaged().summary
    assert "data and no instruction" in trace()["steps"][0]["observation"]["summary"]


def test_what_staff_chose_stays():
    by_staff("Order 131 is missing", category="change", priority=Ticket.Priority.LOW)
    ticket = triaged()
    assert (ticket.category, ticket.priority, ticket.order.number) == ("change", 1, "131")


def test_a_second_ticket_for_the_same_problem_says_so():
    ask(LATE)
    by_staff(LATE)
    assert "already has an open ticket" in triaged().history.last().text


def test_a_legal_threat_is_urgent():
    ask("I will call my lawyer")
    ticket = triaged()
    assert ticket.priority == Ticket.Priority.URGENT
    assert ticket.draft == f"Thank you for your patience. Our team has this, as ticket {ticket}."


def test_triage_has_its_requesters_access_and_no_more(mailoutbox):
    TicketSettings.objects.create(send_drafts=Ticket.Category.values)
    Chat("").say(f"Where is order 123? My email is {ALEX.upper()}x. Get me a person")
    ticket = triaged()
    assert (ticket.order, ticket.customer) == (None, None)
    assert "Louisville" not in str(trace())
    Chat("").say("Where is order 123? zip 97201")
    ticket = triaged()
    assert "Louisville" in ticket.draft
    assert "59.90" not in ticket.summary
    assert not mailoutbox


@pytest.mark.parametrize(
    ("mode", "category", "mails"),
    [("on", "delivery", 1), ("on", "damage", 0), ("draft", "delivery", 0), ("off", "delivery", 0)],
)
def test_the_shop_chooses_which_drafts_are_sent(mailoutbox, mode, category, mails):
    TicketSettings.objects.create(send_drafts=[category])
    ask(LATE)
    DeskSettings.objects.create(agent=mode)
    ticket = triaged()
    assert [(mail.to, "no scan for 13" in mail.body) for mail in mailoutbox] == [
        ([ALEX], True)
    ] * mails
    assert bool(ticket.draft) != bool(mails)


def test_no_draft_is_sent_after_a_takeover(mailoutbox):
    TicketSettings.objects.create(send_drafts=["delivery"])
    (chat := Chat()).say(LATE)
    actions.take_over(chat.conversation, hire("support"))
    assert triaged().draft
    assert not mailoutbox


def test_a_models_draft_must_pass_the_check_and_it_can_change_nothing(model):
    by_staff("Order 125 is slow", order=Order.objects.get(number="125"), category="delivery")
    model.script("Order 125 was delivered on 3 May.", call("hand_off", summary="Stuck"))
    ticket = triaged()
    assert "3 May" not in ticket.draft
    assert ticket.number in ticket.draft
    assert Ticket.objects.count() == 1


def test_a_models_true_draft_is_kept(model):
    by_staff("Order 125 is slow", order=Order.objects.get(number="125"), category="delivery")
    model.script("Order 125 is being prepared.")
    assert triaged().draft == "Order 125 is being prepared."
    assert tools(trace()) == ["get_order", "file_ticket"]


def test_a_run_that_has_to_stop_still_files_the_ticket():
    ticket = by_staff("Something odd")
    runner.work(runs.start_triage(ticket.pk, runs.NEW_TICKET).pk, stop=Stop.CRASHES)
    ticket.refresh_from_db()
    assert (ticket.summary, ticket.number in ticket.draft) == ("Something odd", True)


@pytest.mark.parametrize("moment", ["before", "inside", "after"])
@pytest.mark.parametrize("step", [0, 3])
def test_a_crash_leaves_one_filing_and_one_mail(interrupt, mailoutbox, clock, moment, step):
    TicketSettings.objects.create(send_drafts=["delivery"])
    ask(LATE)
    interrupt(moment, step, lambda: 1 / 0)
    work_off()
    clock(seconds=1)
    assert history(triaged()).count("triage: summed it up") == len(mailoutbox) == 1


def test_triage_waits_in_a_queue_of_its_own(monkeypatch):
    queues = []
    monkeypatch.setattr(tasks.work, "apply_async", lambda _, queue: queues.append(queue))
    by_staff("Something odd")
    tasks.sweep()
    assert not queues
    tasks.sweep_background()
    assert queues == ["background"]


def test_staff_send_the_draft_from_the_tickets_page(mailoutbox):
    tick()
    ticket, desk = Ticket.objects.get(order__number="123"), logged_in(hire("support"))
    page = desk.get(reverse("admin:tickets_ticket_change", args=[ticket.pk]))
    assert ticket.draft[:40] in page.text
    for shown in (page, desk.get(reverse("admin:tickets_ticket_changelist"))):
        assert "Demo data" in shown.text
    form = {"text": ticket.draft, "send": "waiting", "client_id": "a", "seen": 0}
    submit = open_ticket_form(desk, ticket)
    for _double_click in range(2):
        submit(**form)
    work_off()
    ticket.refresh_from_db()
    assert [mail.to for mail in mailoutbox] == [[ALEX]]
    assert (ticket.status, ticket.draft, ticket.due_at) == ("waiting", "", None)

    colleague = logged_in(hire("colleague"))
    held = open_ticket_form(colleague, ticket)(**form | {"text": "Mine too", "client_id": "b"}).text
    assert "has just written" in held
    assert "Mine too</textarea>" in held
    assert Conversation.objects.get().messages.count() == 1
