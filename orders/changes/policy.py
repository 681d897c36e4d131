"""Checks a change against the shop's policy. The check is repeated at every stage."""

from datetime import datetime

from orders.changes.kinds import KINDS, get_kind
from orders.changes.kinds.base import ChangeKind
from orders.models import Order, OrderChange, ShopPolicy
from orders.statuses import Rule


def possible_kinds(order: Order, policy: ShopPolicy, now: datetime) -> list[ChangeKind]:
    return [kind for kind in KINDS if not kind.broken_rule(kind.build(order), policy, now)]


def broken_rule(change: OrderChange, policy: ShopPolicy, now: datetime) -> Rule | None:
    kind = get_kind(change.kind)
    return kind.broken_rule(change, policy, now) or kind.clash(change)


def is_still_allowed(change: OrderChange, policy: ShopPolicy) -> bool:
    """Checks a confirmed change as of the customer's yes, so a slow approval costs them nothing."""
    assert change.confirmed_at
    if get_kind(change.kind).is_outdated(change) or change.order.customer_id != change.customer_id:
        return False
    return not broken_rule(change, policy, change.confirmed_at)
