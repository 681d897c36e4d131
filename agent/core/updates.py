"""The state update of a step: what is known now that was not before, and what still is not."""

from datetime import date

from agent.core.facts import ChangeFact, OrderFact, OrderList, ParcelFact, Table, TicketFact
from agent.core.problems import Problem, problems
from agent.core.state import State
from agent.core.steps import Kind, Observation
from orders.statuses import ChangeStatus, Trouble


def state_update(state: State) -> str:
    step = state.steps[-1]
    if step.observation is None:
        return "Done: the reply is written."
    match step.observation.kind:
        case Kind.FOUND:
            return _learnt(step.observation, list(problems(state)))
        case Kind.EMPTY:
            return f"Known: {step.observation.summary}"
        case Kind.ERROR:
            return "Nothing new is known: no answer is not the same as nothing found."
        case Kind.DENIED:
            return "Nothing changed: this was refused."


def _learnt(observation: Observation, known: list[Problem]) -> str:
    match observation.fact:
        case OrderFact() as order:
            found = next((p for p in known if p.order == order.number and not p.parcel), None)
            if found:
                return _wrong(found)
            unknown = order.tracking_numbers and not order.status.closed
            where = " Unknown: where its parcels are." if unknown else ""
            return f"Known: order {order.number} is {order.status}.{where}"
        case ParcelFact() as parcel:
            if found := next((p for p in known if p.parcel == parcel), None):
                return _wrong(found)
            if parcel.carrier_silent:
                return "Known: the stored scans. Unknown: any since, as the carrier did not answer."
            return f"Known: the parcel's status is '{words(parcel.status)}', and nothing is wrong."
        case OrderList(orders=orders):
            return f"Known: the customer's orders are {', '.join(o.number for o in orders)}."
        case Table(columns=columns):
            return f"Known: a table of {', '.join(columns)}."
        case ChangeFact(status=ChangeStatus.PROPOSED):
            return "Done: the proposal is stored. The order is unchanged."
        case TicketFact(handoff=True) as ticket:
            return f"Done: a person has been asked to take over, under ticket {ticket.number}."
        case TicketFact() as ticket:
            return f"Done: staff have ticket {ticket.number}."
    return f"Known: {observation.summary}"


def _wrong(problem: Problem) -> str:
    if problem.trouble is Trouble.NOT_RECEIVED:
        return "Known: recorded as delivered. Unverified: the customer says that it has not come."
    return f"Known: {describe(problem)}. Unknown: why."


def describe(problem: Problem) -> str:
    match problem:
        case Problem(trouble=Trouble.STALLED, parcel=ParcelFact(carrier_silent=True) as parcel):
            return f"no known scan for {days(parcel.days_without_scan)}, and no carrier's answer"
        case Problem(trouble=Trouble.STALLED, parcel=ParcelFact(days_without_scan=count)):
            return f"no scan for {days(count)}"
        case Problem(trouble=Trouble.LATE, parcel=ParcelFact(days_late=count)):
            return f"late by {days(count)}"
        case Problem(trouble=Trouble.UNSHIPPED):
            return "overdue for shipping"
        case Problem(trouble=Trouble.NOT_RECEIVED):
            return "recorded as delivered, but the customer says that it has not come"
        case Problem(trouble=Trouble.RETURN_REFUSED):
            return "a return is wanted that the standard rules refuse: check for an exception"
        case Problem(trouble=Trouble.REFUND_MISSING):
            return "cancelled or returned, with no refund on record"
    return words(problem.trouble)


def day(value: date) -> str:
    return f"{value.day} {value:%B %Y}"


def days(count: int) -> str:
    return "1 day" if count == 1 else f"{count} days"


def words(status: str) -> str:
    return status.replace("_", " ")
