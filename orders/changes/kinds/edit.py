"""Changes an order's items before it ships: another variant, another quantity, or one fewer."""

from collections import Counter
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db.models import F
from django.utils.translation import gettext_lazy as _

from orders.changes.items import (
    Swaps,
    Units,
    chosen_lines,
    exchange,
    lines,
    listing,
    ordered_lines,
    replacements,
    sold_out,
    state_difference,
    unit_counts,
    what_to_check,
)
from orders.changes.kinds.base import StoreChange, Wording
from orders.models import Item, Order, OrderChange, ShopPolicy
from orders.numbers import item_label, name_key
from orders.payments import has_room_for_tax, list_price, price_of_one_more
from orders.records import ItemRecord, OrderRecord
from orders.statuses import ChangeStatus, OrderStatus, Rule
from orders.stores.platform import Line, Platform, Refused


class Edit(StoreChange):
    """Its `items` come off the order, and its `replacements` go on."""

    name = "edit"
    label = "Edit"
    noun = "change of items"
    tool, tool_title = "edit_order", "Propose a change of items"
    task = "See that whoever packs it has the new items."
    store_task = "Change its items in {store}."
    arguments = ("items", "replacements", "difference")
    is_worth_the_total = False
    is_before_shipping = True
    is_for_packers = True
    wording = Wording(
        question=_("Shall I change order %(order)s like this?"),
        requested=_("The change to order %(order)s is requested."),
        done=_("Order %(order)s is now changed."),
        refused=_("I can't change the items in order %(order)s."),
        requested_receipt=_("Change of items requested"),
        done_receipt=_("Items changed"),
        to_pay_first=_(
            "The order stays as it is until our team has arranged the %(amount)s with you."
        ),
    )

    def of(self, order: Order, *, swaps: Swaps, remove: Units, add: Units) -> OrderChange:
        """Returns an unsaved edit. Extra units cost the order's own price, with no discount."""
        ordered, taken_off = ordered_lines(order), Counter[int]()
        for swap, count in swaps.items():
            taken_off[swap.place] += count
        taken_off.update(remove)
        new = replacements(order, ordered, swaps)
        for place, count in add.items():
            price = price_of_one_more(order, ordered[place])
            paid = None if price is None else price * count
            new.append(ordered[place].model_copy(update={"quantity": count, "paid": paid}))
        return self.build(order, **exchange(order, chosen_lines(ordered, taken_off), new))

    def build(self, order: Order, **arguments: Any) -> OrderChange:
        change = super().build(order, **arguments)
        change.amount = None if change.difference is None else abs(change.difference)
        if arguments:
            change.former_items = [line.model_dump(mode="json") for line in ordered_lines(order)]
        return change

    def describe(self, change: OrderChange) -> list[str]:
        is_agreed = change.status in (ChangeStatus.SENDING, ChangeStatus.TO_MAKE, ChangeStatus.DONE)
        taken_off, put_on = listing(change.items), listing(change.replacements)
        return [
            taken_off and f"Take off {taken_off}",
            put_on and f"Put on {put_on}",
            state_difference(change, is_collected=is_agreed and bool(change.decided_by_id)),
        ]

    def task_for(self, change: OrderChange, policy: ShopPolicy) -> str:
        order, sentences = change.its_order, [self.task]
        if change.overpaid and order.status == OrderStatus.PENDING:
            sentences.append("Refund nothing unless it was paid for.")
        if change.is_before_tax and change.difference and not order.store_id:
            sentences.append("Work out its new tax and total, which are unknown until an import.")
        return " ".join(sentences)

    def allowed_statuses(self, policy: ShopPolicy) -> list[str]:
        return list(policy.edit_statuses)

    def broken_rule(self, change: OrderChange, policy: ShopPolicy, now: datetime) -> Rule | None:
        rule = super().broken_rule(change, policy, now)
        return rule or (Rule.OUT_OF_STOCK if sold_out(change.replacements) else None)

    def is_outdated(self, change: OrderChange) -> bool:
        now, then = ordered_lines(change.its_order), lines(change.former_items)
        return not _is_unedited(change, now) or _prices(now) != _prices(then)

    def to_check(self, change: OrderChange, policy: ShopPolicy) -> str:
        owed = ""
        if (amount := self.to_collect(change)) and not change.made_by_id:
            owed = f"Approve only once the customer has paid {change.money(amount)}"
        checks = [super().to_check(change, policy), what_to_check(change), owed]
        if change.overpaid:
            checks.append(self.earlier_refund(change))
            if free := [line.name for line in _edited(change) if _is_free(line)]:
                checks.append(f"{', '.join(free)} was free, so check that the offer still applies")
        return ". ".join(filter(None, checks))

    def refund_due(self, change: OrderChange) -> Decimal | None:
        return change.overpaid

    def to_collect(self, change: OrderChange) -> Decimal | None:
        return None if change.difference is None else max(change.difference, Decimal(0))

    def outcome(self, change: OrderChange) -> str:
        """Its refund does not end its task while there are packers to tell."""
        return super().outcome(change) if OrderStatus(change.its_order.status).closed else ""

    def remember_former(self, change: OrderChange) -> None:
        change.former_total, change.former_tax = change.its_order.total, change.its_order.tax

    def apply(self, change: OrderChange) -> None:
        order = change.its_order
        if _is_unedited(change, ordered_lines(order)):  # or else its store's new items are saved
            items = _edited(change)
            order.items.all().delete()
            Item.objects.bulk_create(Item(order=order, **vars(item)) for item in items)
            _move_totals(change, order)
        # This customer knows that the total has changed, so their other changes follow it.
        standing = order.changes.filter(status__in=[*ChangeStatus.waiting(), ChangeStatus.DONE])
        following = [each.pk for each in standing if each.its_kind.is_worth_the_total]
        amount = order.total if change.is_before_tax else F("amount") + (change.difference or 0)
        standing.filter(pk__in=following).update(amount=amount)

    def undo(self, change: OrderChange, record: OrderRecord) -> None:
        record.items = lines(change.former_items)
        record.total, record.tax = change.former_total, change.former_tax
        if record.discount_amount:
            record.discount_amount -= _more_discount(change)

    def redo(self, change: OrderChange, record: OrderRecord) -> OrderRecord:
        if record.items and _is_unedited(change, record.items):
            record = record.model_copy(update={"items": _edited(change)})
        elif not record.items and _has_former_amounts(change, record):
            record = record.model_copy()
        else:
            return record
        _move_totals(change, record)
        return record

    def check_write_back(self, change: OrderChange, record: OrderRecord) -> None:
        if change.difference is None:
            raise Refused("A price is not on record.")

    def write_back(self, change: OrderChange, platform: Platform) -> None:
        removed, added = (
            [Line(i.name, i.sku, i.quantity or 1, i.unit_price, i.paid) for i in lines(items)]
            for items in (change.items, change.replacements)
        )
        platform.edit_items(change.its_order.external_id, removed, added)

    def is_in_store(self, change: OrderChange, record: OrderRecord) -> bool:
        return unit_counts(record.items) == unit_counts(_edited(change))

    def describe_missing(self, change: OrderChange, record: OrderRecord) -> str:
        if not _is_unedited(change, record.items):
            return ""  # staff have changed it further, so they know
        has = "has shipped" if record.status.has_shipped else "still lists"
        return f"The store {has} {', '.join(item_label(i.name, i.quantity) for i in record.items)}."


