"""Writes a step's state update for the trace: what is now known, and what is still unknown."""

from collections.abc import Iterator
from dataclasses import replace

from agent.core.facts import (
    ChangeFact,
    OrderFact,
    OrderList,
    ParcelFact,
    ProductList,
    Table,
    TicketFact,
)
from agent.core.formats import words
from agent.core.problems import Problem, describe, problems
from agent.core.state import State
from agent.core.steps import DecidedBy, Kind, Observation
from orders.statuses import ChangeStatus, Trouble


def state_update(state: State) -> str:
    return " ".join([_what_is_known(state), *_skills(state)])


def _skills(state: State) -> Iterator[str]:
    """Names the versions of the shop's procedures and actions, at the step where each comes in."""
    *earlier, step = state.steps
    by_model = [each for each in state.steps if each.decision.by is DecidedBy.MODEL]
    if by_model == [step] and state.goal.procedures:
        yield f"Procedures given: {'; '.join(map(str, state.goal.procedures))}."
    before = replace(state, steps=tuple(earlier)).procedure if earlier else None
    if state.procedure and state.procedure != before:
        yield f"Following: {state.procedure}."
    if step.action and (action := state.goal.skill(step.action.tool)):
        yield f"Action: {action}."


def _what_is_known(state: State) -> str:
    step = state.steps[-1]
    if step.observation is None:
        return "Done: the reply is written."
    match step.observation.kind:
        case Kind.FOUND:
            return _after_result(step.observation, list(problems(state)))
        case Kind.EMPTY:
            return f"Known: {step.observation.summary}"
        case Kind.ERROR:
            return "Nothing new is known: no answer is not the same as nothing found."
        case Kind.DENIED:
            return "Nothing changed: this was refused."


def _after_result(observation: Observation, known: list[Problem]) -> str:
    match observation.fact:
        case OrderFact() as order:
            found = next((p for p in known if p.order == order.number and not p.parcel), None)
            if found:
                return _about_problem(found)
            unknown = order.tracking_numbers and not order.status.closed
            where = " Unknown: where its parcels are." if unknown else ""
            return f"Known: order {order.number} is {order.status}.{where}"
        case ParcelFact() as parcel:
            if found := next((p for p in known if p.parcel == parcel), None):
                return _about_problem(found)
            if parcel.carrier_silent:
                return "Known: the stored scans. Unknown: any since, as the carrier did not answer."
            return f"Known: the parcel's status is '{words(parcel.status)}', and nothing is wrong."
        case OrderList(orders=orders):
            return f"Known: the customer's orders are {', '.join(o.number for o in orders)}."
        case ProductList(products=products):
            return f"Known: the catalogue has {', '.join(each.name for each in products)}."
        case Table(columns=columns):
            return f"Known: a table of {', '.join(columns)}."
        case ChangeFact(status=ChangeStatus.PROPOSED, title=title):
            unchanged = "Nothing has been sent." if title else "The order is unchanged."
            return f"Done: the proposal is stored. {unchanged}"
        case TicketFact(handoff=True) as ticket:
            return f"Done: a person has been asked to take over, under ticket {ticket.number}."
        case TicketFact() as ticket:
            return f"Done: staff have ticket {ticket.number}."
    return f"Known: {observation.summary}"


def _about_problem(problem: Problem) -> str:
    if problem.trouble is Trouble.NOT_RECEIVED:
        return "Known: recorded as delivered. Unverified: the customer says that it has not come."
    return f"Known: {describe(problem)}. Unknown: why."
