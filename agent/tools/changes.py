"""Tools that propose a change to an order. Only the customer's own yes carries one out."""

from collections.abc import Callable
from dataclasses import asdict, replace
from decimal import Decimal
from typing import Annotated
from uuid import UUID

from django.utils.timezone import localdate
from django.utils.translation import gettext_lazy
from pydantic import Field

from agent.core.codec import load
from agent.core.customer_words import unsourced_words
from agent.core.facts import Address, ChangeFact, ItemFact, NotAllowed
from agent.core.formats import day, words
from agent.core.goal import CHANGES, Intent, Request
from agent.core.state import State
from agent.core.steps import Kind, Observation
from agent.tools.dispatcher import Refused
from agent.tools.references import OwnOrder, orders_of
from agent.tools.tool import Context, Tool, tool
from orders import changes
from orders.addresses import check_address, shows_country, spelling
from orders.changes.items import sold_out
from orders.changes.kinds import KINDS, get_kind
from orders.changes.kinds.address import AddressChange
from orders.changes.kinds.base import ChangeKind
from orders.changes.kinds.cancellation import Cancellation
from orders.changes.kinds.returns import (
    final_sale_items,
    holiday_last_day,
    last_return_day,
    return_link,
)
from orders.delivery import current_status
from orders.models import ADDRESS_FIELDS, Order, OrderChange, ShopPolicy, address_line
from orders.payments import paid_by_item
from orders.skills import sending
from orders.skills.answers import field_label
from orders.statuses import ChangeStatus, Progress, Rule
from tickets import approvals

Line = Annotated[str, Field(max_length=200)]
TIDIED_WORDS = 3  # of an address, such as "Street" for "St" and a country's code
CHECKED = gettext_lazy("Checked what is possible")

STANDING = {
    ChangeStatus.PROPOSED: "is proposed, and waits for the customer's confirmation",
    ChangeStatus.REQUESTED: "is requested, and waits for staff to approve it",
    ChangeStatus.SENDING: "is requested, and is not made in the store yet",
    ChangeStatus.DONE: "is agreed",
    ChangeStatus.DECLINED: "was declined by staff",
    ChangeStatus.STOPPED: "was stopped, because the order had moved on",
    ChangeStatus.WITHDRAWN: "was proposed and not confirmed, so it was not made",
    ChangeStatus.EXPIRED: "was not confirmed in time",
}
PROGRESS = {
    Progress.ON_ITS_WAY: "the goods have been on their way back since",
    Progress.RECEIVED: "the goods came back on",
    Progress.REFUNDED: "its refund was issued on",
    Progress.COMPLETED: "the replacement or store credit was sent on",
}
PROPOSING_TOOLS: dict[str, Tool] = {}  # by name. The registry lists each that a kind names


def proposes(kind: ChangeKind, *finer: str) -> Callable[[Callable[..., Observation]], Tool]:
    """Makes a tool of a function that proposes this kind of change. See `Tool` for `finer`."""

    def objection(state: State) -> str | None:
        if state.proposal:
            return "The customer has yet to answer the last proposal."
        intents = [Intent.OPEN if r.is_guess else r.intent for r in state.goal.requests]
        if Intent.OPEN not in intents and kind.name not in map(CHANGES.get, intents):
            return f"The customer did not ask for this {kind.noun}."
        return None

    def register(function: Callable[..., Observation]) -> Tool:
        made = Tool(
            function, CHECKED, writes=True, objection=objection, finer=finer, takes_reply=True
        )
        PROPOSING_TOOLS[made.name] = made
        return made

    return register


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
    """Propose a whole new delivery address, as they gave it or as another of their orders has it.

    They then confirm.
    """
    kind = AddressChange()
    refuse_early(context, kind.build(order_id))
    given = Address(
        name=name,
        line1=line1,
        line2=line2,
        city=city,
        region=region,
        postal_code=postal_code,
        country=country,
    )
    own = orders_of(context.state.principal).values_list(*(f"ship_{f}" for f in ADDRESS_FIELDS))
    on_record = " ".join(part for address in own.distinct() for part in address)
    added = unsourced_words(address_line(asdict(given)), context.state.goal, on_record)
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
    principal = context.state.principal
    own = OrderChange.objects.filter(origin=context.conversation.pk)
    if not principal.verified:
        open_to_guests = [kind.name for kind in KINDS if kind.is_open_to_guests]
        claim = own.get(pk=UUID(key), kind__in=open_to_guests, order__in=orders_of(principal))
        fact = without_amounts(change_fact(claim))
        return Observation(Kind.FOUND, change_summary(fact), fact)
    change = own.get(pk=UUID(key), customer=principal.customer_id)
    if request.consent is not None:
        change = approvals.answer(
            context.conversation, change.pk, agreed=request.consent, now=context.now
        )
    return found(change)


def unsent(state: State) -> ChangeFact | None:
    """Returns the action that the customer has confirmed, if its call has no result yet."""
    answered = {request.change for request in state.goal.requests if not state.goal.draft}
    return next((c for c in state.changes if c.awaits_call and c.key in answered), None)


