"""Holds each figure of a reply against the facts of the order that it is said of."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import TypeVar

from agent.core.check.evidence import Evidence
from agent.core.check.phrases import cues
from agent.core.check.phrases.cues import Role
from agent.core.check.phrases.units import COUNTED
from agent.core.check.reading import Reading
from agent.core.check.record import Record
from agent.core.check.roles import role_of
from agent.core.check.values import Clock, Code, Day, Figure, Link, Money, Name, Quantity, Value

T = TypeVar("T")

NOUNS = {
    Link: "link or contact",
    Money: "amount",
    Day: "date",
    Clock: "time",
    Code: "code",
    Quantity: "figure",
}


def false_figures(reading: Reading, evidence: Evidence) -> Iterator[str]:
    for figure in reading.figures:
        said = Said(figure, reading, evidence)
        if not (said.is_casual or said.is_observed or said.is_published or said.is_repeated):
            yield said.fault


@dataclass
class Said:
    """A figure in its place in the reply."""

    figure: Figure
    reading: Reading
    evidence: Evidence

    @cached_property
    def subject(self) -> list[Record]:
        return self.reading.subject(self.figure.start)

    @cached_property
    def role(self) -> Role | None:
        return role_of(self.figure, self.reading)

    def _in_role(self, fields: Iterable[tuple[Role | None, T]]) -> list[T]:
        return [value for role, value in fields if self.role in (None, role)]

    @property
    def is_casual(self) -> bool:
        return self.figure.casual and self.role is None

    @property
    def is_observed(self) -> bool:
        if self._is_mislabelled:
            return False
        match value := self.figure.value:
            case Name():
                return self._is_in_its_place(value)
            case Day() if value.fits(self.evidence.today) and self._follows(cues.AS_OF):
                return True
            case Day():
                dates = self._in_role(field for each in self.subject for field in each.dates())
                dates += self._in_role((None, each.date()) for each in self.evidence.openings)
                return any(value.fits(when) and self._is_meant(value, when) for when in dates)
            case Link():
                pages = (p.tracking_url for each in self.subject for p in each.parcels.values())
                return any(value in self.evidence.values_in(page) for page in pages)
            case Clock():
                return any(value == Clock(at.hour, at.minute) for at in self.evidence.openings)
            case Money():
                return self._is_an_amount(value)
            case Quantity(count, "day"):
                fields = (f for each in self.subject for f in each.day_counts(self.evidence.today))
                return count in self._in_role(fields) or self._is_the_return_window(count)
            case Quantity(count, "order"):
                return count in self.evidence.order_counts
            case Quantity(count, unit) if unit in COUNTED:
                return any(count in each.counts(unit) for each in self.subject)
            case Quantity(number, ""):
                return self._explains(number)
            case Quantity() | Code():
                return self._is_part_of_a_name()
        return False

    def _follows(self, cue: re.Pattern[str]) -> bool:
        return bool(cue.search(self.reading.text[: self.figure.start][-24:]))

    @property
    def _is_mislabelled(self) -> bool:
        """As an order's number given as a ticket's."""
        kind = self.figure.value.kind if isinstance(self.figure.value, Name) else None
        if kind == "place":  # the carrier, in "nomor resi USPS"
            return False
        if kind is None and not isinstance(self.figure.value, Quantity):
            return False
        return any(self._follows(label) for named, label in cues.LABELS.items() if named != kind)

    def _is_in_its_place(self, name: Name) -> bool:
        if name not in self.evidence.owners:
            return False
        start, owners = self.figure.start, self.evidence.owners[name]
        mention = self.reading.mention(start, by=("order",))
        if name.kind == "order" or not owners or not mention:
            return True
        if name.kind in ("ticket", "item") and not self.reading.names_an_order(start):
            return True
        return any(record in owners for record in mention.records)

    def _is_meant(self, day: Day, when: date) -> bool:
        """A weekday is of the date beside it or, alone, within a week of today."""
        if day.weekday is None:
            return True
        beside = [
            each.value
            for each in self.reading.figures
            if isinstance(each.value, Day) and each.value.weekday is None
            if each.start - self.figure.end < 8 and self.figure.start - each.end < 4
        ]
        near = abs((when - self.evidence.today).days) <= 7
        return any(each.fits(when) for each in beside) if beside else near

    def _is_an_amount(self, money: Money) -> bool:
        amounts = self._in_role(field for each in self.subject for field in each.amounts())
        return any(map(money.agrees_with, [*amounts, *self.evidence.sums]))

    def _is_the_return_window(self, days: Decimal) -> bool:
        refusals = (refusal for each in self.subject for refusal in each.refusals)
        return self.role in (Role.AGO, Role.ARRIVAL) and any(
            r.window_days == days for r in refusals
        )

    def _explains(self, number: Decimal) -> bool:
        """A bare number is an amount without its sign, a quantity, or "parcel 1 of 2"."""
        if self._follows(cues.ORDER_LABEL):
            return False
        start, end = self.figure.start, self.figure.end
        if self._follows(cues.ENDING_IN):
            names = (name.text for each in self.subject for name in each.names())
            return any(name.endswith(self.reading.text[start:end]) for name in names)
        most = max((each.parcel_count for each in self.subject), default=0)
        placed = self._follows(cues.PLACE_LABEL) or cues.OUT_OF.match(self.reading.words, end)
        if (placed or self._follows(cues.OF)) and 0 < number <= most:
            return True
        sentence = self.reading.text[self.reading.sentences.around(start)]
        items = [item for each in self.subject for item in each.items if item.quantity == number]
        if any(word in sentence for item in items for word in item.name.lower().split()):
            return True
        return self._is_an_amount(Money(number)) or self._is_part_of_a_name()

    def _is_part_of_a_name(self) -> bool:
        """As the 65W of "your 65W charger". Amounts and links in a name are neither."""
        names = (n for each in self.subject for n in each.names() if n.kind in ("item", "place"))
        value = self.figure.value
        discount = isinstance(value, Quantity) and value.unit == "percent"
        named = any(value in self.evidence.values_in(name.text) for name in names)
        return named and not (self.role or discount)

    @property
    def is_published(self) -> bool:
        """An article gives the shop's terms, never an order's own date, total or delay."""
        own = self.role and self.reading.is_about_this_order(self.figure.start)
        if own or isinstance(self.figure.value, Name) or self._follows(cues.ORDER_LABEL):
            return False
        return any(_same(self.figure.value, each) for each in self.evidence.published)

    @property
    def is_repeated(self) -> bool:
        """The customer's own value, given back as theirs, as not found, or in a question."""
        value, start = self.figure.value, self.figure.start
        if isinstance(value, Name):
            theirs = value not in self.evidence.owners
        else:
            theirs = any(_same(value, each) for each in self.evidence.claimed)
        if not theirs:
            return False
        if self.reading.is_asked(start) or self._follows(cues.RATHER_THAN):
            return True
        if isinstance(value, Name | Code) or self._follows(cues.ORDER_LABEL):
            scope, wordings = self.reading.sentence(start), [cues.LOOKING_UP]
        else:
            scope, wordings = self.reading.clause(start), []
        return any(cue.search(scope) for cue in (cues.THEIR_WORDS, cues.NOT_FOUND, *wordings))

    @property
    def fault(self) -> str:
        value = self.figure.value
        noun = value.kind if isinstance(value, Name) else NOUNS[type(value)]
        quoted = f'The {noun} "{self.reading.shown[self.figure.start : self.figure.end][:80]}"'
        mention = self.reading.mention(self.figure.start, by=("order",) * isinstance(value, Name))
        unowned = isinstance(value, Link) or noun == "order" or self._follows(cues.ORDER_LABEL)
        of_order = "" if unowned or not mention else f" of order {mention.records[0].number}"
        if self.role:
            return f"{quoted} was not observed as {self.role.value}{of_order}."
        return f"{quoted} is in no observation{of_order}."


def _same(said: Value, source: Value) -> bool:
    match said, source:
        case Money(), Money():
            return said.agrees_with(source)
        case Day(), Day():
            return said.agrees_with(source)
        case Quantity(number, ""), Quantity(value) | Money(value):
            return number == value
    return said == source
