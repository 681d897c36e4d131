import json
import re
from datetime import date
from html import unescape

import pytest
from django.contrib.auth.models import User
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.analyst.tools import TOOLS as ANALYST_TOOLS
from agent.core.codec import dump
from agent.core.facts import Principal
from agent.core.state import State
from agent.core.steps import DecidedBy, Decision, Reply
from agent.core.steps import Step as CoreStep
from agent.demo.shop import load_demo_articles
from agent.models import ModelPrice, Run, Step
from agent.review.fields import fields
from agent.review.run_page import RunPage
from agent.review.sources import Sources
from agent.review.trace import TITLES
from agent.tools.registry import CUSTOMER_TOOLS
from config.roles import MANAGER
from orders.models import Customer, Order
from tests.support.model import call
from tests.support.shop import NOW, STALLED, Chat, ask
from tests.support.staff import hire, logged_in
from tickets.models import Ticket

pytestmark = pytest.mark.usefixtures("shop")


@pytest.fixture
def support():
    return logged_in(hire("support"))


@pytest.fixture
def manager():
    return logged_in(hire("manager", MANAGER))


def url(run, page="change"):
    return reverse(f"admin:agent_run_{page}", args=[run["id"] if isinstance(run, dict) else run.pk])


def words(response):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def links(response):
    found = re.findall(r'class="fact" href="#step-(\d+)"[^>]*>([^<]+)', response.text)
    return {unescape(text): int(step) for step, text in found}


def run_without_a_conversation(toolset, fact, answer, **subject):
    run = Run.objects.create(
        trigger=toolset,
        toolset=toolset,
        principal=dump(Principal()),
        clock=NOW,
        playbooks=False,
        outcome="answered",
        **subject,
    )
    seen = {"kind": "found", "summary": "Two rows.", "fact": fact}
    action = {"tool": "count_things", "arguments": {}}
    run.steps.create(index=0, sequence=0, decided_by="model", action=action, observation=seen)
    Step.store(run, 1, 0, CoreStep(Decision(DecidedBy.MODEL, "m", "", Reply(answer))))
    return run


def test_each_step_shows_its_five_parts_and_the_data_as_it_was(support):
    run = ask("Order 123 hasn't arrived.")
    Order.objects.filter(number="123").update(total=1)
    page = support.get(url(run))
    for part in ("Reasoning", "Action", "Observation", "State update", "Next step"):
        assert page.text.count(f"<dt>{part}</dt>") == 4
    shown = words(page)
    assert shown.count("Playbook: order status") == 4
    assert "Total 59.90" in shown
    assert "Estimated delivery 9 May 2027" in shown
    assert "Unverified. The customer says that it has not arrived." in shown


def test_each_fact_leads_to_the_step_that_observed_it(support):
    load_demo_articles()
    found = links(support.get(url(ask("Where is order 127, and what is your return policy?"))))
    expected = {"127": 1, "Portland": 2, "May 23, 2027": 3, "Louisville": 3, "30": 4}
    assert found.items() >= (expected | {"Source: Return policy": 4}).items()


def test_facts_and_receipts_are_linked_in_another_language(support):
    run = Run.objects.get(pk=ask("订单123还没到")["id"])
    found = links(support.get(url(run)))
    assert (found["123"], found["Louisville"], found[run.reply.receipts[0]]) == (1, 2, 3)


def test_a_date_that_two_orders_share_leads_to_the_order_that_it_is_said_of(model):
    Order.objects.filter(number="128").update(placed_at=Order.objects.get(number="125").placed_at)
    reply = "Order 125 is being prepared. **Order 128** was placed on 19 May."
    model.script(call("get_order", order_id="125"), call("get_order", order_id="128"), reply)
    ask("Where are orders 125 and 128?")
    pieces = RunPage(Run.objects.get()).prose
    assert "".join(piece.text for piece in pieces) == reply
    assert {p.text: p.source.number for p in pieces if p.source} == {
        "125": 1,
        "128": 2,
        "19 May": 2,
    }


def test_linking_never_loses_a_word_of_the_reply():
    ask("Where is order 123?")
    run_page = RunPage(Run.objects.get())
    state = State(run_page.goal, Principal(), tuple(each.step for each in run_page.steps))
    sources = Sources(state, run_page.steps, date(2027, 5, 20))
    parts = ["order 123", "123", "1", "**", "$59.90", "7 May", STALLED, "，", "\n", " ", "<b>", "x"]

    @settings(max_examples=40)
    @given(st.lists(st.sampled_from(parts), max_size=8).map(" ".join))
    def holds(text):
        assert "".join(piece.text for piece in sources.prose(text)) == text

    holds()


def test_what_went_wrong_stands_out(support, model):
    model.script(*[call("get_order", order_id="131")] * 2)
    page = support.get(url(ask("Where is order 131?")))
    assert re.findall(r'flag alarm">([^<]+)', page.text) == ["Refused", "Hit a limit"]
    assert "Step 3: refused. This was done already, and its result stands. Step 4" in words(page)


