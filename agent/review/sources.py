"""Which step observed each fact of a reply, as the reply check reads it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice

from agent.core.check.evidence import Evidence
from agent.core.check.figures import Said
from agent.core.check.reading import Reading
from agent.core.check.reply import LONGEST_REPLY
from agent.core.facts import (
    ChangeFact,
    NotAllowed,
    OrderFact,
    OrderList,
    ParcelFact,
    Passages,
    Sum,
    TicketFact,
    Values,
)
from agent.core.goal import Goal, Intent, Request
from agent.core.state import State
from agent.core.steps import Kind, Observation, Step
from agent.replies.cards import cards
from agent.replies.receipts import receipts
from agent.review.trace import TraceStep

KNOWN_TO_THE_CHECK = (
    OrderFact | OrderList | ParcelFact | TicketFact | ChangeFact | NotAllowed | Passages | Sum
) | Values
MOST_VALUES = 200  # of any other fact

Span = tuple[int, int]


@dataclass(frozen=True)
class Piece:
    text: str
    source: TraceStep | None = None


class Sources:
    def __init__(self, state: State, steps: list[TraceStep], today: date) -> None:
        # Every number stays a name, so that what is said of one order is not found under another.
        named = Request(Intent.OPEN, "", tuple(state.order_numbers), tuple(state.tracking_numbers))
        bare = replace(state, goal=Goal("", (named,), state.goal.language))
        self._alone = [
            (each, Evidence(replace(bare, steps=(_readable(each),)), today))
            for each in steps
            if each.row.fact
        ]

    def prose(self, text: str) -> list[Piece]:
        """The text in pieces, each figure with the step that bears it out."""
        shown = text
        bearing: dict[Span, list[TraceStep]] = defaultdict(list)
        for step, evidence in self._alone if len(text) <= LONGEST_REPLY else ():
            reading = Reading(text, evidence)
            shown = reading.shown
            for span in _borne_out(reading, evidence):
                bearing[span].append(step)
        found = {span: _likeliest(shown[slice(*span)], steps) for span, steps in bearing.items()}
        moved = {_same_place(span, shown, text): step for span, step in found.items()}
        placed = {span: step for span, step in moved.items() if span}
        return list(_cut(shown, found) if None in moved else _cut(text, placed))

    def receipt(self, line: str) -> Piece:
        """In the reply's language, like `card`."""
        steps = (step for step, evidence in self._alone if line in receipts(evidence.state))
        return Piece(line, next(steps, None))

    def card(self, title: str, status: str) -> Piece:
        steps = (
            step
            for step, evidence in reversed(self._alone)
            if any(card.title == title for card in cards(evidence.state))
        )
        return Piece(f"{title}: {status}", next(steps, None))

    def built_on(self, wrong: TraceStep, later: TraceStep) -> bool:
        """A step is decided from all before it, unless the two are about different things."""
        first, second = self._subjects(wrong), self._subjects(later)
        return later.number > wrong.number and bool(first & second or not first or not second)

    def _subjects(self, step: TraceStep) -> set[object]:
        if step.step.action and step.step.action.tool == "search_help":
            return {step.step.action.key}
        return {name for each, seen in self._alone if each is step for name in seen.records}


def _readable(each: TraceStep) -> Step:
    """Any other kind of fact is read as the values that its page shows."""
    if each.step.observation and isinstance(each.step.observation.fact, KNOWN_TO_THE_CHECK):
        return each.step
    texts = (text for field in each.data for row in ([field.text], *field.rows) for text in row)
    values = {"_" * place: text for place, text in enumerate(islice(texts, MOST_VALUES))}
    return replace(each.step, observation=Observation(Kind.FOUND, "", Values(values=values)))


def _borne_out(reading: Reading, evidence: Evidence) -> Iterator[Span]:
    for figure in reading.figures:
        said = Said(figure, reading, evidence)
        if not said.is_casual and (said.is_observed or said.is_published):
            yield figure.start, figure.end


def _likeliest(figure: str, steps: list[TraceStep]) -> TraceStep:
    """The first to spell it out: the town of a scan is often that of the order's address too."""
    return next((each for each in steps if figure in each.summary), steps[0])


def _same_place(span: Span, shown: str, text: str) -> Span | None:
    """The check reads a text without its markup. None if it also respelt this figure."""
    figure = shown[slice(*span)]
    if text.count(figure) != shown.count(figure):
        return None
    after = text.split(figure, shown.count(figure, 0, span[1]))[-1]
    end = len(text) - len(after)
    return (end - len(figure), end) if text[:end].endswith(figure) else None


def _cut(text: str, sources: dict[Span, TraceStep]) -> Iterator[Piece]:
    done = 0
    for start, end in sorted(sources, key=lambda span: (span[0], -span[1])):
        if start >= done:
            yield Piece(text[done:start])
            yield Piece(text[start:end], sources[start, end])
            done = end
    yield Piece(text[done:])
