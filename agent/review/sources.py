"""Finds the step that each figure, name, card and receipt in a reply came from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from agent.core.check import LONGEST_REPLY
from agent.core.check.figures import read_figures, visible
from agent.core.check.known import KnownFigures, walk
from agent.core.facts import OrderFact, Passages
from agent.core.goal import Goal
from agent.core.state import State
from agent.replies.cards import cards
from agent.replies.receipts import receipts
from agent.review.trace import TraceStep

NAME_FIELDS = ("name", "address", "location", "carrier")

Span = tuple[int, int]


@dataclass(frozen=True)
class Piece:
    """A part of the reply, with the step that it came from, if any."""

    text: str
    source: TraceStep | None = None


class Source:
    """Holds the figures, names and orders that one step observed."""

    def __init__(self, step: TraceStep, state: State, today: date) -> None:
        self.step = step
        fact = step.fact
        # An article's receipt comes from the reply that draws on it.
        source = state.reply and state.reply.source
        is_quoted = isinstance(fact, Passages) and source in fact.passages
        steps = (step.step, state.steps[-1]) if is_quoted else (step.step,)
        self.state = replace(state, goal=Goal("", language=state.goal.language), steps=steps)
        self.known = KnownFigures(state.goal.language, today)
        self.known.add(fact or step.row.fact)  # a type that this release lacks is stored as JSON
        parts = list(walk(fact))
        self.orders = {each.number for _, each in parts if isinstance(each, OrderFact)}
        self.orders |= {str(each) for field, each in parts if field == "order" and each}
        texts = (each for field, each in parts if field in NAME_FIELDS and isinstance(each, str))
        self.names = {name.strip() for text in texts for name in text.split(",")}


class Sources:
    def __init__(self, state: State, steps: list[TraceStep], today: date) -> None:
        self._language = state.goal.language
        self._sources = [Source(each, state, today) for each in steps if each.row.fact]

    def prose(self, text: str) -> list[Piece]:
        """Splits the text up, and links each figure or name to the step that observed it."""
        if len(text) > LONGEST_REPLY:
            return [Piece(text)]
        shown, places = visible(text)
        pieces, done, order = [], 0, ""
        found = self._candidates(shown)
        for span in sorted(found, key=lambda span: (span[0], -span[1])):
            written, start, end = shown[slice(*span)], places[span[0]], places[span[1] - 1] + 1
            if found[span] and start >= done:
                order = written if any(written in each.orders for each in found[span]) else order
                step = _likeliest(written, order, found[span]).step
                pieces += [Piece(text[done:start]), Piece(text[start:end], step)]
                done = end
        return [*pieces, Piece(text[done:])]

    def _candidates(self, shown: str) -> dict[Span, list[Source]]:
        identifiers = {each for source in self._sources for each in source.known.identifiers}
        found: dict[Span, list[Source]] = {}
        for figure in read_figures(shown, self._language, identifiers):
            span = figure.start, figure.end  # a date's day and year share one span
            found[span] = [s for s in found.get(span, self._sources) if s.known.has(figure)]
        for source in self._sources:
            for span in _places_of(source.names, shown):
                found.setdefault(span, []).append(source)
        return found

    def receipt(self, line: str) -> Piece:
        """Finds a receipt's step. Call this and `card` with the reply's language active."""
        steps = (each.step for each in self._sources if line in receipts(each.state))
        return Piece(line, next(steps, None))

    def card(self, title: str, status: str) -> Piece:
        steps = (
            each.step
            for each in reversed(self._sources)
            if any(card.title == title for card in cards(each.state))
        )
        return Piece(f"{title}: {status}" if status else title, next(steps, None))

    def built_on(self, wrong: TraceStep, later: TraceStep) -> bool:
        """Returns whether `later` may depend on `wrong`. It does unless their subjects differ."""
        first, second = self._subjects(wrong), self._subjects(later)
        return later.number > wrong.number and bool(first & second or not first or not second)

    def _subjects(self, step: TraceStep) -> set[object]:
        if step.step.action and step.step.action.tool in ("search_help", "search_products"):
            return {step.step.action.key}
        return {order for each in self._sources if each.step is step for order in each.orders}


def _places_of(names: set[str], text: str) -> Iterator[Span]:
    for name in (each for each in names if len(each) > 2):
        pattern = rf"(?<![A-Za-z\d]){re.escape(name)}(?![A-Za-z\d])"
        yield from (found.span() for found in re.finditer(pattern, text))


def _likeliest(written: str, order: str, sources: list[Source]) -> Source:
    """Prefers a step about the order that was last named, then one whose summary has the words."""
    return max(sources, key=lambda each: (order in each.orders, written in each.step.summary))
