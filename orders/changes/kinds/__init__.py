"""The kinds of change that a customer can ask for. A new kind is one class and one line here."""

from orders.changes.kinds.action import ShopAction
from orders.changes.kinds.address import AddressChange
from orders.changes.kinds.base import ChangeKind
from orders.changes.kinds.cancellation import Cancellation
from orders.changes.kinds.claim import Claim
from orders.changes.kinds.edit import Edit
from orders.changes.kinds.returns import Return

KINDS: list[ChangeKind] = [
    Cancellation(),
    AddressChange(),
    Edit(),
    Return(),
    Claim(),
    ShopAction(),
]


class UnknownKind(ValueError):
    """No class in `KINDS` has this name."""


def get_kind(name: str) -> ChangeKind:
    for kind in KINDS:
        if kind.name == name:
            return kind
    known = ", ".join(kind.name for kind in KINDS)
    raise UnknownKind(f"There is no kind of change named {name!r}. The kinds are: {known}.")
