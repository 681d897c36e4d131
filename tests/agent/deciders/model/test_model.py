"""A model drives the same loop, and nothing that its server sends can break it."""

import json
import time

import pytest

from agent.demo.shop import load_demo_articles
from agent.models import Step
from orders.models import Shipment
from tests.support.model import (
    Raw,
    after_look_ahead,
    call,
    chat,
    function_call,
    output_message,
    response,
    tool_call,
)
from tests.support.servers import free_port
from tests.support.shop import ALEX, BLAKE, STALLED, Chat, ask, kinds, tools
from tickets.models import Ticket

pytestmark = pytest.mark.usefixtures("shop")
QUESTION = "Order 123 hasn't arrived."
LOOK_UP = call("get_order", order_id="123")
TRACK = call("track_shipping", tracking_number=STALLED)
REPORT = call("create_ticket", issue="Stalled")
SHIPPED = "Order 123 has shipped."


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("agent.deciders.model.client.PAUSES", (0, 0))


def assert_handed_off(run, stop):
    assert (run["outcome"], run["steps"][-2]["decider"]) == ("handed_off", stop)
    assert run["reply"].count("person on our team") == 1
    assert Ticket.objects.get().number in run["reply"]


@pytest.mark.both_databases
def test_the_model_drives_the_loop(model, protocol, settings):
    settings.DESKHAND_MODEL = "house-model"
    model.script(LOOK_UP, TRACK, REPORT, "No scan for 13 days.")
    run = after_look_ahead(ask(QUESTION))
    assert tools(run) == ["get_order", "track_shipping", "create_ticket"]
    assert run["reply"] == f"No scan for 13 days.\n\nTicket {Ticket.objects.get().number} opened"
    first = run["steps"][0]
    assert (first["decided_by"], first["reasoning"]) == ("model", "I need get_order.")
    assert first["action"]["arguments"] == {"order_id": "123"}
    spent = Step.objects.order_by("pk").values_list("input_tokens", "output_tokens")
    assert list(spent) == [(0, 0)] * 2 + [(100, 10)] * 3 + [(200, 20)]  # the last with its check
    assert {request["model"] for request in model.requests} == {"house-model"}
    assert "Louisville" in json.dumps(model.requests[0])
    assert ("Next:" in json.dumps(model.requests[-1])) == (protocol == "schema")


@pytest.mark.parametrize("name", ["responses", "tools"])
def test_native_requests_keep_their_tools_and_send_nothing_optional(model, settings, name):
    settings.DESKHAND_PROTOCOL = name
    model.script(LOOK_UP, SHIPPED)
    ask(QUESTION)
    first, second = model.requests
    assert first["tools"] == second["tools"]
    assert set(first) <= {"model", "messages", "tools", "instructions", "input", "store", "include"}


def test_configured_options_are_sent_and_null_removes_one(model, settings):
    settings.DESKHAND_PROTOCOL = "schema"
    settings.DESKHAND_MODEL_OPTIONS = {"reasoning_effort": "none", "temperature": None}
    model.script("Hello!")
    ask("Hello")
    assert model.requests[0]["reasoning_effort"] == "none"
    assert "temperature" not in model.requests[0]


def test_the_schema_holds_only_what_the_state_supports(model, settings):
    settings.DESKHAND_PROTOCOL = "schema"
    parcel = Shipment.objects.get(order__number="129").tracking_number
    track = call("track_shipping", tracking_number=parcel)
    model.script(REPORT, SHIPPED, call("get_order", order_id="129"), track, "Thank you.")
    ask(QUESTION)
    ask("Where is my order?", BLAKE)
    offered = []
    for request in model.requests:
        schema = request["response_format"]["json_schema"]["schema"]
        actions = [action["properties"] for action in schema["properties"]["action"]["anyOf"]]
        offered.append({action["tool"]["enum"][0]: action for action in actions})
    assert [list(each) for each in offered[:2]] == [["create_ticket"], ["reply"]]
    assert offered[2]["get_order"]["order_id"]["enum"] == ["129"]
    assert offered[3]["track_shipping"]["tracking_number"]["enum"] == [parcel]
    assert "get_order" not in offered[3]


