import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent.core.check import LONGEST_REPLY
from agent.core.check.figures import read_figures

PIECES = [
    *"0123456789 .,-/:$%#()[]@'\n½٣万月日元",
    "Dec",
    "order ",
    "123",
    " days",
    "not ",
    "tháng",
]


@settings(
    max_examples=100,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.booleans())
def test_no_text_raises(check, order, parcel, text, checked):
    faults = check(text, order, parcel, said=text, claims_checked=checked)
    assert all(fault.endswith(".") for fault in faults)


def test_each_of_many_figures_is_read():
    assert len(read_figures("$1 " * 2000, "en")) == 2000


@pytest.mark.parametrize("language", ["", "xx", "not a language", "zh-hant", "pt-br"])
def test_any_language_code_will_do(check, order, language):
    assert check("$59.90", order, language=language) == []
    assert check("$59.80", order, language=language)


def test_an_endless_reply_is_refused(check):
    assert check("a" * (LONGEST_REPLY + 1))
