"""Tools that propose a change to an order. Only the customer's own yes carries one out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Annotated, Literal
from uuid import UUID

from django.utils.translation import gettext_lazy
from pydantic import Field

from agent.core.codec import dump, load
from agent.core.customer_words import in_customers_words, unsourced_words
from agent.core.facts import Address, ChangeFact, ItemFact, NotAllowed
from agent.core.formats import day
from agent.core.goal import CHANGES, Intent, Request
from agent.core.state import State
from agent.core.steps import Kind, Observation
from agent.tools.references import OwnOrder
from agent.tools.tool import Context, Tool, tool
from orders import changes
from orders.addresses import check_address, shows_country, spelling
from orders.changes.kinds import get_kind
from orders.changes.kinds.address import AddressChange
from orders.changes.kinds.base import ChangeKind
from orders.changes.kinds.cancellation import Cancellation
from orders.changes.kinds.returns import Return, last_return_day
from orders.delivery import current_status
from orders.models import Order, OrderChange, ShopPolicy, address_line
from orders.payments import paid_by_item, return_value
from orders.statuses import ChangeStatus, Rule
from tickets import approvals

Line = Annotated[str, Field(max_length=200)]
TIDIED_WORDS = 3  # of an address, such as "Street" for "St" and a country's code

STANDING = {
    ChangeStatus.PROPOSED: "is proposed, and waits for the customer's confirmation",
    ChangeStatus.REQUESTED: "is requested, and waits for staff to approve it",
    ChangeStatus.DONE: "is agreed",
    ChangeStatus.DECLINED: "was declined by staff",
    ChangeStatus.STOPPED: "was stopped, because the order had moved on",
    ChangeStatus.WITHDRAWN: "was proposed and not confirmed, so it was not made",
    ChangeStatus.EXPIRED: "was not confirmed in time",
}
AWAITS_STORE = "is requested, and is not made in the store yet"


def proposes(kind: ChangeKind, *finer: str) -> Callable[[Callable[..., Observation]], Tool]:
    """Makes a tool of a function that proposes this kind of change. See `Tool` for `finer`."""

    def objection(state: State) -> str | None:
        if state.proposal:
            return "The customer has yet to answer the last proposal."
        intents = [Intent.OPEN if r.is_guess else r.intent for r in state.goal.requests]
        if Intent.OPEN not in intents and kind.name not in map(CHANGES.get, intents):
            return f"The customer did not ask for this {kind.noun}."
        return None

    progress = gettext_lazy("Checked what is possible")
    return tool(progress=progress, writes=True, objection=objection, finer=finer)


@proposes(Cancellation())
def cancel_order(context: Context, order_id: OwnOrder) -> Observation:
    """Propose cancelling a whole order. The customer is then asked to confirm."""
    return propose(context, Cancellation().build(order_id))


@proposes(AddressChange(), "name")
def change_address(
    context: Context,
    order_id: OwnOrder,
    line1: Annotated[Line, Field(description="Number and street")] = "",
    line2: Line = "",
    city: Line = "",
    region: Line = "",
    postal_code: Line = "",
    country: Annotated[Line, Field(description="Two-letter code; empty if in doubt")] = "",
    name: Annotated[Line, Field(description="The recipient; empty if unchanged")] = "",
) -> Observation:
    """Propose a whole new delivery address, as the customer gave it. They then confirm."""
    kind, policy = AddressChange(), ShopPolicy.current()
    blank = kind.build(order_id)  # if the policy refuses, nobody is asked to correct an address
    if rule := kind.broken_rule(blank, policy, context.now):
        return _refusal(blank, rule, policy)
    given = Address(
        name=name,
        line1=line1,
        line2=line2,
        city=city,
        region=region,
        postal_code=postal_code,
        country=country,
    )
    added = unsourced_words(address_line(asdict(given)), context.state.goal, order_id.address_line)
    if len(added) > TIDIED_WORDS or not all(word.isalpha() for word in added):
        return Observation(Kind.DENIED, "That is not an address that the customer gave. Ask them.")
    address, faults = checked_address(given, Address(**order_id.address))
    if faults:
        listing = ", ".join(f"{field} is {fault}" for field, fault in faults.items())
        return Observation(Kind.DENIED, f"The address cannot be used: {listing}. Ask the customer.")
    return propose(context, kind.build(order_id, address=address))


def checked_address(given: Address, old: Address) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the tidied address and its faults. It gets the old country only if it fits there."""
    address = asdict(given) | {"name": given.name or old.name}
    is_same_city = bool(given.city) and spelling(given.city) == spelling(old.city)
    if not given.country and old.country and (is_same_city or shows_country(address, old.country)):
        address["country"] = old.country
    return check_address(address)