def _prices(items: list[ItemRecord]) -> tuple[Decimal | None, Decimal]:
    return list_price(items), sum(filter(None, (item.paid for item in items)), Decimal(0))


def _is_free(line: ItemRecord) -> bool:
    return (line.unit_price if line.paid is None else line.paid) == 0


def _has_former_amounts(change: OrderChange, record: OrderRecord) -> bool:
    if record.total is None:
        return record.tax == change.former_tax
    return record.total == change.former_total


def _is_unedited(change: OrderChange, items: list[ItemRecord]) -> bool:
    return unit_counts(items) == unit_counts(lines(change.former_items))


def _edited(change: OrderChange) -> list[ItemRecord]:
    """Returns the order's lines as they are after the edit."""
    to_remove = Counter[tuple[str, str]]()
    for line in lines(change.items):
        to_remove[_key(line)] += line.quantity or 1
    edited = []
    for line in lines(change.former_items):
        had = line.units
        removed = min(had, to_remove[_key(line)])
        to_remove[_key(line)] -= removed
        if removed and line.paid:
            line.paid -= (line.paid * removed / had).quantize(line.paid)
        if removed:
            line.quantity = had - removed
        if had > removed:
            edited.append(line)
    for new in lines(change.replacements):
        same = (e for e in edited if (_key(e), e.unit_price) == (_key(new), new.unit_price))
        if (old := next(same, None)) and old.quantity and new.quantity:
            old.quantity += new.quantity
            old.paid = None if old.paid is None or new.paid is None else old.paid + new.paid
        else:
            edited.append(new)
    return edited


def _key(line: ItemRecord) -> tuple[str, str]:
    return line.sku, name_key(line.name or line.sku)


def _move_totals(change: OrderChange, order: Order | OrderRecord) -> None:
    """Keeps the total and the discount in step with the items.

    No record says at what rate each item was taxed. So a difference in price leaves the tax
    unknown, and the total too if the tax may have come on top of the prices.
    """
    if change.difference is None or (change.difference and _may_add_tax(change, order)):
        order.total = None
    elif order.total is not None:
        order.total += change.difference
    if order.tax and change.difference != 0:
        order.tax = None
    if order.discount_amount:
        order.discount_amount += _more_discount(change)


def _may_add_tax(change: OrderChange, unedited: Order | OrderRecord) -> bool:
    paid = [list_price([e]) if e.paid is None else e.paid for e in lines(change.former_items)]
    if None in paid:
        return bool(unedited.tax)
    return has_room_for_tax(unedited, sum(filter(None, paid), Decimal(0)))


def _more_discount(change: OrderChange) -> Decimal:
    before, after = list_price(lines(change.items)), list_price(lines(change.replacements))
    if change.difference is None or before is None or after is None:
        return Decimal(0)
    return after - before - change.difference
