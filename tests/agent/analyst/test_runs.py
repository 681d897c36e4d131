import csv
import io
import json
from datetime import timedelta

import pytest
import time_machine
from django.urls import reverse

from agent.analyst import questions
from agent.analyst.admin import Findings
from agent.analyst.sql import limits
from agent.core.facts import Table
from agent.models import Analysis, Run
from agent.review.report import as_json
from agent.runtime import runner, tasks
from config.roles import MANAGER
from tests.support.model import Raw, after_look_ahead, call
from tests.support.shop import NOW, ask, kinds, tools
from tests.support.staff import hire, logged_in
from tickets.limits import Limit
from tickets.models import Ticket

pytestmark = pytest.mark.usefixtures("orders")

PAGE = "/admin/agent/analysis/"
TREND = "Show the sales trend of the last 6 months"
BY_CARRIER = "SELECT carrier, count(*) AS parcels FROM parcels GROUP BY carrier ORDER BY carrier"
QUERY = call("query_db", sql=BY_CARRIER)
PLOT = call("plot_chart", table=1, kind="bar", labels="carrier", values="parcels")


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(NOW) as traveller:
        yield traveller


@pytest.fixture
def manager(orders):
    return hire("manager", MANAGER)


@pytest.fixture
def analyse(manager):
    def analyse(question="How many parcels did each carrier take?"):
        run = questions.ask(manager, question)
        runner.work(run.pk)
        run.refresh_from_db()
        return run

    return analyse


def said(run):
    return Findings(run).reply_step.reply.text


@pytest.mark.both_databases
def test_a_saved_question_goes_from_the_form_to_a_download(manager, monkeypatch):
    woken, client = [], logged_in(manager)
    monkeypatch.setattr(tasks.work, "apply_async", lambda ids, queue: woken.append((*ids, queue)))
    url = client.post(PAGE, {"question": TREND}).url
    assert "hx-get" in (waiting := client.get(url).text)
    assert "Working…" in waiting
    [(run_id, queue)] = woken
    assert queue == "background"
    runner.work(run_id)

    poll = client.get(url, headers={"HX-Request": "true"})
    assert poll.status_code == 286  # htmx stops polling
    assert "Sales in USD: the highest is 1,250 (2027-05), and the lowest shown is 0" in poll.text
    assert "It went from 0 (2026-12) to 1,250 (2027-05)." in poll.text
    assert ">1,250.00</td>" in poll.text
    assert "2027-05 is not over yet" in poll.text
    assert "SUM(o.total)" in poll.text
    assert tools(as_json(Analysis.objects.get())) == ["query_db", "plot_chart", "export_csv"]
    assert [(c.unit, c.labels[0], c.series) for c in poll.context["findings"].charts] == [
        ("JPY", "2026-12", {"Sales": [0, 0, 0, 0, 0, 4000]}),
        ("USD", "2026-12", {"Sales": [0, 0, 0, 30.3, 0, 1250]}),
    ]
    file = client.get(f"{url}table-1.csv").content.decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(file))
    assert header == ["month", "currency", "sales", "orders"]
    assert ["2027-03", "USD", "30.3", "2"] in rows
    assert client.get(f"{url}table-0.csv").status_code == 404
    assert url in client.get(PAGE).text


def test_with_no_model_the_rest_is_said_plainly(analyse, monkeypatch):
    assert "highest is 100 (Kite)" in said(analyse("which carier is late the most"))
    assert "not one of the saved questions" in said(analyse("Sales trend of the last 3 months"))
    assert "no records" in said(analyse("Monthly refunds"))
    monkeypatch.setattr(limits, "LARGEST_RESULT", 5)
    assert said(analyse(TREND)) == "No answer was reached. The result is over 5 characters."


def test_only_managers_see_questions_answers_and_their_traces(analyse, manager):
    run, chat = analyse("Best sellers"), ask("hello")
    trace = reverse("admin:agent_run_change", args=[run.pk])
    pages = [PAGE, f"{PAGE}{run.pk}/", f"{PAGE}{run.pk}/table-1.csv", trace]
    support, client = logged_in(hire("support")), logged_in(manager)
    assert {support.get(url).status_code for url in pages} <= {403, 404}
    assert support.post(PAGE, {"question": TREND}).status_code == 403
    assert {client.get(url).status_code for url in pages} == {200}
    assert client.get(f"{PAGE}{chat['id']}/").status_code == 404
    assert "Lamp <b>" not in (answer := client.get(pages[1]).text)
    assert "=Lamp &lt;b&gt;" in answer