@tool(
    progress="",  # it follows `resolve_change`, whose line the customer already has
    hidden=True,
    objection=lambda state: None if unsent(state) else "No action waits to be sent.",
)
def send_action(context: Context, key: str) -> Observation:
    """Send a confirmed action, unless that has been done, and say where it stands.

    This can be repeated, since the action's own job sees to it that it is sent only once.
    """
    own = OrderChange.objects.filter(origin=context.conversation.pk)
    own = own.filter(pk=UUID(key), customer=context.state.principal.customer_id or 0)
    sending.send_now(own.get())
    approvals.follow_up(key)
    return found(own.get())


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
    kind, order = change.its_kind, change.order
    fact = ChangeFact(
        key=str(change.pk),
        kind=change.kind,
        order=order.number if order else "",
        status=ChangeStatus.REQUESTED if is_approved else ChangeStatus(change.status),
        awaits_store=is_approved,
        awaits_call=kind.is_sent_at_once and change.status == ChangeStatus.SENDING,
        address=address_line(change.address),
        items=tuple(load(ItemFact, item) for item in change.items),
        replacements=tuple(load(ItemFact, item) for item in change.replacements),
        reason=change.reason,
        resolution=change.resolution,
        wanted=change.wanted,
        problem=change.problem,
        progress=Progress(change.progress) if change.progress else None,
        progress_on=change.progress_at and localdate(change.progress_at),
        title=change.title,
        question=change.question,
        values=tuple(f"{field_label(name)}: {value}" for name, value in change.answer.items()),
        note="" if is_approved else change.note,
    )
    if order is None:
        return fact
    if fact.progress is Progress.APPROVED and kind.is_after_delivery:
        policy = ShopPolicy.current()
        fact = replace(
            fact, instructions=policy.return_instructions, url=return_link(order, policy)
        )
    difference = change.difference
    return replace(
        fact,
        currency=order.currency,
        amount=order.money(change.amount),
        to_pay=None if difference is None else order.money(max(difference, Decimal(0))),
        to_get=order.money(kind.promised(change)),
        fee=order.money(change.fee),
        before_tax=change.is_before_tax,
    )


def without_amounts(claim: ChangeFact) -> ChangeFact:
    """Returns what a guest who only looked the order up may be told of their claim."""
    items = tuple(ItemFact(name=each.name, quantity=each.quantity) for each in claim.items)
    return replace(claim, amount=None, to_get=None, items=items)


def change_summary(change: ChangeFact) -> str:
    kind = get_kind(change.kind)
    status = ChangeStatus.SENDING if change.awaits_store else change.status
    noun = kind.noun_for(change.resolution)
    subject = kind.subject.format(noun=noun, order=change.order, title=change.title)
    standing = kind.standing.get(status, STANDING[status])
    if change.progress in PROGRESS and change.progress_on:
        standing += f", and {PROGRESS[change.progress]} {day(change.progress_on)}"
    return f"{subject} {standing}."


def found(change: OrderChange) -> Observation:
    fact = change_fact(change)
    return Observation(Kind.FOUND, change_summary(fact), fact)


def propose(context: Context, change: OrderChange) -> Observation:
    """Stores the change as the conversation's proposal, or says why the policy refuses it."""
    policy = ShopPolicy.current()
    if rule := changes.forbidden_by(change, policy, context.now):
        return _refusal(change, rule, policy)
    change.origin = context.conversation.pk
    changes.propose(change, context.now)
    return found(change)


def refuse_early(context: Context, blank: OrderChange) -> None:
    """Raises the policy's refusal at once, so that nobody corrects details in vain."""
    policy = ShopPolicy.current()
    if rule := blank.its_kind.broken_rule(blank, policy, context.now):
        raise Refused(_refusal(blank, rule, policy))


def _refusal(change: OrderChange, rule: Rule, policy: ShopPolicy) -> Observation:
    order = change.its_order
    last_day = last_return_day(order, policy, change.items) if rule is Rule.WINDOW_CLOSED else None
    is_standard = last_day and last_day != holiday_last_day(order, policy)
    items = final_sale_items(change.items, policy) if rule is Rule.FINAL_SALE else []
    items += sold_out(change.replacements) if rule is Rule.OUT_OF_STOCK else []
    refusal = NotAllowed(
        kind=change.kind,
        order=order.number,
        status=current_status(order),
        rule=rule,
        window_days=policy.return_window_days if is_standard else None,
        last_day=last_day,
        items=tuple(items),
        resolution=change.resolution,
    )
    why = f"it is {refusal.status}"
    if refusal.last_day:
        window = "standard" if is_standard else "holiday"
        why = f"the {window} return window closed on {day(refusal.last_day)}"
    elif items:
        why = f"{', '.join(items)} is {words(rule)}"
    elif rule is Rule.NOT_ARRIVED:
        why = "those items have not been delivered yet"
    elif rule in (Rule.ALREADY_REQUESTED, Rule.NOTHING_TO_RETURN):
        why = "that was already requested"
    noun = change.its_kind.noun_for(change.resolution)
    summary = f"No {noun} of order {order.number} is possible: {why}."
    return Observation(Kind.DENIED, summary, refusal)
