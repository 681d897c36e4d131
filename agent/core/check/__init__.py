"""The reply check: compares a model's prose with the records. See docs/reply-check.md."""

from datetime import date

from agent.core.check.claims import ClaimScreen
from agent.core.check.figures import read_figures, visible
from agent.core.check.known import known_figures
from agent.core.state import State

LONGEST_REPLY = 8000


def check_reply(text: str, state: State, today: date, *, claims_checked: bool = False) -> list[str]:
    """Returns one sentence for each fault of the reply, or none if it may be sent.

    `claims_checked` says that a model judges the reply's claims too, so code can allow more.
    """
    if len(text) > LONGEST_REPLY:
        return [f"The reply is longer than {LONGEST_REPLY} characters."]
    text = visible(text)[0]
    known, customers = known_figures(state, today, claims_checked)
    figures = read_figures(text, state.goal.language, known.identifiers)
    known.allow_sums_of_prices(figures)
    screen = ClaimScreen(text, figures, state)
    faults = []
    for figure in figures:
        if known.has(figure):
            continue
        name = f'The {figure.kind} "{text[figure.start : figure.end]}"'
        if not customers.has(figure):
            faults.append(f"{name} is not in the records.")
        elif not screen.is_repeating(figure):
            faults.append(f"{name} is only the customer's word. Say so, or leave it out.")
    return list(dict.fromkeys([*faults, *screen.faults(only_bare=claims_checked)]))
