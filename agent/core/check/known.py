"""Collects the figures that a reply may state: those in the records, and simple sums of them."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import combinations, islice

from agent.core.check.figures import (
    CURRENCY_CODES,
    CURRENCY_SIGNS,
    Figure,
    Value,
    figures_of,
    ways_to_write,
)
from agent.core.facts import (
    ItemFact,
    OrderFact,
    OrderList,
    ProductFact,
    RefundFact,
    Values,
    VariantFact,
)
from agent.core.goal import Question
from agent.core.state import State
from agent.core.steps import Kind
from orders.numbers import tracking_key

# Any other text may be an outsider's (an item's name, a scan), so it gives no link or amount.
SHOPS_OWN_FIELDS = {
    "instructions",
    "values",
    "title",
    "heading",
    "text",
    "url",
    "tracking_url",
    "note",
    "carrier",
}
IDENTIFIER_FIELDS = {"number", "order", "sku", "tracking_number", "tracking_numbers"}
INTERNAL_FIELDS = {"type", "key", "article", "customer_id", "looked_up", "opened"}
SMALL_COUNT = 10
MOST_DATES = 40  # the latest, whose pairs are subtracted
MOST_SUMMED = 300  # amounts that are tried as one side of a sum
PRICE_FIELDS = {"price", "lowest_price", "highest_price"}
FEW_PRICES = 6  # of more, the sums and differences would cover almost any amount
SHORTEST_WINDOW = 7  # days


class KnownFigures:
    """A set of figures, each of which is recognised however a reply writes it."""

    def __init__(self, language: str, today: date) -> None:
        self.language, self.today = language, today
        self.may_round = False
        self.values: set[Value] = set()
        self.identifiers: set[str] = set()
        self.amounts: set[Decimal] = set()  # any two of which may be added or subtracted
        self.prices: set[Decimal] = set()  # from the catalogue, and multiples of them
        self.currencies: set[str] = set()
        self.dates: set[date] = set()
        self.periods: set[int] = set()  # numbers that may be a count of days
        self.refused: set[Value] = set()  # links and amounts in outsiders' text

    def has(self, figure: Figure) -> bool:
        if figure.readings & self.values or (figure.parts and figure.parts <= self.values):
            return True
        numbers = [value for _, value in figure.readings if isinstance(value, Decimal)]
        if figure.kind not in ("amount", "number") or not self._is_used(figure.currency):
            return False
        if not self.prices.isdisjoint(numbers):
            return True
        if (
            self.may_round
            and not figure.readings & self.refused
            and any(map(self._is_rounded, numbers))
        ):
            return True
        return any(
            number in self.amounts
            or abs(number - amount) in self.amounts
            or number + amount in self.amounts
            for number in numbers
            if number or figure.kind == "amount"
            for amount in islice(self.amounts, MOST_SUMMED)
        )

    def _is_rounded(self, number: Decimal) -> bool:
        """Returns whether the number is a known figure rounded, as "1,400" is 1,432."""
        step = min(Decimal(10) ** int(number.normalize().as_tuple().exponent), number / 10)
        at = bisect_left(self._roundable, number)
        nearest = self._roundable[max(0, at - 1) : at + 1]
        return step >= 1 and any(abs(each - number) < step for each in nearest)

    @cached_property
    def _roundable(self) -> list[Decimal | int]:
        """The known figures in order. It is cached, so use it only after all have been added."""
        exact = {value for kind, value in self.values if kind == "number"} | self.amounts
        differences = (abs(a - b) for a, b in combinations(list(self.amounts)[:MOST_DATES], 2))
        return sorted(each for each in (*exact, *differences) if isinstance(each, Decimal | int))

    def _is_used(self, currency: str) -> bool:
        is_exact = currency in CURRENCY_CODES or currency in CURRENCY_SIGNS
        used = " ".join(map(ways_to_write, self.currencies))
        return not (is_exact and used) or currency in used

    def add(self, value: object, name: str = "") -> None:
        """Adds the figures in a fact of any type, field by field."""
        for field, each in walk(value, name):
            match each:
                case bool():
                    pass
                case Decimal() if field in PRICE_FIELDS:
                    self.prices.add(each)
                case Decimal():
                    self.amounts.add(each)
                case float():
                    self._add_numbers(Decimal(str(each)))
                case int():
                    self._add_numbers(each)
                    self.periods |= {each} if field == "window_days" else set()
                case datetime():
                    self._add_date(each.date())
                    self._add_time(each.hour, each.minute)
                case date():
                    self._add_date(each)
                case str() if field == "currency":
                    self.currencies |= {each.upper()} if each else set()
                case str() if field in IDENTIFIER_FIELDS:
                    self._add_identifier(each)
                case str():
                    self.add_text(each, is_trusted=field in SHOPS_OWN_FIELDS)
                case ItemFact(unit_price=Decimal() as price, quantity=int(quantity)):
                    counts = {*range(1, min(quantity, SMALL_COUNT)), quantity}
                    self.amounts |= {price * count for count in counts}
                    if paid := each.paid:
                        self.amounts |= {(paid * n / quantity).quantize(paid) for n in counts if n}
                case OrderList():
                    self._add_numbers(len(each.orders) + each.more)
                case ProductFact():
                    self._add_counts(each)
                case (VariantFact(), *_):
                    pass  # counting through a hundred of them would allow any size
                case tuple():
                    self.add_totals(each)

    def _add_counts(self, product: ProductFact) -> None:
        """Adds how many variants and values there are, in all and in stock."""
        counts = product.stock_counts
        self._add_numbers(counts["in_stock"], counts["sold_out"], counts["unknown"], counts.total())
        in_stock = [each for each in product.variants if each.availability == "in_stock"]
        for variants in (product.variants, in_stock):
            by_value = Counter(pair for each in variants for pair in each.options.items())
            by_option = Counter(name for name, _value in by_value)
            self._add_numbers(len(variants), *by_value.values(), *by_option.values())

    def allow_sums_of_prices(self, stated: Iterable[Figure]) -> None:
        """Lets prices be added, subtracted and multiplied: those stated, or all if they are few."""
        numbers = {value for figure in stated for _kind, value in figure.readings}
        prices = {p for p in self.prices if p in numbers or len(self.prices) <= FEW_PRICES}
        counts = {n for n in range(2, SMALL_COUNT + 1) if n in numbers or n <= 3}
        self.amounts |= prices
        self.prices |= {price * count for price in prices for count in counts}

    def add_totals(self, rows: tuple[object, ...]) -> None:
        items = [each for each in rows if isinstance(each, ItemFact)]
        self._add_numbers(*range(1, len(rows) + 1), sum(each.quantity or 0 for each in items))
        sums = (
            sum((each.unit_price or 0) * (each.quantity or 0) for each in items),
            sum(each.amount for each in rows if isinstance(each, RefundFact)),
            sum(each.total or 0 for each in rows if isinstance(each, OrderFact)),
        )
        self.amounts |= {Decimal(each) for each in sums if each}

    def add_text(self, text: str, is_trusted: bool, unless: "KnownFigures | None" = None) -> None:
        for figure in figures_of(text, self.language):
            if figure.kind in ("link", "amount") and not is_trusted:
                self.refused |= figure.readings
            elif not (
                unless and (figure.readings & unless.values or figure.readings & self.refused)
            ):
                for kind, value in (*figure.readings, *figure.parts):
                    self._add_value(kind, value, is_trusted)
                    if kind == "number" and is_trusted and not figure.is_span:
                        # Its unit may be in a table's heading, or in a word that no pack has.
                        self.values |= {("amount", value), ("percentage", value)}

    def _add_value(self, kind: str, value: object, is_trusted: bool) -> None:
        self.values.add((kind, value))
        match kind, value:
            case "link", str(link):
                cuts = [cut.start() for cut in re.finditer("[/?#]", link[:300])]
                shorter = [link[:cut] for cut in cuts] if cuts else [link.rpartition("@")[2]]
                self.values |= {("link", each) for each in shorter}
            case "code", str(code):
                self._add_identifier(code)
            case "date", (int(month), int(day)):
                with suppress(ValueError):
                    self._add_date(date(self.today.year, month, day))
            case "time", (int(hour), int(minute)):
                self._add_time(hour, minute)
            case "amount", Decimal() as amount:
                self.amounts.add(amount)
            case "percentage", _:
                self.values.add(("number", value))
            case "number", Decimal() as number if is_trusted:
                if number <= 366 and number == int(number):
                    self.periods.add(int(number))
                    self.values |= {("hour", number % 12)} if number <= 24 else set()

    def _add_numbers(self, *numbers: int | Decimal) -> None:
        self.values |= {("number", each) for each in numbers}

    def _add_identifier(self, written: str) -> None:
        key = tracking_key(written)
        self.values.add(("code", key))
        self._add_numbers(*map(Decimal, re.findall(r"[0-9]{3,}|[0-9]+$", written)))
        if key.isascii() and re.search(r"\d", key) and 4 < len(key) < 50:
            self.identifiers |= {key} if len(key) >= 8 or not key.isdigit() else set()
            for ending in (key[-length:] for length in (4, 5, 6)):  # "ending in 6784"
                self.values.add(("number", int(ending)) if ending.isdigit() else ("code", ending))
        for figure in figures_of(written, self.language):
            self.values |= figure.readings

    def _add_date(self, day: date) -> None:
        self.dates.add(day)
        self.values.add(("date", (day.month, day.day)))
        self._add_numbers(day.day, day.year, day.year + 543)  # Thai years are Buddhist

    def _add_time(self, hour: int, minute: int) -> None:
        self.values |= {("time", (hour % 12, minute)), ("hour", hour % 12)}
        self._add_numbers(hour % 12 or 12, hour % 12 + 12, minute)

    def add_date_sums(self, generously: bool) -> None:
        """Adds the days between any two dates, and the days on which known periods end."""
        dates = sorted(day for day in self.dates if abs(day.year - self.today.year) < 50)
        dates = dates[-MOST_DATES:]
        gaps = {(later - earlier).days for earlier, later in combinations(dates, 2)}
        periods = {days for days in self.periods if generously or days >= SHORTEST_WINDOW}
        if generously:  # yesterday and tomorrow, and periods that skip weekends
            periods |= {days + 2 * (days // 5 + extra) for days in periods for extra in (0, 1)}
            periods |= {1, -1, *(-days for days in self.periods)}
        for end in {day + timedelta(days) for day in dates for days in periods if days < 9999}:
            self.values.add(("date", (end.month, end.day)))
            if generously or end > self.today:
                self._add_numbers(abs((end - self.today).days), end.year)
        self._add_numbers(*gaps, *(days // 7 for days in gaps | self.periods))


def walk(value: object, name: str = "") -> Iterator[tuple[str, object]]:
    """Yields the value and everything inside it, each with the name of the field that holds it."""
    yield name, value
    if is_dataclass(value):
        for field in fields(value):
            if field.name not in INTERNAL_FIELDS:
                yield from walk(getattr(value, field.name), field.name)
    elif isinstance(value, Mapping | tuple | list):
        for each in (*value, *value.values()) if isinstance(value, Mapping) else value:
            yield from walk(each, name)


def observed(state: State) -> list[object]:
    """Returns every fact of the conversation, oldest first."""
    facts = [*(each.fact for each in state.goal.memory), *state.facts(object)]
    return [fact for fact in facts if fact is not None]


def known_figures(
    state: State, today: date, claims_checked: bool
) -> tuple[KnownFigures, KnownFigures]:
    """Returns the figures that may be stated, and those only to be repeated as the customer's."""
    goal, facts = state.goal, observed(state)
    known, customers = KnownFigures(goal.language, today), KnownFigures(goal.language, today)
    known.may_round = claims_checked
    known.add([today, *facts, *range(1, SMALL_COUNT + 1 if claims_checked else 2)])
    known.add([*state.order_numbers, *state.tracking_numbers], "number")
    known.add_totals(tuple({f.number: f for f in facts if isinstance(f, OrderFact)}.values()))
    for action, seen in state.results:
        if seen.kind is Kind.FOUND and seen.fact is None:
            known.add_text(seen.summary, is_trusted=True)
        if isinstance(seen.fact, Values):  # the shop's system recognised, say, a gift card's code
            typed = [each for each in action.arguments.values() if isinstance(each, str)]
            known.add([each for each in typed if each.casefold() in goal.text.casefold()])
    for procedure in goal.procedures:
        known.add_text("\n".join([procedure.title, procedure.when, *procedure.steps]), True)
    typed = [goal.text, *(text for each in goal.requests for text in each.said(*Question))]
    lines = [*((e.author, e.text) for e in goal.earlier), *(("customer", t) for t in typed)]
    for author, text in lines:
        if author == "customer":
            (known if claims_checked else customers).add_text(text, is_trusted=True)
        else:  # a customer's figure does not become the shop's because the agent repeated it
            known.add_text(text, is_trusted=True, unless=customers if author == "agent" else None)
    known.values |= {each for each in customers.values if each[0] == "link" and "@" in str(each[1])}
    known.add_date_sums(generously=claims_checked)
    return known, customers
