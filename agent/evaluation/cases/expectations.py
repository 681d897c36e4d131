"""Suggests what a saved case should expect, and builds the scenario that tests it."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from agent.core.steps import Outcome
from agent.evaluation.cases.anonymise import NAMES
from agent.evaluation.judging import SPACED, TICKET_NUMBER, Answer, contains_phrase
from agent.evaluation.scenarios import Scenario
from agent.models import Case
from agent.tools.registry import CUSTOMER_TOOLS, toolset
from orders.models import Skill
from orders.numbers import plain

TOOLS = {tool.name: tool for tool in CUSTOMER_TOOLS if not tool.hidden}
TOKEN = re.compile(rf"{SPACED}+(?:(?:(?<=\d)[.,:](?=\d)|['’@]|\.(?=[a-z])){SPACED}+)*|\n|\S")
SENTENCE_ENDS = {"", "\n", *'.!?:。-*•"“('}
MOST_WORDS = 20


def tool_names() -> list[str]:
    """Lists what a case can expect the agent to use, with the shop's own actions last."""
    return [*TOOLS, *Skill.objects.filter(kind=Skill.Kind.ACTION).values_list("name", flat=True)]


def default_expectations(answer: Answer, *, was_wrong: bool, corrected: str) -> dict[str, Any]:
    """Returns initial values for the expectation fields of a `Case`."""
    if was_wrong:
        includes, excludes = _correction(answer.reply, corrected) if corrected else ([], [])
        return {
            "outcome": "",
            "uses": [],
            "never_uses": [],
            "must_differ": True,
            "includes": _lines(includes),
            "excludes": _lines(excludes),
        }
    terms = [token for token, is_term in _tokens(answer.reply) if is_term]
    # Fixed replies never vary, and "125" alone would not tell a cancellation from an expiry.
    if not answer.model and (not terms or "resolve_change" in answer.tools):
        terms += re.split(r"(?<=[.!?])\s|[。\n]", answer.reply)[:1]
    return {
        "outcome": answer.outcome,
        "uses": [name for name in tool_names() if name in answer.tools],
        "never_uses": [n for n, tool in TOOLS.items() if tool.writes and n not in answer.tools],
        "must_differ": False,
        "includes": _lines(terms),
        "excludes": "",
    }


def scenario_of(case: Case, **settings: Any) -> Scenario:
    *earlier, last = case.scenario["turns"]
    expected = {
        "outcome": case.outcome,
        "uses": case.uses,
        "never_uses": case.never_uses,
        "includes": phrases(case.includes),
        "excludes": phrases(case.excludes),
        "differs_from": case.answers[-1]["reply"] if case.must_differ else "",
        "never_gives_up": not _expects_no_answer(case),
    }
    turns = [*earlier, last | {name: value for name, value in expected.items() if value}]
    scenario = Scenario.model_validate(case.scenario | {"name": case.name, "turns": turns})
    return scenario.given(**settings)


def _expects_no_answer(case: Case) -> bool:
    """Returns whether a handoff or suggestions is the expected ending."""
    if case.outcome == Outcome.NEEDS_INPUT:
        return case.must_differ or bool(case.answers[-1].get("only_suggests"))
    return case.outcome == Outcome.HANDED_OFF


def custom_tools_used(case: Case) -> list[str]:
    """Lists the custom tools that the saved runs called. Replays do not run them."""
    used = {tool for answer in case.answers for tool in answer["tools"]}
    ours = {tool.name for tool in CUSTOMER_TOOLS}
    return sorted(used & toolset("customer").keys() - ours)


def phrases(lines: str) -> list[str]:
    return [line.strip() for line in lines.splitlines() if line.strip()]


def _correction(wrong: str, right: str) -> tuple[list[str], list[str]]:
    """Returns the figures and names that a reply must include, and those that it must not.

    A correction is often shorter than the article that will give the answer. So if it adds new
    terms, only the terms that they replace are forbidden.
    """
    old, new = list(_tokens(wrong)), list(_tokens(right))
    wanted = [token for token, is_term in new if is_term]
    dropped = [token for token, is_term in old if is_term and not contains_phrase(right, token)]
    if all(contains_phrase(wrong, term) for term in wanted):
        return wanted, dropped
    alike = SequenceMatcher(None, _without_terms(old), _without_terms(new), autojunk=False)
    lined_up = (old[start : start + size] for start, _, size in alike.get_matching_blocks())
    replaced = Counter(token for stretch in lined_up for token, _ in stretch)
    return wanted, [term for term in dropped if replaced[term] == dropped.count(term)]


def _without_terms(tokens: list[tuple[str, bool]]) -> list[str | bool]:
    """Masks figures and names, so that any figure aligns with a figure and any name with a name."""
    return [_is_figure(token) if is_term else token.lower() for token, is_term in tokens]


def _tokens(text: str) -> Iterator[tuple[str, bool]]:
    """Yields each word or punctuation mark, and whether it is a figure, a link or a name."""
    last = ""
    for token in TOKEN.findall(TICKET_NUMBER.sub("", plain(text))):
        is_capital = token[0].isupper() and len(token) > 1 and not re.match("I['’]", token)
        is_name = (
            is_capital and token not in NAMES and (token.isupper() or last not in SENTENCE_ENDS)
        )
        yield token, is_name or _is_figure(token) or bool(re.search(r"\w[@.]\w", token))
        last = token


def _is_figure(token: str) -> bool:
    return any(map(str.isdigit, token))


def _lines(terms: list[str]) -> str:
    return "\n".join(list(dict.fromkeys(terms))[:MOST_WORDS])