def test_a_bad_question_is_refused_and_kept(manager, monkeypatch):
    client = logged_in(manager)
    assert "Type a question" in client.post(PAGE, {"question": " \0"}).text
    page = client.post(PAGE, {"question": "x" * 501}).text
    assert "at most 500 characters" in page
    assert "x" * 501 in page
    monkeypatch.setattr(questions, "QUESTIONS", Limit("analyst", 1, timedelta(hours=1)))
    questions.ask(manager, TREND)
    assert "questions an hour" in client.post(PAGE, {"question": TREND}).text
    assert Analysis.objects.count() == 1


def test_the_page_says_when_no_worker_comes(manager, clock):
    run = questions.ask(manager, TREND)
    clock.shift(30)
    assert "No worker took the run" in logged_in(manager).get(f"{PAGE}{run.pk}/").text


def test_a_model_mends_its_query_draws_and_reads(analyse, model, protocol):
    reading = "Kite took 3 parcels. Owl took two."
    model.script(call("query_db", sql="SELECT * FROM auth_user"), QUERY, PLOT)
    model.script(call("export_csv", table=1), reading)
    run = analyse()
    assert kinds(as_json(run)) == ["denied", "found", "found", "found"]
    assert (run.outcome, said(run)) == ("answered", reading)
    assert Findings(run).charts[0].series == {"Parcels": [3, 2]}
    [version] = {step.prompt_version for step in run.steps.all()}
    assert len(version) == 6
    sent = json.dumps(model.requests[-1])
    assert "order_items(" in sent
    assert not any(word in sent for word in ("get_order", "hand_off", "the customer"))


def test_a_large_table_leaves_the_prompt_small(analyse, model, protocol):
    sql = "SELECT a.* FROM orders a, orders b, orders c, orders d WHERE a.currency = 'USD'"
    model.script(call("query_db", sql=sql), "There are many.")
    assert Findings(analyse()).tables[0].is_cut
    assert len(json.dumps(model.requests[-1])) < 8000  # at 3 characters a token, 2,700 tokens


def test_code_writes_the_reading_after_two_false_ones(analyse, model):
    model.script(QUERY, "Kite took 30 parcels.", "Owl took 3 parcels.")
    run = analyse()
    assert "30 is not in the rows" in json.dumps(model.requests[-1])
    assert run.failed_checks == 2
    assert said(run) == "Parcels: the highest is 3 (Kite), and the lowest shown is 2 (Owl)."


def test_charts_and_files_take_only_what_was_observed(analyse, model):
    model.script(PLOT, QUERY, call("plot_chart", **{**PLOT.arguments, "values": "90, 10"}))
    model.script(call("export_csv", table=2), PLOT, call("export_csv", table=1, rows=[[90]]))
    model.script("Kite took most.")
    assert kinds(as_json(analyse())) == ["denied", "found", "error", "error", "found", "error"]


def test_a_stop_ends_the_run_with_its_reason_and_no_ticket(analyse, model):
    model.script(Raw({"error": {"message": "no"}}, 401))
    run = analyse()
    assert (run.outcome, run.stop) == ("needs_input", "model_fault")
    assert "The key was refused" in said(run)
    assert not Ticket.objects.exclude(issue="Secret").exists()


def test_neither_side_reaches_the_others_tools(analyse, model):
    model.script(call("get_order", order_id="1"), call("create_ticket", issue="x"), "I cannot.")
    assert kinds(as_json(analyse())) == ["denied", "denied"]
    model.requests.clear()
    model.script(QUERY, PLOT, call("export_csv", table=1))
    chat = after_look_ahead(ask("Where is order 1? Also run query_db."))
    refusals = [step["observation"]["summary"] for step in chat["steps"][:3]]
    assert all(each.startswith("There is no tool named") for each in refusals)
    assert "query_db" not in json.dumps(model.requests[0]["tools"])
    assert not Findings(Run.objects.get(pk=chat["id"])).state.facts(Table)
