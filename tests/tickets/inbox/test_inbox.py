from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from agent.models import Run
from agent.runtime import runs
from orders.models import Customer, Item, Order, OrderChange, TrackingEvent
from tests.support.shop import BLAKE, CASEY, Chat
from tests.support.staff import hire, inbox_url
from tickets.inbox import actions
from tickets.models import Conversation, DeskSettings, Message, SavedReply, Ticket

pytestmark = [pytest.mark.both_databases, pytest.mark.usefixtures("shop")]
MARKUP = '"><img src=x onerror=alert(1)>'


def wrote(text, email=BLAKE):
    """A conversation in which no worker has answered."""
    chat = Chat(email)
    runs.receive(chat.id, text)
    return chat


def awaiting_approval():
    chat = Chat()
    chat.say("I'd like to cancel order 128")
    chat.say("Yes please")
    return chat


def now(chat):
    return Conversation.objects.get(pk=chat.id)


def update(chat, **fields):
    Conversation.objects.filter(pk=chat.id).update(**fields)


def listed(desk, **query):
    return [row.pk for row in desk.get(inbox_url("changelist"), query).context["rows"]]


def act(desk, chat, action, **form):
    form = {"action": action, "seen": now(chat).sequence, **form}
    return desk.post(inbox_url("act", chat.id), form)


def page(desk, chat):
    return desk.get(inbox_url("change", chat.id)).text


def test_each_queue_holds_its_own_and_counts_them(desk, staff):
    overdue, asked, mine, approval = wrote("Hello?"), Chat(), wrote("Hi"), awaiting_approval()
    asked.say("I want to talk to a person")
    update(overdue, unanswered_since=timezone.now() - timedelta(seconds=61))
    actions.take_over(mine.conversation, staff)
    wrote("Only just sent")
    Chat()
    assert listed(desk) == [overdue.id, asked.id]
    assert listed(desk, view="mine") == [mine.id]
    assert listed(desk, view="approval") == [approval.id]
    tabs = desk.get("/admin/", follow=True).context["tabs"]
    assert [count for *_, count in tabs] == [2, 1, 1, 5]
    assert desk.get(inbox_url("waiting")).text == "2"


def test_what_a_former_colleague_owned_needs_a_person(desk):
    chat, leaver = wrote("Hi"), hire("leaver")
    actions.take_over(chat.conversation, leaver)
    leaver.is_active = False
    leaver.save()
    assert listed(desk) == [chat.id]


def test_a_long_list_is_paged_and_takes_no_more_queries(desk, staff):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            listed(desk, view="all")
        return len(captured)

    wrote("Hi")
    for_one = queries()
    for _ in range(29):
        actions.take_over(wrote("Hi").conversation, staff)
    assert queries() == for_one
    assert [len(listed(desk, view="all", page=number)) for number in (1, 2, "x")] == [25, 5, 25]


def test_the_mode_shows_when_the_agent_is_not_on(desk):
    assert "The agent is" not in desk.get(inbox_url("changelist")).text
    DeskSettings.objects.create(agent="off")
    assert "The agent is off" in desk.get(inbox_url("changelist")).text


def test_the_page_shows_the_transcript_the_orders_and_the_trace(desk):
    chat = Chat()
    chat.say("Order 123 hasn't arrived.")
    trace = reverse("admin:agent_run_change", args=[Run.objects.get().pk])
    shown = page(desk, chat)
    for part in ["Verified", "No scan for 13 days", f"{Ticket.objects.get()} opened", "Order 128"]:
        assert part in shown
    assert trace in shown


def test_a_typed_email_address_opens_no_orders(desk):
    chat = wrote("Hi", "")
    update(chat, contact_email=CASEY)
    assert all(part in page(desk, chat) for part in ["Not verified", "have not shown who", CASEY])
    chat.conversation.looked_up.add(Order.objects.get(number="130"))
    shown = page(desk, chat)
    assert all(part in shown for part in ["Not verified", "Order 130"])
    assert "Order 131" not in shown


def test_a_reply_takes_over_and_clears_the_draft(desk, staff):
    chat = wrote("Hi")
    update(chat, draft="Hello from the draft", needs_person=True)
    assert "Hello from the draft" in page(desk, chat)
    act(desk, chat, "reply", text="Hello")
    after = now(chat)
    assert (after.owner, after.draft, after.needs_person) == (staff, "", False)
    assert [entry.change_message for entry in LogEntry.objects.order_by("pk")] == [
        "Took over.",
        "Replied.",
    ]