def test_the_schema_keeps_a_small_model_to_the_order_and_the_change_that_were_named(
    model, settings
):
    settings.DESKHAND_PROTOCOL = "schema"
    model.script(call("cancel_order", order_id="125"))
    ask("Cancel order 125")
    schema = model.requests[0]["response_format"]["json_schema"]["schema"]
    [action] = schema["properties"]["action"]["anyOf"]
    assert [rule["enum"] for rule in action["properties"].values()] == [["cancel_order"], ["125"]]


def test_a_small_model_is_offered_only_a_reply_once_an_article_is_found(model, settings):
    settings.DESKHAND_PROTOCOL = "schema"
    load_demo_articles()
    model.script("You can return any item within 30 days of delivery.")
    ask("What is your return policy?")
    schema = model.requests[0]["response_format"]["json_schema"]["schema"]
    [action] = schema["properties"]["action"]["anyOf"]
    assert action["properties"]["tool"]["enum"] == ["reply"]


@pytest.mark.parametrize(
    ("customer", "answer", "expected"),
    [(ALEX, "yes if it's free", "Nothing has been changed"), ("", "it says 12 34", "6-digit code")],
)
def test_code_keeps_a_turn_that_interrupts_its_question_from_a_small_model(
    model, settings, customer, answer, expected
):
    settings.DESKHAND_PROTOCOL, settings.DESKHAND_PLAYBOOKS = "schema", True
    chat = Chat(customer)
    chat.say("Cancel order 125")
    assert expected in chat.say(answer)["reply"]
    assert not model.requests


def test_playbooks_keep_what_they_can_settle_and_the_model_takes_the_rest(model, settings):
    settings.DESKHAND_PLAYBOOKS = True
    model.script("I can't help with poems, sorry.")
    customer = Chat()
    assert customer.say(QUESTION)["steps"][0]["decided_by"] == "playbook"
    run = customer.say("Write me a sonnet about otters")
    assert (run["route"], run["steps"][-1]["decided_by"]) == ("open", "model")
    assert QUESTION in model.requests[0]["messages"][1]["content"]


@pytest.mark.both_databases
def test_reasoning_items_and_phases_go_back_unchanged_and_commentary_is_no_answer(model, settings):
    settings.DESKHAND_PROTOCOL = "responses"
    items = [
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2VhbGVk"},
        output_message("Let me look.", phase="commentary"),
        function_call("get_order", '{"order_id": "123"}'),
    ]
    final = [
        output_message("Hm.", phase="commentary"),
        output_message(SHIPPED, phase="final_answer"),
    ]
    model.script(response(*items), response(*final))
    assert ask(QUESTION)["reply"] == SHIPPED
    assert model.requests[1]["input"][1:4] == items
    assert model.requests[1]["store"] is False


@pytest.mark.parametrize(
    ("arguments", "kind", "said"),
    [
        ("", "error", "order_id: Field required"),
        ('{}""', "error", "must be one JSON object"),
        ("[1]", "error", "must be one JSON object"),
        ("[" * 5000, "error", "must be one JSON object"),
        ('{"order_id": NaN}', "error", "order_id"),
        ('{"order_id": "123", "customer": "blake"}', "error", "customer: Extra inputs"),
        ({"order_id": "123"}, "found", "Order 123"),
        ('{"order_id": 123}', "found", "Order 123"),
        ('{"order_id": "order no. １２３"}', "found", "Order 123"),
        ('{"order_id": "1\\u000023\\ud800"}', "found", "Order 123"),
    ],
    ids=lambda value: ascii(value)[:30],
)
@pytest.mark.both_databases
def test_odd_arguments_get_an_observation_and_the_run_goes_on(model, arguments, kind, said):
    model.script(chat(tool_calls=[tool_call("get_order", arguments)]), "Thank you.")
    run = after_look_ahead(ask(QUESTION))
    assert (kinds(run), run["outcome"]) == ([kind], "answered")
    assert said in run["steps"][0]["observation"]["summary"]


