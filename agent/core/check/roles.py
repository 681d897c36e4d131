"""Which field a figure is given as: the total or a refund, the last scan or the delivery."""

import re
from collections.abc import Mapping

from agent.core.check.phrases import cues
from agent.core.check.phrases.cues import Role
from agent.core.check.prose import key
from agent.core.check.reading import Reading
from agent.core.check.values import Day, Figure, Money, Quantity


def role_of(figure: Figure, reading: Reading) -> Role | None:
    clause = reading.clause(figure.start)
    match figure.value:
        case Day():
            role = _nearest(cues.DATE_ROLES, figure, reading)
            return Role.SCAN if role is Role.ARRIVAL and _is_at_a_stop(figure, reading) else role
        case Money() | Quantity(unit="") if not cues.NOT_FOUND.search(clause):
            return _nearest(cues.AMOUNT_ROLES, figure, reading)
        case Quantity(unit="day") if not cues.AMOUNT_ROLES[Role.REFUND].search(clause):
            return _nearest(cues.PERIOD_ROLES, figure, reading)
    return None


def _nearest(
    roles: Mapping[Role, re.Pattern[str]], figure: Figure, reading: Reading
) -> Role | None:
    """The role named last before the figure in its clause, or else first after it."""
    clause = reading.clauses.around(figure.start)
    alike = (each for each in reading.figures if type(each.value) is type(figure.value))
    start = max([clause.start, *(each.end for each in alike if each.end < figure.start - 2)])
    found = [
        (word, role)
        for role, cue in roles.items()
        for word in cue.finditer(reading.words, start, clause.stop)
    ]
    if any(role is Role.AGO and 0 <= word.start() - figure.end < 2 for word, role in found):
        return Role.AGO
    earlier = [(word, role) for word, role in found if word.start() < figure.start]
    if not earlier:
        return min(found, key=lambda each: each[0].start())[1] if found else None
    role = max(earlier, key=lambda each: each[0].end())[1]
    expected = any(each is Role.EXPECTED for _, each in earlier)
    return Role.EXPECTED if expected and role in (Role.ARRIVAL, Role.DELIVERED) else role


def _is_at_a_stop(figure: Figure, reading: Reading) -> bool:
    """To arrive at a place where it was scanned is not to be delivered."""
    clause = reading.text[reading.clauses.around(figure.start)]
    parcels = (each for record in reading.subject(figure.start) for each in record.parcels.values())
    stops = (key(scan.location).partition(",")[0] for parcel in parcels for scan in parcel.scans)
    return any(stop and stop in clause for stop in stops) and not cues.FUTURE.search(clause)