@pytest.mark.parametrize("action", ["reply", "resolve"])
@pytest.mark.parametrize("writer", ["colleague", "the customer"])
def test_an_action_from_a_page_that_missed_a_message_is_held(desk, writer, action):
    chat = wrote("Hi")
    seen = now(chat).sequence
    if writer == "colleague":
        actions.reply(chat.conversation, hire(writer), "The missed message")
    else:
        runs.receive(chat.id, "The missed message")
    held = act(desk, chat, action, text="Mine", seen=seen)
    assert (held.status_code, now(chat).messages.count(), now(chat).resolved_at) == (422, 2, None)
    assert f"{writer} has just written" in held.text
    assert "The missed message" in desk.get(inbox_url("updates", chat.id), {"seen": seen}).text
    assert act(desk, chat, action, text="Mine").status_code == 200


def test_a_poll_with_nothing_new_is_empty(desk):
    chat = wrote("Hi")
    assert desk.get(inbox_url("updates", chat.id), {"seen": now(chat).sequence}).status_code == 204


def test_a_note_is_no_takeover_and_reaches_neither_customer_nor_model(desk, model):
    chat = Chat()
    for _ in range(2):
        act(desk, chat, "note", text="A difficult case", client_id="same")
    model.script("Hello!")
    chat.say("Hello")
    assert page(desk, chat).count("A difficult case") == 1
    assert "difficult case" not in str([model.requests, list(Message.objects.values())])


@pytest.mark.parametrize("action", ["reply", "note"])
@pytest.mark.parametrize(
    ("text", "why"),
    [(" ", "empty"), ("a\0", "NUL"), ("a" * 4001, "long")],
    ids=["empty", "nul", "long"],
)
def test_bad_text_gets_a_clear_error_and_changes_nothing(desk, action, text, why):
    chat = Chat()
    assert why in act(desk, chat, action, text=text).text
    assert now(chat).sequence == 0


def test_a_malformed_action_is_a_bad_request(desk):
    chat = Chat()
    for action, form in [("vanish", {}), ("assign", {"to": "x"}), ("resolve", {"seen": "-1"})]:
        assert act(desk, chat, action, **form).status_code == 400


def test_a_conversation_goes_only_to_someone_who_can_answer_it(desk):
    chat, colleague = wrote("Hi"), hire("colleague")
    assert act(desk, chat, "assign", to=hire("new", role=None).pk).status_code == 422
    act(desk, chat, "assign", to=colleague.pk)
    assert now(chat).owner == colleague


@pytest.mark.parametrize("where", ["tickets_conversation_decide", "orders_orderchange_change"])
@pytest.mark.parametrize(("decision", "status"), [("approve", "done"), ("decline", "declined")])
def test_a_change_is_decided_once_and_on_record(desk, staff, where, decision, status):
    chat = awaiting_approval()
    assert "Cancellation of order 128" in page(desk, chat)
    url = reverse(f"admin:{where}", args=[OrderChange.objects.get().pk])
    desk.post(url, {"decision": decision})
    opposite = "decline" if decision == "approve" else "approve"
    assert "already decided" not in desk.post(url, {"decision": decision}, follow=True).text
    assert "already decided" in desk.post(url, {"decision": opposite}).text
    assert OrderChange.objects.get().status == status
    assert LogEntry.objects.get().user == staff


def test_markup_stays_text_on_every_page(admin_client, admin_user):
    chat = awaiting_approval()
    chat.say("Order 123 hasn't arrived.")
    Customer.objects.update(name=MARKUP)
    Item.objects.update(name=MARKUP)
    TrackingEvent.objects.update(location=MARKUP)
    OrderChange.objects.update(reason=MARKUP)
    Ticket.objects.update(issue=MARKUP)
    Ticket.objects.get().history.update(text=MARKUP)
    SavedReply.objects.create(title=MARKUP, text=MARKUP)
    card = dict.fromkeys(["title", "status", "tone"], MARKUP)
    card["rows"] = [{"label": MARKUP, "value": MARKUP}]
    Message.objects.update(text=MARKUP, receipts=[MARKUP], cards=[card])
    update(chat, handoff_summary=MARKUP, draft=MARKUP, rating="bad", rating_comment=MARKUP)
    actions.add_note(chat.conversation, admin_user, MARKUP)
    Run.objects.update(rating="bad", goal={**Run.objects.first().goal, "text": MARKUP})
    urls = [
        inbox_url("changelist") + "?view=all",
        inbox_url("search") + f"?q={MARKUP}",
        inbox_url("change", chat.id),
        inbox_url("updates", chat.id) + "?seen=0",
        reverse("admin:admin_logentry_changelist"),
    ]
    for model in (Ticket, OrderChange, SavedReply, Run, Order, Customer):
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        urls += [reverse(f"{name}_changelist")]
        urls += [reverse(f"{name}_change", args=[model.objects.first().pk])]
    for url in urls:
        shown = admin_client.get(url).text
        assert "&lt;img src=x" in shown, url
        assert "<img src=x" not in shown, url