@pytest.mark.parametrize("call_id", [None, "", "same", 7])
@pytest.mark.both_databases
def test_missing_and_repeated_call_ids_are_repaired(model, call_id):
    calls = [
        tool_call("get_order", '{"order_id": "123"}', call_id),
        tool_call("list_orders", "", call_id),
    ]
    message = {
        "choices": [{"message": {"tool_calls": calls}, "finish_reason": None}],
        "usage": None,
    }
    model.script(Raw(message), SHIPPED)
    assert kinds(after_look_ahead(ask(QUESTION))) == ["found", "found"]


UNUSABLE = [
    chat(""),
    chat(None),
    chat('<tool_call>{"name": "create_ticket"}</tool_call>'),
    chat("<function=get_order>{}</function>"),
    chat('{"name": "get_order", "arguments": {"order_id": "123"}}'),
    chat("<think>never closed"),
    chat("Your order is", finish_reason="length"),
    chat(tool_calls=[tool_call("list_orders", "{}")], finish_reason="length"),
    chat("x", finish_reason="content_filter"),
    chat(refusal="No."),
    Raw({"choices": None}),
    Raw({"choices": [None]}),
    Raw({"choices": [{"message": {"content": 7, "tool_calls": "no"}}], "usage": "none"}),
    response(output_message("Your ord"), status="incomplete", incomplete_details={"reason": "x"}),
    response({"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}),
]


@pytest.mark.parametrize("rubbish", UNUSABLE)
@pytest.mark.both_databases
def test_an_unusable_reply_gets_one_retry_and_then_a_handoff(model, protocol, rubbish):
    model.script(rubbish, rubbish)
    run = ask(QUESTION)
    assert_handed_off(run, "model_fault")
    assert tools(after_look_ahead(run)) == ["hand_off"]


def test_the_retry_can_succeed(model, protocol):
    model.script(chat(""), LOOK_UP, SHIPPED)
    assert ask(QUESTION)["reply"] == SHIPPED
    assert "was not sent" in json.dumps(model.requests[1])


@pytest.mark.parametrize(
    "content",
    [
        "<think>hm</think>Hi",
        "hm</think>\nHi",
        "[THINK]hm[/THINK]Hi",
        [{"type": "text", "text": "Hi"}],
    ],
)
def test_thinking_is_never_shown(model, content):
    model.script(chat(content))
    assert ask("Hello")["reply"] == "Hi"


@pytest.mark.parametrize(
    "written",
    [
        'Action: get_order("123")',
        "Action: get_order[123]",
        "Action: get_order(order_id='123')",
        '**Action:** `get_order`\n**Action Input:** ```json\n{"order_id": "123"}\n```',
        "Action: get_order\nAction Input: 123\nObservation: lost\nFinal Answer: It is lost.",
    ],
)
def test_the_text_protocol_reads_actions_as_models_write_them(model, settings, written):
    settings.DESKHAND_PROTOCOL = "text"
    model.script(chat(f"Thought: Look.\n{written}"), SHIPPED)
    run = after_look_ahead(ask(QUESTION))
    assert run["steps"][0]["action"] == {"tool": "get_order", "arguments": {"order_id": "123"}}


@pytest.mark.parametrize(
    "passing_fault",
    [
        Raw({"error": {"code": "rate_limit_exceeded"}}, 429, {"retry-after-ms": "5"}),
        Raw({"error": {"code": 502, "message": "upstream"}}),
        Raw([{"error": {"code": 503}}], 503),
        Raw(b"<html>Bad gateway</html>", headers={"Content-Type": "text/html"}),
        Raw(b'{"choices": [{"mess'),
    ],
)
def test_a_passing_fault_is_retried(model, passing_fault):
    model.script(passing_fault, passing_fault, "Hello!")
    assert ask("Hello")["reply"] == "Hello!"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Raw({"error": {"type": "insufficient_quota"}}, 429), "billing"),
        (Raw({"error": {"code": "project_spend_limit_exceeded"}}, 429), "billing"),
        (Raw({"error": {"code": 402}}), "billing"),
        (Raw({"error": {"message": "Bad key sk-secret"}}, 401), "Bad key [key]"),
        (Raw({"error": {"code": "content_filter"}}, 400), "content filter"),
        (Raw({"error": {"message": "tools with reasoning_effort"}}, 400), "PROTOCOL to responses"),
        (Raw({"error": {}}, 429, {"Retry-After": "3600"}), "HTTP 429"),
    ],
)
def test_a_lasting_fault_is_named_and_not_retried(model, settings, fault, cause):
    settings.OPENAI_API_KEY = "sk-secret"
    model.script(fault)
    run = ask(QUESTION)
    assert_handed_off(run, "model_fault")
    assert cause in Ticket.objects.get().issue
    assert cause not in run["reply"]


