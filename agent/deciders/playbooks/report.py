"""The step that several playbooks share: a problem with no ticket gets one."""

from agent.core.facts import ParcelFact
from agent.core.problems import problems, unreported
from agent.core.state import State
from agent.core.steps import Action
from agent.core.updates import describe
from agent.deciders.playbooks.needs import Act


def report_problem(state: State) -> Act | None:
    for problem in unreported(state):
        issue = f"Order {problem.order}: {describe(problem)}."
        if problem.parcel:
            issue += _evidence(problem.parcel)
        if problem.category == "change":
            wrote = "\n".join(dict.fromkeys(request.text for request in state.goal.requests))
            issue += f"\n\nThe customer wrote: {wrote[:1000]}"
        because = f"{describe(problem).capitalize()}, and no ticket yet: open one."
        about_money = problem.category == "change"
        return Act(Action.of("create_ticket", issue=issue), because, guarded=about_money)
    return None


def _evidence(parcel: ParcelFact) -> str:
    scan = parcel.last_scan
    seen = f"last scan {scan.on} {scan.location}".strip() if scan else "never scanned"
    return f" Parcel {f'{parcel.carrier} {parcel.tracking_number}'.strip()}, {seen}."


def what_to_tell(state: State) -> str:
    """The next step once there is a ticket. A small model leaves out what this does not name."""
    wrong = "; ".join(dict.fromkeys(map(describe, problems(state))))
    found = f"what the records show ({wrong})" if wrong else "what was found"
    return f"Tell the customer {found}, and the ticket's number."
