import pytest
from django.contrib.auth.models import Permission
from django.urls import reverse

from agent.demo.shop import load_demo_articles
from agent.models import Run
from agent.runtime import budget
from orders.models import Customer, Order
from tests.agent.assist.conftest import Desk
from tests.support.automation import work_off
from tests.support.full_shop import everything_stored
from tests.support.model import Raw, call
from tests.support.products import PAGE, add_catalogue
from tests.support.shop import ALEX, BLAKE, STALLED, Chat, add_order
from tests.support.staff import hire
from tickets.inbox import actions
from tickets.models import DeskSettings, Ticket

ITS_OWN_RECORDS = {"agent_run", "agent_step", "agent_providermessage", "django_admin_log"}


def taken_over(desk, text, email=ALEX):
    chat = Chat(email)
    actions.take_over(chat.conversation, desk.staff)
    chat.write(text)
    return chat.conversation


def changed_since(before):
    return {name for name, rows in everything_stored().items() if rows != before[name]}


def test_with_no_model_a_playbook_words_it_and_a_stalled_parcel_opens_no_ticket(desk):
    conversation = taken_over(desk, "Where is order 123?")
    before = everything_stored()
    suggestion = desk.suggest(conversation)
    assert "123" in suggestion.text
    assert "ticket" not in suggestion.text
    assert [each.label for each in suggestion.sources] == ["Order 123", f"Parcel {STALLED}"]
    assert changed_since(before) <= ITS_OWN_RECORDS
    assert not conversation.runs.exists()  # which is where the widget and the API look
    trace = reverse("admin:agent_run_change", args=[suggestion.run.pk])
    assert "A reply suggested to kim" in desk.client.get(trace).text


def test_a_suggestions_trace_leads_back_to_where_it_was_asked_for(desk):
    for record in (taken_over(desk, "Where is order 123?"), Ticket.objects.create(issue="Phoned")):
        desk.post(record, "suggest")
        trace = reverse("admin:agent_run_change", args=[record.suggestions.get().pk])
        page = desk.client.get(trace).text
        assert reverse(f"admin:tickets_{record._meta.model_name}_change", args=[record.pk]) in page
        assert "Staff asked for a suggested reply" in page


def test_with_no_model_an_article_answers_and_is_named(desk):
    load_demo_articles()
    suggestion = desk.suggest(taken_over(desk, "What is your return policy?"))
    assert "30 days" in suggestion.text
    assert [each.label.partition(":")[0] for each in suggestion.sources] == ["Article"]


def test_a_product_is_named_with_its_page(desk):
    add_catalogue()
    suggestion = desk.suggest(taken_over(desk, "How much is the Harbour Cardigan?"))
    assert [(e.label, e.url) for e in suggestion.sources] == [("Product: Harbour Cardigan", PAGE)]


@pytest.mark.parametrize("text", ["Cancel order 9001", "I want to talk to a person", "Flurble wug"])
def test_what_takes_an_action_is_left_to_staff(desk, text):
    add_order("9001", status="processing")
    conversation = taken_over(desk, text)
    before = everything_stored()
    suggestion = desk.suggest(conversation)
    assert (suggestion.text, bool(suggestion.why_nothing)) == ("", True)
    assert changed_since(before) <= ITS_OWN_RECORDS


def test_it_reads_only_the_orders_that_the_customer_may_see(desk):
    suggestion = desk.suggest(taken_over(desk, "Where is order 123?", BLAKE))
    assert "Order 123" not in [each.label for each in suggestion.sources]
    assert STALLED not in str(suggestion.run.stored_steps())


def test_a_ticket_with_no_conversation_gets_one_about_its_order(desk):
    order = Order.objects.get(number="123")
    ticket = Ticket.objects.create(
        order=order, customer=order.customer, category="delivery", issue="It has not arrived."
    )
    before = everything_stored()
    suggestion = desk.suggest(ticket)
    assert "123" in suggestion.text
    assert changed_since(before) <= ITS_OWN_RECORDS
    Ticket.objects.update(order=None, customer=Customer.objects.get(email=BLAKE))
    assert desk.panel(ticket).context["suggestion"] is None


def test_a_model_can_only_read_sees_no_note_and_spends_the_budget(
    desk, model, django_capture_on_commit_callbacks
):
    DeskSettings.objects.update_or_create(defaults={"daily_token_budget": 100})
    add_order("9001", status="processing")
    conversation = taken_over(desk, "Please cancel order 9001")
    actions.add_note(conversation, desk.staff, "A difficult person")
    model.script(call("cancel_order", order_id="9001"), "Shall I cancel order 9001 for you?")
    desk.post(conversation, "suggest")
    assert model.requests == []  # the web process asks no model
    before = everything_stored()
    with django_capture_on_commit_callbacks(execute=True):
        work_off()
    suggestion = desk.panel(conversation).context["suggestion"]
    assert suggestion.text == "Shall I cancel order 9001 for you?"
    assert "difficult" not in str(model.requests)
    assert not {name for name in changed_since(before) if name.startswith("orders_")}
    assert (conversation.messages.filter(author="agent").count(), Ticket.objects.count()) == (0, 0)
    assert budget.is_spent()


@pytest.mark.parametrize(
    "lines",
    [
        ["You get $999 back."] * 2,
        [Raw({"error": {"message": "No"}}, 401)],
        [call("hand_off", summary="They want money.")],
    ],
    ids=["invented", "refused", "handed off"],
)
def test_a_model_that_fails_suggests_nothing_and_hands_nothing_off(desk, model, lines):
    conversation = taken_over(desk, "What do I get for the delay?")
    model.script(*lines)
    panel = desk.ask(conversation, "suggest")
    assert "No suggestion" in panel.text
    assert "$999 back" not in panel.text
    assert not Ticket.objects.exists()


def test_a_second_click_starts_nothing_and_new_messages_outdate_it(desk):
    conversation = taken_over(desk, "Where is order 123?")
    desk.post(conversation, "suggest")
    assert not desk.suggest(conversation).is_outdated
    assert Run.objects.count() == 1
    chat = Chat()
    chat.id = conversation.pk
    chat.write("Hello?")
    assert desk.panel(conversation).context["suggestion"].is_outdated
    actions.reply(conversation, desk.staff, "I am looking into it.")
    assert desk.panel(conversation).context["suggestion"] is None


def test_a_role_that_only_views_can_ask_for_nothing(desk):
    conversation, reader = taken_over(desk, "Where is order 123?"), hire("reader")
    ticket = Ticket.objects.create(issue="Late")
    reader.groups.clear()
    other = Desk(reader)
    assert other.panel(conversation).status_code == 403
    reader.user_permissions.add(Permission.objects.get(codename="view_conversation"))
    assert "<button" not in other.panel(conversation).text
    for action in ("suggest", "translate", "translate_reply"):
        assert other.post(conversation, action, text="Hello").status_code == 403
    reader.user_permissions.add(Permission.objects.get(codename="change_conversation"))
    assert (other.panel(ticket).status_code, other.post(ticket, "suggest").status_code) == (
        403,
        403,
    )