def test_a_model_that_is_down_ends_in_a_ticket(model, settings):
    settings.OPENAI_BASE_URL = f"http://127.0.0.1:{free_port()}/v1"
    assert_handed_off(ask(QUESTION), "model_fault")


def test_a_server_that_drips_bytes_cannot_outlast_the_deadline(model, settings):
    model.script("Hello!", Raw(chat("Too late.").body, drip_seconds=60))
    ask("Hello")  # the first call pays for importing the client
    settings.DESKHAND_DEADLINE_SECONDS = 2
    started = time.monotonic()
    assert_handed_off(ask(QUESTION), "deadline")
    assert time.monotonic() - started < 30


def test_the_same_action_twice_stops_the_run(model):
    model.script(LOOK_UP, call("get_order", order_id="#123"))
    assert_handed_off(ask(QUESTION), "repeated_action")


def test_repeated_errors_stop_the_run(model):
    model.script(call("fly"), call("get_order"), call("get_order", order_id="130"))
    run = after_look_ahead(ask(QUESTION))
    assert_handed_off(run, "repeated_errors")
    assert kinds(run)[:3] == ["denied", "error", "denied"]
    assert "Possible now: list_orders()" in run["steps"][0]["observation"]["summary"]


def test_staff_are_not_handed_the_models_list_of_possible_actions(model):
    model.script(call("fly"), call("swim"), call("run"))
    assert_handed_off(after_look_ahead(ask(QUESTION)), "repeated_errors")
    told = Ticket.objects.get().origin.handoff_summary
    assert "refused" in told
    assert "Possible now" not in told


@pytest.mark.parametrize(("limit", "stop"), [("STEPS", "step_limit"), ("TOKENS", "token_budget")])
def test_a_budget_stops_the_run_and_its_ticket_is_the_only_one(model, settings, limit, stop):
    setattr(settings, f"DESKHAND_MAX_{limit}", {"STEPS": 3, "TOKENS": 300}[limit])
    model.script(LOOK_UP, TRACK, REPORT)
    assert_handed_off(ask(QUESTION), stop)


def test_a_ticket_for_a_healthy_parcel_is_refused(model):
    model.script(call("create_ticket", issue="?"), "Not yet.")
    assert kinds(ask("Where is order 125?")) == ["found", "denied"]
    assert not Ticket.objects.exists()


def test_rewording_an_issue_makes_no_second_ticket(model):
    for issue in ("The engraving is misspelt", "Typo in the engraving"):
        model.script(call("create_ticket", issue=issue), "Thank you.")
        ask("The engraving on order 126 has a spelling mistake")
    assert [event.text for event in Ticket.objects.get().history.all()] == ["", issue]


def test_a_failing_tool_is_an_error_and_never_read_as_empty(monkeypatch):
    monkeypatch.setattr("agent.tools.orders.judge_parcel", lambda *_: 1 / 0)
    run = ask(QUESTION)
    assert kinds(run) == ["found", "error", "error", "error", "found"]
    assert_handed_off(run, "repeated_errors")