@proposes(Return(), "wanted")
def request_return(
    context: Context,
    order_id: OwnOrder,
    items: Annotated[
        Sequence[str],
        Field(max_length=50, description="Name or SKU, once for each unit; empty for everything"),
    ] = (),
    return_reason: Annotated[
        str, Field(max_length=500, description="In the customer's words")
    ] = "",
    resolution: Literal["refund", "exchange", "store_credit"] = "refund",
    wanted: Annotated[Line, Field(description="For an exchange: what they want instead")] = "",
) -> Observation:
    """Propose returning items for a refund or an exchange. The customer then confirms."""
    ordered, goal = item_facts(order_id), context.state.goal
    added = unsourced_words(wanted, goal, " ".join(item.name for item in ordered))
    are_sizes = all(word.isalpha() and len(word) <= 3 for word in added)  # such as "XL"
    if len(added) > TIDIED_WORDS or not are_sizes:
        return Observation(Kind.DENIED, "Give what they want instead in their own words.")
    chosen = choose_items(ordered, items) if items else ordered
    if chosen is None:
        listing = ", ".join(item.label for item in ordered)
        return Observation(Kind.DENIED, f"The order does not hold those items. It has: {listing}.")
    reason = in_customers_words(return_reason, goal)[:500]
    change = Return().build(
        order_id,
        amount=return_value(order_id, chosen),
        items=[dump(item) for item in chosen],
        reason=" ".join(reason.split()),
        resolution=resolution,
        wanted=" ".join(wanted.split()) if resolution == "exchange" else "",
    )
    return propose(context, change)


def unresolved(state: State) -> Request | None:
    """Returns the request whose proposal was answered or decided, and has no result yet."""
    seen = {change.key for change in state.changes}
    return next((r for r in state.goal.requests if r.change and r.change not in seen), None)


@tool(
    progress=gettext_lazy("Checked the request"),
    writes=True,
    hidden=True,
    objection=lambda state: None if unresolved(state) else "No change awaits its result.",
)
def resolve_change(context: Context, key: str) -> Observation:
    """Act on the customer's yes or no, if they gave one, and say where the change stands."""
    request = unresolved(context.state)
    assert request
    if key != request.change:
        return Observation(Kind.DENIED, "That is not the change that the customer answered.")
    change = OrderChange.objects.get(
        pk=UUID(key), origin=context.conversation.pk, customer=context.state.principal.customer_id
    )
    if request.consent is not None:
        change = approvals.answer(
            context.conversation, change.pk, agreed=request.consent, now=context.now
        )
    return _found(change)


def item_facts(order: Order) -> tuple[ItemFact, ...]:
    return tuple(
        ItemFact(
            name=item.name or item.sku,
            sku=item.sku,
            quantity=item.quantity,
            unit_price=order.money(item.unit_price),
            paid=paid,
        )
        for item, paid in paid_by_item(order)
    )


def change_fact(change: OrderChange) -> ChangeFact:
    """Converts a change to a fact. An approved one is only requested until its store has it."""
    is_approved = change.status in (ChangeStatus.SENDING, ChangeStatus.TO_MAKE)
    return ChangeFact(
        key=str(change.pk),
        kind=change.kind,
        order=change.order.number,
        status=ChangeStatus.REQUESTED if is_approved else ChangeStatus(change.status),
        awaits_store=is_approved,
        currency=change.order.currency,
        amount=change.order.money(change.amount),
        address=address_line(change.address),
        items=tuple(load(ItemFact, item) for item in change.items),
        reason=change.reason,
        resolution=change.resolution,
        wanted=change.wanted,
        note="" if is_approved else change.note,
    )


def change_summary(change: ChangeFact) -> str:
    standing = AWAITS_STORE if change.awaits_store else STANDING[change.status]
    return f"The {get_kind(change.kind).noun} of order {change.order} {standing}."


def _found(change: OrderChange) -> Observation:
    fact = change_fact(change)
    return Observation(Kind.FOUND, change_summary(fact), fact)


def choose_items(ordered: Sequence[ItemFact], names: Sequence[str]) -> tuple[ItemFact, ...] | None:
    taken = Counter[int]()
    for name in map(str.casefold, names):
        matches = (
            index
            for index, item in enumerate(ordered)
            if name in (item.sku.casefold(), item.name.casefold())
            and (item.quantity is None or taken[index] < item.quantity)
        )
        if not name or (index := next(matches, None)) is None:
            return None
        taken[index] += 1
    return tuple(_some_of(ordered[index], count) for index, count in taken.items())


def _some_of(item: ItemFact, count: int) -> ItemFact:
    if item.quantity is None:
        return item
    paid = item.paid and (item.paid * count / item.quantity).quantize(item.paid)
    return replace(item, quantity=count, paid=paid)


def propose(context: Context, change: OrderChange) -> Observation:
    """Stores the change as the conversation's proposal, or says why the policy refuses it."""
    policy = ShopPolicy.current()
    if rule := changes.forbidden_by(change, policy, context.now):
        return _refusal(change, rule, policy)
    change.origin = context.conversation.pk
    changes.propose(change, context.now)
    return _found(change)


def _refusal(change: OrderChange, rule: Rule, policy: ShopPolicy) -> Observation:
    order, closed = change.order, rule is Rule.WINDOW_CLOSED
    refusal = NotAllowed(
        kind=change.kind,
        order=order.number,
        status=current_status(order),
        rule=rule,
        window_days=policy.return_window_days if closed else None,
        last_day=last_return_day(order, policy, change.items) if closed else None,
    )
    why = f"it is {refusal.status}"
    if refusal.last_day:
        why = f"the standard return window closed on {day(refusal.last_day)}"
    elif rule is Rule.NOT_ARRIVED:
        why = "those items have not been delivered yet"
    elif rule in (Rule.ALREADY_REQUESTED, Rule.NOTHING_TO_RETURN):
        why = "that was already requested"
    summary = f"No {get_kind(change.kind).noun} of order {order.number} is possible: {why}."
    return Observation(Kind.DENIED, summary, refusal)
