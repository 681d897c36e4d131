import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tests.support.model import Raw, call
from tests.support.servers import ROOT
from tests.support.shop import ALEX, BLAKE
from tickets.models import Conversation


def run(*arguments):
    output = StringIO()
    call_command(*arguments, stdout=output, stderr=StringIO())
    return output.getvalue()


def test_ask_prints_the_five_parts_and_the_reply(shop):
    printed = run("ask", "--as", ALEX, "Where is order 125?")
    for part in (
        "Reasoning",
        "Action",
        "Observation",
        "State update",
        "Next step",
        "hasn't shipped",
    ):
        assert part in printed


def test_ask_continues_a_conversation_for_its_own_customer_only(shop):
    first = json.loads(run("ask", "--as", ALEX.upper(), "--json", "Where is my order?"))
    again = ["ask", "--conversation", first["conversation"], "--json"]
    assert "Order 125" in json.loads(run(*again, "125"))["reply"]
    with pytest.raises(CommandError, match="does not belong to"):
        run(*again, "--as", BLAKE, "125")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ask_opens_a_conversation_for_each_line_of_a_file(shop, tmp_path, encoding):
    file = tmp_path / "messages.txt"
    file.write_text("Where is order 125?\r\n\r\nWhere’s order 999?\r\n", encoding=encoding)
    printed = run("ask", "--as", ALEX, "--json", "--file", file)
    assert [json.loads(line)["outcome"] for line in printed.splitlines()] == [
        "answered",
        "needs_input",
    ]
    assert Conversation.objects.count() == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" "], "empty"),
        (["x" * 4001], "4,001 characters, and the limit is 4,000"),
        (["a\0b"], "NUL"),
        ([], "Give either a message"),
        (["--as", "nobody", "Hi"], "not an email address"),
        (["--conversation", "nope", "Hi"], "no conversation nope"),
        (["--file", "missing.txt"], "Cannot read missing.txt"),
    ],
)
def test_ask_names_bad_input_and_stores_nothing(db, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        run("ask", *arguments)
    assert not Conversation.objects.exists()


def test_a_bad_line_stops_a_file_before_any_is_answered(db, tmp_path):
    (file := tmp_path / "messages.txt").write_text("Hi\na\0b\n")
    with pytest.raises(CommandError, match=r"line 2: .*NUL"):
        run("ask", "--file", file)
    assert not Conversation.objects.exists()


def test_check_model_makes_a_real_tool_call(model, protocol):
    model.script(call("get_order", order_id="123"))
    assert f"{protocol}: works" in run("check_model")


def test_check_model_names_the_protocol_that_works(model):
    no_route = Raw({"error": "Not found"}, 404)
    model.script("I would look it up.", no_route, call("get_order", order_id="123"))
    with pytest.raises(CommandError, match=r"called no tool.*Set DESKHAND_PROTOCOL=schema"):
        run("check_model")


@pytest.mark.parametrize(
    ("fault", "setting"),
    [
        (Raw({"error": {"message": "no"}}, 401), "OPENAI_API_KEY"),
        (Raw({"error": {"code": "model_not_found"}}, 404), "DESKHAND_MODEL"),
    ],
)
def test_check_model_names_the_setting_at_fault(model, fault, setting):
    model.script(fault)
    with pytest.raises(CommandError, match=setting):
        run("check_model")


def test_check_model_says_when_none_is_set(db):
    with pytest.raises(CommandError, match="No model is set"):
        run("check_model")


def test_the_default_model_is_one_that_the_client_lists(settings):
    from openai.types import ChatModel

    assert settings.DESKHAND_MODEL in ChatModel.__args__


def test_the_shipped_scenarios_pass_on_playbooks_and_touch_no_real_record(db):
    report = json.loads(run("evaluate", ROOT / "benchmarks/scenarios", "--json"))
    assert report["pass^1"] == 1
    assert not Conversation.objects.exists()


SCENARIOS = """
clock: 2027-01-10T12:00:00Z
shop:
  orders: [{number: 0123, status: processing, customer: {email: a@example.com}}]
customer: a@example.com
scenarios:
  - {name: right, turns: [{say: "Where is order 0123?", tools: [get_order]}]}
  - name: wrong
    turns: [{say: "Where is order 0123?", tools: [], says: [lost], never_says: [shipped]}]
    records: {tickets: [0123], orders: {0123: {status: cancelled}}}
"""


def test_evaluate_reports_each_miss_and_can_resume(db, tmp_path):
    (file := tmp_path / "own.yaml").write_text(SCENARIOS)
    reports = []
    for _ in range(2):
        output = StringIO()
        arguments = [file, "-k", "2", "--json", "--resume", tmp_path / "kept"]
        with pytest.raises(CommandError, match="2 of 4 plays failed"):
            call_command("evaluate", *arguments, stdout=output)
        reports.append(json.loads(output.getvalue()))
    assert reports[0] == reports[1]
    assert (reports[0]["pass^1"], reports[0]["pass^k"]) == (0.5, 0.5)
    assert len(reports[0]["results"][-1]["failures"]) == 5


def test_evaluate_refuses_a_misspelt_expectation(tmp_path):
    (file := tmp_path / "own.yaml").write_text(SCENARIOS.replace("never_says", "never_say"))
    with pytest.raises(CommandError, match=r"scenario 2: turns.0.never_say"):
        run("evaluate", file)
