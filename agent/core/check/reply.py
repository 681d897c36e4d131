from datetime import date

from agent.core.check.claims import false_claims
from agent.core.check.evidence import Evidence
from agent.core.check.figures import false_figures
from agent.core.check.reading import Reading
from agent.core.state import State

LONGEST_REPLY = 8000


def check_reply(text: str, state: State, today: date) -> list[str]:
    """One sentence for each fault of the reply, or none if it may be sent."""
    if len(text) > LONGEST_REPLY:
        return [f"The reply is longer than {LONGEST_REPLY} characters."]
    evidence = Evidence(state, today)
    reading = Reading(text, evidence)
    faults = [*false_figures(reading, evidence), *false_claims(reading, evidence)]
    return list(dict.fromkeys(faults))
