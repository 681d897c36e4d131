from dataclasses import replace

from django.db.models import F, prefetch_related_objects
from django.utils.timezone import localdate
from django.utils.translation import gettext_lazy

from agent.core.facts import Address, OrderFact, OrderList, Principal, RefundFact
from agent.core.steps import Kind, Observation
from agent.core.updates import day, words
from agent.tools.changes import change_fact, change_summary, item_facts
from agent.tools.dispatcher import identity_needed
from agent.tools.references import OwnOrder, orders_of
from agent.tools.tool import Context, tool
from orders.delivery import judge_order
from orders.models import Order, ShopPolicy
from orders.money import tidy
from orders.rules import broken_rule, last_return_day, standing
from orders.statuses import ChangeKind, OrderStatus, Trouble

ORDERS_LISTED = 8
ITEMS_NAMED = 10
PARTS = ("items", "shipments", "refunds", "changes")

STANDING = {
    OrderStatus.UNKNOWN: "has no status on record, so whether it has shipped is unknown",
    OrderStatus.PENDING: "is pending and has not shipped yet",
    OrderStatus.PROCESSING: "is being prepared and has not shipped yet",
    OrderStatus.SHIPPED: "has shipped",
    OrderStatus.DELIVERED: "is recorded as delivered",
    OrderStatus.CANCELLED: "was cancelled",
    OrderStatus.RETURNED: "was returned",
    OrderStatus.REFUNDED: "was refunded",
}


@tool(progress=gettext_lazy("Looked up the order"), lookup=True)
def get_order(context: Context, order_id: OwnOrder) -> Observation:
    """Look up one of the customer's orders: its status, items, total and tracking numbers."""
    prefetch_related_objects([order_id], *PARTS)
    order = _fact(order_id, ShopPolicy.current(), context)
    return Observation(Kind.FOUND, _summary(order), order)


@tool(progress=gettext_lazy("Looked through your orders"))
def list_orders(context: Context) -> Observation:
    """List the customer's recent orders. Use it when they gave no number, or it was not found."""
    if context.state.principal == Principal():
        return identity_needed(verified=False)
    own = orders_of(context.state.principal).order_by(F("placed_at").desc(nulls_last=True), "-pk")
    policy = ShopPolicy.current()
    newest = own.prefetch_related(*PARTS)[:ORDERS_LISTED]
    orders = tuple(_fact(order, policy, context) for order in newest)
    if not orders:
        return Observation(Kind.EMPTY, "This customer has no orders.")
    count = own.count()
    listing = ", ".join(f"order {order.number} ({_items(order)})" for order in orders)
    summary = f"The customer has {count} order{'s' * (count > 1)}: {listing}"
    more = count - len(orders)
    summary += f", and {more} older." if more else "."
    return Observation(Kind.FOUND, summary, OrderList(orders=orders, more=more))


def _fact(order: Order, policy: ShopPolicy, context: Context) -> OrderFact:
    fact = OrderFact(
        number=order.number,
        status=standing(order)
        if OrderStatus(order.status).may_be_unshipped
        else OrderStatus(order.status),
        placed_on=localdate(order.placed_at) if order.placed_at else None,
        items=tuple(replace(item, unit_price=None, paid=None) for item in item_facts(order)),
        tracking_numbers=tuple(each.tracking_number for each in order.shipments.all() if each.key),
        trouble=judge_order(order, policy, context.now),
    )
    if not context.state.principal.verified:
        return fact  # a look-up opens neither the address nor the payment
    is_returnable = standing(order) in policy.return_statuses
    last_day = last_return_day(order, policy) if is_returnable else None
    possible = tuple(k for k in ChangeKind if not broken_rule(order, k, policy, context.now))
    return replace(
        fact,
        currency=order.currency,
        total=order.money(order.total),
        discount_code=order.discount_code,
        discount_amount=order.money(order.discount_amount),
        shipping_cost=order.money(order.shipping_cost),
        tax=order.money(order.tax),
        address=order.address_line,
        items=item_facts(order),
        refunds=tuple(
            RefundFact(amount=tidy(r.amount, order.currency), on=r.at and localdate(r.at))
            for r in order.refunds.all()
        ),
        changes=tuple(change_fact(each) for each in order.changes.all() if each.confirmed_at),
        possible=possible,
        address_parts=Address(**order.address) if ChangeKind.ADDRESS in possible else None,
        last_return_day=last_day,
    )


def _summary(order: OrderFact) -> str:
    sentences = [f"Order {order.number} ({_items(order)}) {STANDING[order.status]}."]
    if order.trouble is Trouble.UNSHIPPED:
        sentences.append("It should have shipped by now.")
    elif order.trouble:
        sentences.append(f"An untracked parcel of it is in trouble: {words(order.trouble)}.")
    if order.placed_on:
        sentences.append(f"Placed on {day(order.placed_on)}.")
    if order.total is not None:
        sentences.append(f"Total: {f'{order.total} {order.currency}'.strip()}.")
    if numbers := order.tracking_numbers:
        label = f"{len(numbers)} parcels, tracking numbers" if numbers[1:] else "Tracking number"
        sentences.append(f"{label}: {', '.join(numbers)}.")
    elif order.status is OrderStatus.SHIPPED:
        sentences.append("It has no tracking number.")
    if ChangeKind.RETURN in order.possible and not order.last_return_day:
        sentences.append("No delivery date is on record, so staff decide on any return.")
    sentences += [
        f"{r.amount} {order.currency} was refunded{f' on {day(r.on)}' if r.on else ''}."
        for r in order.refunds
    ]
    return " ".join([*sentences, *map(change_summary, order.changes)])


def _items(order: OrderFact) -> str:
    names = [i.name if i.quantity in (1, None) else f"{i.quantity} x {i.name}" for i in order.items]
    return (
        ", ".join(names[:ITEMS_NAMED]) + ", ..." * (len(names) > ITEMS_NAMED) or "no items listed"
    )
