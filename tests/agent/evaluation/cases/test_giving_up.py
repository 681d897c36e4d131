import pytest

from agent.evaluation.cases.expectations import scenario_of
from agent.evaluation.play import play
from tests.support.shop import ask

GIVING_UP = [
    ("I want to talk to a person", "handed_off", "it handed off"),
    ("the blue one wobbles a bit on my shelf", "needs_input", "it offered suggestions"),
]


@pytest.mark.parametrize(("text", "outcome", "miss"), GIVING_UP)
def test_giving_up_mends_a_wrong_answer_only_if_staff_say_so(save, text, outcome, miss):
    case = save(ask(text, ""), corrected="")
    case.answers[-1]["reply"] = "A wrong answer."
    [failure] = play(scenario_of(case)).failures
    assert miss in failure
    case.outcome = outcome
    assert play(scenario_of(case)).failures == []


@pytest.mark.parametrize("text", [text for text, *_ in GIVING_UP])
def test_a_good_answer_that_gave_up_still_passes(save, text):
    assert play(scenario_of(save(ask(text, "")))).failures == []


def test_suggestions_do_not_pass_for_a_good_question(save):
    case = save(ask(GIVING_UP[1][0], ""))
    case.answers[-1]["only_suggests"] = False
    assert "it offered suggestions" in play(scenario_of(case)).failures[0]