def test_a_models_run_shows_its_prompt_tokens_cost_and_failed_reply(support, model, settings):
    model.script("It cost $1.23.", "It is being prepared.")
    run = ask("Where is order 125?")
    Step.objects.update(prompt_version="v7")
    assert "330 tokens (no price is set)" in words(support.get(url(run)))
    ModelPrice.objects.create(model=settings.DESKHAND_MODEL, input=2, output=10, currency="EUR")
    shown = words(support.get(url(run)))
    assert f"Model: {settings.DESKHAND_MODEL} · prompt v7" in shown
    assert "100 tokens in, 10 out · 0.00030 EUR" in shown
    assert "0.00090 EUR for 330 tokens" in shown
    assert 'Step 2: failed the check. The amount "$1.23"' in shown


def test_what_code_fetched_for_a_model_is_shown_as_codes(support, model):
    model.script("It is on its way.")
    page = support.get(url(ask("Would order 124 be here for my party?")))
    deciders = [each.strip() for each in re.findall(r'flag decider \w+">([^<]+)', page.text)]
    assert set(deciders[:-1]) == {"Code: fetched in advance for the model"}
    assert deciders[-1].startswith("Model: ")
    assert "It may be about order 124: look it up." in page.text


def test_every_tool_has_a_title_in_plain_words():
    assert {tool.name for tool in CUSTOMER_TOOLS} | ANALYST_TOOLS.keys() <= TITLES.keys()


def test_only_managers_read_raw_messages(support, manager, model):
    model.script(call("get_order", order_id="125"), "It is being prepared.")
    run = ask("Where is order 125?")
    assert url(run, "raw") in manager.get(url(run)).text
    assert "finish_reason" in manager.get(url(run, "raw")).text
    assert support.get(url(run, "raw")).status_code == 403
    assert url(run, "raw") not in support.get(url(run)).text
    assert "finish_reason" not in support.get(url(run)).text + support.get(url(run, "export")).text


def test_a_trace_exports_as_json_and_cannot_be_changed(manager):
    run = ask("Where is order 124?")
    download = manager.get(url(run, "export"))
    assert "attachment" in download["Content-Disposition"]
    exported = download.json()
    assert exported.items() >= json.loads(json.dumps(run)).items()
    assert exported["asked"] == "Where is order 124?"
    assert manager.post(url(run), {"route": "help"}).status_code == 405
    assert manager.post(url(run).replace("change", "delete"), {"post": "yes"}).status_code == 404


def test_turns_link_to_each_other_and_text_stays_text(support):
    chat = Chat()
    first, second, third = map(chat.say, ["Hello", "<script>x</script> order 124?", "Thanks"])
    page = support.get(url(second)).text
    assert url(first) in page
    assert url(third) in page
    assert "<script>x" not in page


def test_a_triage_run_shows_its_ticket_and_its_draft(support):
    ticket = Ticket.objects.create(issue="The lamp flickers.")
    run = run_without_a_conversation("triage", None, "Try another bulb.", ticket=ticket)
    shown = words(support.get(url(run)))
    assert f"Triage of ticket {ticket} The lamp flickers. The draft" in shown
    assert "router example" not in shown
    assert support.get(url(run, "export")).json()["reply"] == "Try another bulb."


def test_an_analysts_run_is_for_managers_and_any_fact_is_readable(support, manager):
    fact = {"type": "novel", "columns": ["carrier", "late"], "rows": [["UPS", 1412], ["DHL", 3]]}
    asked = {"question": "Who is late?", "asked_by": User.objects.get(username="manager")}
    run = run_without_a_conversation("analyst", fact, "UPS, 1,412 times.", **asked)
    page = manager.get(url(run))
    assert "Carrier Late UPS 1412 DHL 3" in words(page)
    assert links(page) == {"1,412": 1}
    assert manager.get(url(run, "export")).json()["steps"][0]["observation"]["data"] == fact
    assert {support.get(url(run, page)).status_code for page in ("change", "export")} == {404}
    assert support.post(url(run, "verdict"), {"grade": "good"}).status_code == 404
    everything = reverse("admin:agent_run_changelist") + "?view=all&q=late"
    assert "Who is late?" in manager.get(everything).text
    assert "Who is late?" not in support.get(everything).text


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "x", "2027-13-45", "2027-01-02T"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "rows", "columns", "status"]), inner)
    ),
    max_leaves=8,
)


@settings(max_examples=60)
@given(st.dictionaries(st.sampled_from(["rows", "columns", "on"]), JSON))
def test_any_json_becomes_fields_of_text(data):
    for field in fields(data):
        cells = [cell for row in field.rows for cell in row]
        assert all(isinstance(text, str) for text in (field.text, *field.columns, *cells))


def test_a_trace_takes_the_same_queries_however_long_it_is(support, django_assert_num_queries):
    chat = Chat()
    for run in [chat.say("Hello"), chat.say("Where are orders 123 and 127?")]:
        with django_assert_num_queries(11):
            support.get(url(run))


def test_a_demo_customers_run_is_labelled(support):
    run = Run.objects.get(pk=ask("Where is order 124?")["id"])
    pages = (url(run), reverse("admin:agent_run_changelist") + "?view=all")
    assert all("Demo data" in support.get(page).text for page in pages)
    Customer.objects.update(is_demo=False)
    assert not any("Demo data" in support.get(page).text for page in pages)
