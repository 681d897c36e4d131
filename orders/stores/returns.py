"""Marks a return as received once its store shows that all of its items have come back."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from orders.changes import progress, swaps
from orders.changes.kinds import get_kind
from orders.models import Order
from orders.statuses import ChangeStatus, Progress
from orders.stores.platform import ReceivedReport


def mark_received(locked: Order, received: Sequence[ReceivedReport]) -> None:
    """Each unit counts for one return, the oldest, and only if it came after that was agreed."""
    if not received:
        return
    left = Counter[tuple[str, datetime]]()
    received = sorted(received, key=lambda each: each.at)
    for key, each in zip(swaps.identities([r.item for r in received]), received, strict=True):
        left[key, each.at] += each.item.quantity or 0
    for change in locked.changes.filter(status=ChangeStatus.DONE):
        if not change.confirmed_at or Progress.RECEIVED not in get_kind(change.kind).stages(change):
            continue
        awaited = swaps.unit_counts(swaps.lines(change.items))
        taken = Counter[tuple[str, datetime]]()
        for (item, at), units in left.items():
            if at >= change.confirmed_at.replace(microsecond=0):
                taken[item, at] = min(units, awaited[item])
                awaited[item] -= taken[item, at]
        if change.items and not awaited.total():
            left -= taken
            if Progress.RECEIVED in progress.next_stages(change):
                progress.move(change.pk, Progress.RECEIVED)
