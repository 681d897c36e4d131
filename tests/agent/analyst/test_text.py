"""Readings, typed questions and exported cells."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.analyst.questions import matching, saved_questions
from agent.analyst.reply_check import unsupported_figures
from agent.analyst.results import CannotPlot, as_csv, charts
from agent.core.facts import Plot, Table
from agent.deciders.model.protocols import text as text_protocol
from tests.support.model import chat
from tests.support.shop import NOW

SALES = Table(
    sql="",
    columns=("month", "product", "currency", "sales", "share"),
    rows=(
        ("2027-03", "Lamp 40W", "USD", 12480.5, 0.256),
        ("2027-04", "Kite", "USD", 310, -0.1),
        ("2027-04", "Kite", "JPY", 9000, None),
    ),
)


def faults(reading):
    return unsupported_figures(
        reading, [SALES], "Were sales 777 in the last six months?", NOW.date()
    )


@pytest.mark.parametrize(
    "reading",
    [
        "Sales were $12,480.50 in March 2027, and 310 USD in April.",
        "Over the last 6 months, the Lamp 40W sold about 12.5k, or 26%.",
        "In 2027-04 kites fell by 10%. They made 9,000 JPY.",
        "As of 20 May 2027 there are three rows for 2027.",
    ],
)
def test_a_true_reading_passes(reading):
    assert not faults(reading)


@pytest.mark.parametrize(
    "reading",
    [
        "Sales were 12,490 in March.",
        "Sales were 310 in March.",
        "Kite made 12,480.50.",
        "Kite made 9,000 USD.",
        "Together that is 21,790.50.",
        "Sales were -310.",
        "Sales were 310 million.",
        "Yes, sales were 777.",
        "Sales peaked in January 2027.",
        "Seven products sold.",
        "Sales were ９９９.",
    ],
)
def test_a_false_figure_is_caught(reading):
    assert faults(reading)


def test_each_saved_phrasing_finds_its_own_question():
    for saved in saved_questions():
        assert all(matching(text) is saved for text in (saved.text, *saved.also))


@pytest.mark.parametrize(
    "question",
    [
        "Show the sales trend of the last 16 months",
        "Which carrier is late least?",
        "Which carrier is not late most?",
        "Which carrier is late most in Germany?",
        "Sales trend 去年",
        "Show me",
    ],
)
def test_a_different_question_matches_none(question):
    assert matching(question) is None


def exported(*cells, delimiter=","):
    data = as_csv(Table(sql="", columns=("=header",), rows=tuple((cell,) for cell in cells)))
    lines = io.StringIO(data.decode("utf-8-sig"), newline="")
    return [cell for row in csv.reader(lines, delimiter=delimiter) for cell in row]


def test_numbers_stay_numbers_and_text_stays_text():
    cells = exported(-5, -0.25, "-5+A1", "T-shirt, café")
    assert cells == ["'=header", "-5", "-0.25", "'-5+A1", "T-shirt, café"]


@settings(max_examples=100)
@given(st.text('=+-@＝ \t\r\n;,"a', max_size=5), st.sampled_from(",;\t"))
def test_no_text_becomes_a_formula(text, delimiter):
    cells = exported(text, delimiter=delimiter)
    assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in cells)


def test_a_chart_never_merges_rows():
    table = Table(sql="", columns=("day", "n"), rows=(("2027-04-01", 1), ("2027-04-01", 2)))
    with pytest.raises(CannotPlot, match="repeats"):
        charts(table, Plot(table=1, kind="bar", labels="day", values=("n",)))


def test_a_bare_query_keeps_its_closing_quote_under_the_text_protocol():
    sql = "SELECT day FROM orders WHERE currency = 'USD'"
    [call] = text_protocol.read(chat(f"Action: query_db\nAction Input: {sql}").body)
    assert list(call.action.arguments.values()) == [sql]
