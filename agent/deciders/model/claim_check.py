"""Asks the model, in a second short call, whether the records support a reply's claims."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from datetime import date, datetime
from enum import Enum

from agent.core.facts import (
    ChangeFact,
    Fact,
    OpenedSkills,
    OrderFact,
    OrderList,
    ParcelFact,
    Passages,
    ProductList,
    TicketFact,
)
from agent.core.state import State
from agent.core.steps import Verdict
from agent.deciders.model.client import Deadline, Model, ModelError
from agent.deciders.model.output import UnusableOutput, tokens_used
from agent.deciders.model.prompt import prompt_file
from agent.deciders.model.question import post_question, read_answer
from orders.statuses import ChangeStatus, Trouble

log = logging.getLogger(__name__)

LONGEST_REASON = 300
UNCHECKED = "The model that checks a reply's claims gave no answer, so the reply was not sent."
HIDDEN_FIELDS = ("type", "key", "article", "customer_id", "is_live", "is_sure", "is_new")
NEED_NO_SUMMARY = (OrderFact, OrderList, ParcelFact, Passages)  # their summaries only repeat them
SPEAKERS = {"customer": "Customer (a claim, not a fact)", "agent": "Assistant", "staff": "Staff"}
CARRIER_SILENT = "The carrier did not answer, so it is NOT known whether this parcel has stalled:"
PROCEDURES = (
    "The shop's procedures. Their rules, figures and offers may be stated, but they are no "
    "record that any step was taken:"
)
STANDING = {
    ChangeStatus.PROPOSED: "NOT made: only proposed, and the customer has yet to confirm it",
    ChangeStatus.REQUESTED: "NOT made yet: the customer confirmed it, and staff have to approve it",
    ChangeStatus.SENDING: "NOT made yet: approved, and on its way to the store",
    ChangeStatus.TO_MAKE: "NOT made yet: approved, and staff have to make it",
    ChangeStatus.DONE: "made or accepted. Only its progress shows whether a refund was paid",
    ChangeStatus.DECLINED: "NOT made: staff declined it",
    ChangeStatus.STOPPED: "NOT made: the order changed first, so it is no longer allowed",
    ChangeStatus.WITHDRAWN: "NOT made: withdrawn",
    ChangeStatus.EXPIRED: "NOT made: the proposal expired",
}


def check_claims(
    model: Model, deadline: Deadline, text: str, state: State, today: date, rules: str = ""
) -> Verdict:
    """Returns the model's verdict. If the call fails, that is a fault, so the reply is not sent."""
    known = records(state, today)
    if rules:
        known += f"\n\nThe shop's instructions, whose rules may be stated: {_format(rules)}"
    if procedures := [each.text for each in state.goal.procedures]:
        known += f"\n\n{PROCEDURES} {_format(tuple(procedures))}"
    question = f"{known}\n\nThe reply to check:\n{_format(text)}\n\nOK or FALSE?"
    usage = None
    try:
        body = post_question(model, deadline, prompt_file("claim_check.md"), question)
        usage = body.get("usage")
        faults, is_complete = _faults(read_answer(model.protocol, body)), True
    except (ModelError, UnusableOutput) as error:
        log.error("The claim check failed: %s", error)
        faults, is_complete = [UNCHECKED], False
    return Verdict(faults, is_complete, *tokens_used(usage))


def _faults(answer: str) -> list[str]:
    if found := re.search(r"(?:\A\W*(?i:false)|\bFALSE)\b[\s*:.-]*(.*)", answer):
        why = found[1][:LONGEST_REASON].strip(" *`.") or "no reason was given"
        return [f"The records do not support the reply: {why}."]
    lines = answer.strip().splitlines() or [""]
    if any(re.fullmatch(r"\W*OK\W*", line, re.IGNORECASE) for line in (lines[0], lines[-1])):
        return []
    raise UnusableOutput('The answer was neither "OK" nor "FALSE".')


