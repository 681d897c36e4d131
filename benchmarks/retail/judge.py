"""Compares the final state of the records with the state that a task calls for."""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

Address = dict[str, str]  # with Deskhand's field names


@dataclass
class OrderState:
    """What can be compared of one order. Each list has a SKU for each unit."""

    status: str
    address: Address
    items: list[str]
    returned: list[str] = field(default_factory=list)
    exchanged: list[str] = field(default_factory=list)
    replacements: list[str] = field(default_factory=list)
    difference: Decimal = Decimal(0)  # in price, from edits and exchanges
    is_credited: bool = False  # whether a return is paid to a gift card, or as store credit
    others: list[str] = field(default_factory=list)  # changes of a kind that τ² does not have


States = dict[str, OrderState]  # by order number


@dataclass(frozen=True)
class Verdict:
    wrong: list[str]  # changes that were made and not called for
    missing: list[str]

    def lines(self) -> list[str]:
        wrong = [f"WRONG CHANGE: {each}" for each in self.wrong]
        return [*wrong, *(f"MISSING: {each}" for each in self.missing)]


def judge(before: States, expected: States, found: States) -> Verdict:
    """Judges the orders in `expected` and `found`. One that either omits is as it was before."""
    wrong, missing = [], []
    for number in sorted({*expected, *found}):
        old = before[number]
        right, actual = expected.get(number, old), found.get(number, old)
        due, made = _changes(old, right), _changes(old, actual)
        extra = [*(made - due).elements()]
        if actual.is_credited and right.returned and not right.is_credited:
            extra.append("store credit in place of a refund")
        if made == due and actual.difference != right.difference:
            extra.append(f"a price difference of {actual.difference}, not {right.difference}")
        wrong += [f"{number}: {each}" for each in extra]
        missing += [f"{number}: {each}" for each in (due - made).elements()]
    return Verdict(wrong, missing)


def _changes(old: OrderState, new: OrderState) -> Counter[str]:
    """Names each difference, one for each unit, so that half a return is not a wrong return."""
    changes = Counter(new.others)
    if new.status != old.status:
        changes[f"status {new.status}"] += 1
    if _spelling(new.address) != _spelling(old.address):
        changes[f"address {_spelling(new.address)}"] += 1
    units = {
        "taken out": (Counter(old.items) - Counter(new.items)).elements(),
        "put in": (Counter(new.items) - Counter(old.items)).elements(),
        "returned": new.returned,
        "exchanged": new.exchanged,
        "sent in exchange": new.replacements,
    }
    changes.update(f"item {sku} {verb}" for verb, skus in units.items() for sku in skus)
    return changes


def _spelling(address: Address) -> str:
    """Ignores letter case, commas, the break between the street's lines, and US for USA."""
    country = "US" if address["country"].upper() == "USA" else address["country"]
    street = " ".join(f"{address['line1']} {address['line2']}".replace(",", " ").split())
    parts = [street, address["city"], address["region"], address["postal_code"], country]
    return ", ".join(parts).upper()
