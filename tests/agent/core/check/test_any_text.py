import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent.core.check.reply import LONGEST_REPLY

PIECES = [
    *"0123456789 .,-/:$%#()[]@\n十点万月日天元",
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
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_no_text_raises(check, order, parcel, text):
    assert all(fault.endswith(".") for fault in check(text, order, parcel, said=text))


@pytest.mark.parametrize(
    "piece", ["1", "1 ", "a.", "a-", "已", "已将将将将", "十", "one ", "123 ", "lost ", "]("]
)
def test_repetition_takes_bounded_time(check, order, piece):
    started = time.process_time()
    check(piece * (2000 // len(piece)), order)
    assert time.process_time() - started < 2


def test_an_endless_reply_is_refused(check):
    assert check("a" * (LONGEST_REPLY + 1))