def records(state: State, today: date) -> str:
    """Describes the conversation and its records. Text is quoted so it cannot pass for a record."""
    goal = state.goal
    said = [(line.author, line.text) for line in goal.earlier]
    said += [("customer", goal.text)] if goal.text else []
    # A record that was read twice is shown once, with its latest age.
    ages: dict[str, str] = {}
    for age, record in _observations(state):
        ages.pop(record, None)
        ages[record] = age
    lines = [f"Today is {_format(today)}.", "", "The conversation:"]
    lines += [f"- {SPEAKERS.get(author, author)}: {_format(text)}" for author, text in said]
    lines += ["", "The records, oldest first:"]
    lines += [f"- ({age}) {record}" for record, age in ages.items()]
    if goal.awaits_person:
        lines.append("- A person was asked to take over earlier, and has not come yet.")
    lines.append("- No other look-up, change, ticket or handoff is on record.")
    return "\n".join(lines)


def _observations(state: State) -> Iterator[tuple[str, str]]:
    for each in state.goal.memory:
        yield _age(each.minutes_ago), _record(each.summary, each.fact)
    for effect in state.goal.inherited:
        yield _age(0), _record("", effect)
    for step in state.steps:
        # A rejected reply is no record, and nor is a procedure.
        if step.action and (seen := step.observation) and not isinstance(seen.fact, OpenedSkills):
            outcome = "" if seen.fact else f"{_format(step.action.tool)}, {seen.kind}: "
            if isinstance(seen.fact, TicketFact):
                outcome = f"The assistant wrote to staff: {_format(str(step.action))} "
            yield _age(0), outcome + _record(seen.summary, seen.fact)


def _age(minutes: int) -> str:
    if minutes < 120:
        return f"{minutes} min ago" if minutes else "now"
    return f"{minutes // 60} hours ago" if minutes < 48 * 60 else f"{minutes // 1440} days ago"


def _record(summary: str, fact: Fact | None) -> str:
    if isinstance(fact, ProductList):  # its summary holds all of it, quoted, in far fewer tokens
        return f"catalogue: {summary}"
    parts = [] if isinstance(fact, NEED_NO_SUMMARY) or not summary else [_format(summary)]
    if isinstance(fact, ParcelFact) and fact.carrier_silent:
        parts.append(CARRIER_SILENT)
        fact = replace(fact, trouble=None) if fact.trouble is Trouble.STALLED else fact
    if fact is not None:
        parts.append(f"{fact.type.replace('_', ' ')} {_format(fact)}")
    if isinstance(fact, TicketFact):
        parts.append("The ticket was opened." if fact.is_new else "The ticket was open already.")
        parts += ["A person was asked to take over the conversation."] if fact.handoff else []
    if isinstance(fact, Passages) and not fact.is_sure:
        parts.append("These came nearest, and may be about something else.")
    return " ".join(parts)


def _format(value: object) -> str:
    match value:
        case ChangeStatus():
            return STANDING[value]
        case Enum():
            return str(value.value).replace("_", " ")
        case str():
            return json.dumps(value, ensure_ascii=False)
        case datetime():
            return f"{_format(value.date())} at {value:%H:%M}"
        case date():
            return f"{value:%a} {value.day} {value:%b %Y}"
        case tuple():
            return f"[{', '.join(map(_format, value))}]"
        case Mapping():
            return f"({'; '.join(f'{_format(k)}: {_format(v)}' for k, v in value.items())})"
    if not is_dataclass(value):
        return str(value)
    parts = []
    for name in (each.name for each in fields(value) if each.name not in HIDDEN_FIELDS):
        held = getattr(value, name)
        if name == "refunds" or not (
            held in (None, "", ()) or (isinstance(held, int) and not held)
        ):
            is_value = name == "amount" and isinstance(value, ChangeFact)
            label = "value of the goods" if is_value else name.replace("_", " ")
            is_kind = name in ("kind", "possible")  # our own words, so they are not quoted
            shown = _format(held).replace('"', "") if is_kind else _format(held)
            parts.append(f"{label}: {shown}")
    return f"({'; '.join(parts)})"
