"""What a figure in a text can stand for."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal


@dataclass(frozen=True)
class Link:
    """A web address, an email address or a phone number."""

    target: str


@dataclass(frozen=True)
class Money:
    value: Decimal
    currencies: frozenset[str] = frozenset()  # all that its sign may mean; empty if it has none

    @classmethod
    def of(cls, value: Decimal, currencies: str) -> "Money":
        return cls(value, frozenset(currencies.upper().split()))

    def agrees_with(self, other: "Money") -> bool:
        unstated = not self.currencies or not other.currencies
        return self.value == other.value and (unstated or bool(self.currencies & other.currencies))


@dataclass(frozen=True)
class Day:
    """As much of a date as was written."""

    day: int | None = None
    month: int | None = None
    year: int | None = None
    weekday: int | None = None
    either_way: bool = False  # 11/12, where day and month may be in either order

    @classmethod
    def of(cls, when: date) -> "Day":
        return cls(when.day, when.month, when.year)

    def fits(self, when: date) -> bool:
        if self.weekday is not None:
            return self.weekday == when.weekday()
        turned = self.either_way and (self.month, self.day) == (when.day, when.month)
        straight = self.day in (None, when.day) and self.month in (None, when.month)
        return (straight or turned) and self.year in (None, when.year)

    def agrees_with(self, other: "Day") -> bool:
        same = (self.day, self.month, self.weekday) == (other.day, other.month, other.weekday)
        return same and self.year in (None, other.year)


@dataclass(frozen=True)
class Clock:
    hour: int
    minute: int


@dataclass(frozen=True)
class Quantity:
    value: Decimal
    unit: str  # day, hour, minute, month, percent, parcel, order, item, or none for a bare number


@dataclass(frozen=True)
class Code:
    """Letters and digits together."""

    text: str


@dataclass(frozen=True)
class Name:
    """Something that the records or the customer call by exactly this name."""

    kind: str  # order, parcel, ticket, item or place
    text: str


Value = Link | Money | Day | Clock | Quantity | Code | Name


@dataclass(frozen=True)
class Figure:
    value: Value
    start: int
    end: int
    casual: bool = False  # "today" and "one day" are often no statement of fact at all
