"""The tools for an order's items: an edit before shipping, a return or exchange, and a claim."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from agent.core.customer_words import in_customers_words, unsourced_words
from agent.core.facts import TicketFact
from agent.core.goal import Goal
from agent.core.steps import Kind, Observation
from agent.languages.phrases import says
from agent.tools.changes import TIDIED_WORDS, propose, proposes, refuse_early
from agent.tools.dispatcher import Refused
from agent.tools.references import OwnOrder
from agent.tools.tickets import PASSED_ON, open_ticket
from agent.tools.tool import Context, tool
from orders.catalogue import find_variants
from orders.changes import lock_order
from orders.changes.items import (
    Swap,
    Swaps,
    chosen_lines,
    listing,
    ordered_lines,
    stored,
    wanted_variant,
)
from orders.changes.kinds.claim import PROBLEMS, Claim
from orders.changes.kinds.edit import Edit
from orders.changes.kinds.returns import Return, returnable
from orders.delivery import current_status
from orders.models import Order, ShopPolicy, Variant
from orders.numbers import name_key
from orders.payments import return_value
from orders.records import ItemRecord
from orders.statuses import Trouble
from tickets import claims
from tickets.models import Ticket

EACH_UNIT = "Name or SKU, once for each unit"
VARIANTS = "the SKU or the options (such as 'Blue / M') that they want, for each unit in turn"
MOST_LISTED = 40  # variants, when a model has named none of them

Names = Annotated[
    Sequence[Annotated[str, Field(max_length=500)]],
    Field(max_length=50),
    BeforeValidator(lambda value: [value] * bool(value) if isinstance(value, str) else value),
]


@proposes(Edit())
def edit_order(
    context: Context,
    order_id: OwnOrder,
    swap: Annotated[Names, Field(description=f"Items to get in another variant. {EACH_UNIT}")] = (),
    wanted: Annotated[Names, Field(description=f"For a swap: {VARIANTS}")] = (),
    remove: Annotated[Names, Field(description=f"Items to take off. {EACH_UNIT}")] = (),
    add: Annotated[Names, Field(description=f"More of the order's items. {EACH_UNIT}")] = (),
    other: Annotated[
        str, Field(max_length=2000, description="Instead of those: any other wish, for staff")
    ] = "",
) -> Observation:
    """Propose changing an order's items before it ships, all in one call. They then confirm."""
    order, ordered = order_id, ordered_lines(order_id)
    is_exact = bool(swap or remove or add)
    if other and not is_exact and current_status(order).may_be_unshipped:
        return _leave_to_staff(context, order, other)
    refuse_early(context, Edit().build(order))
    if other or not is_exact or bool(swap) != bool(wanted):
        raise _denied("Give `swap` and `wanted`, which go together, `remove` or `add`; or `other`.")
    places = _take_units(ordered, [*swap, *remove])
    if len(remove) == sum(item.units for item in ordered):
        raise _denied("That would leave nothing. Use cancel_order if they want none of it.")
    swaps = _read_swaps(ordered, places[: len(swap)], wanted, may_be_same=False) if swap else {}
    if swaps is None or any(ordered[place].quantity is None for place in places):
        parts = {"swap": swap, "for": wanted, "remove": remove, "add": add}
        wish = "; ".join(f"{verb} {', '.join(names)}" for verb, names in parts.items() if names)
        return _leave_to_staff(context, order, wish)
    removed = Counter(places[len(swap) :])
    added = Counter(_take_units(ordered, [name])[0] for name in add)
    return propose(context, Edit().of(order, swaps=swaps, remove=removed, add=added))


def _leave_to_staff(context: Context, order: Order, wish: str) -> Observation:
    issue = f"Edit order {order.number} before it ships: {wish}"
    opened = open_ticket(context, issue, order.number, Ticket.Category.CHANGE)
    return replace(opened, summary=f"{opened.summary} The order is unchanged until staff edit it.")


@proposes(Return(), "wanted")
def request_return(
    context: Context,
    order_id: OwnOrder,
    items: Annotated[Names, Field(description=f"{EACH_UNIT}; empty for everything")] = (),
    return_reason: Annotated[
        str, Field(max_length=500, description="In the customer's words, if they gave one")
    ] = "",
    resolution: Literal["refund", "exchange", "store_credit"] = "refund",
    wanted: Annotated[Names, Field(description=f"For an exchange: {VARIANTS}")] = (),
) -> Observation:
    """Propose returning items for a refund, store credit or an exchange. They then confirm."""
    order, ordered, goal = order_id, ordered_lines(order_id), context.state.goal
    places = _take_units(ordered, items, returnable(order, ordered))
    units = Counter(places) or Counter({place: item.units for place, item in enumerate(ordered)})
    reason = " ".join(in_customers_words(return_reason, goal)[:500].split())
    swaps, in_words = None, ""
    if resolution == "exchange" and wanted:
        places = places or list(units.elements())
        swaps = _read_swaps(ordered, places, wanted, may_be_same=True)
        in_words = "" if swaps else _in_their_words(wanted, ordered, goal)
    problem = next((each for each in PROBLEMS if says(reason, goal.language, each)), "")
    details = {"reason": reason, "problem": problem, "resolution": resolution, "wanted": in_words}
    return propose(context, Return().of(order, units, swaps or {}, **details))


def _in_their_words(wanted: Sequence[str], ordered: Sequence[ItemRecord], goal: Goal) -> str:
    """Returns what they want instead of an item that the catalogue lacks."""
    text = " ".join(", ".join(dict.fromkeys(wanted)).split())[:200]
    added = unsourced_words(text, goal, " ".join(item.name for item in ordered))
    are_sizes = all(word.isalpha() and len(word) <= 3 for word in added)  # such as "XL"
    if len(added) > TIDIED_WORDS or not are_sizes:
        raise _denied("Give what they want instead in their own words.")
    return text


@tool(progress=PASSED_ON, writes=True, lookup=True)
def report_item_problem(
    context: Context,
    order_id: OwnOrder,
    problem: Literal["damaged", "wrong", "missing", "faulty", "other"],
    items: Annotated[Names, Field(description=EACH_UNIT)] = (),
    details: Annotated[str, Field(max_length=2000, description="What happened")] = "",
    remedy: Annotated[
        Literal["replacement", "refund"] | None, Field(description="If they have said which")
    ] = None,
) -> Observation:
    """Open a claim for goods that are damaged, wrong, missing or faulty, or under warranty.

    Do so as soon as the item is known. Call it again to add the remedy that they prefer.
    """
    order, ordered, policy = order_id, ordered_lines(order_id), ShopPolicy.current()
    # Staff who decide a claim lock its order and then its ticket, so this does the same.
    lock_order(order.pk)
    places = _take_units(ordered, items, returnable(order, ordered))
    if not places and sum(item.units for item in ordered) == 1:
        places = [0]
    chosen = chosen_lines(ordered, Counter(places))
    which = listing(stored(chosen)) or "items not named"
    what = "A problem" if problem == "other" else problem.capitalize()
    prefers = f" They would prefer a {remedy}." if remedy else ""
    is_verified = context.state.principal.verified
    guest = "" if is_verified else " The visitor knew the order's details, but is not verified."
    issue = f"{what}: {which}, from order {order.number}.{prefers}{guest}\n\n{details}".strip()
    opened = open_ticket(context, issue, order.number, _category(context, order))
    assert isinstance(opened.fact, TicketFact)

    claim = Claim().build(
        order,
        amount=return_value(order, chosen) if chosen else None,
        items=stored(chosen),
        problem=problem,
        resolution=remedy or "",
    )
    claim.origin = context.conversation.pk
    ticket = Ticket.objects.get(Ticket.numbered(opened.fact.number))
    if not Claim().broken_rule(claim, policy, context.now):
        claim = claims.file(claim, ticket, context.now, is_verified=is_verified)
    wants_photo = problem in policy.photo_problems and not claims.has_photo(ticket)
    sentences = [
        opened.summary,
        "Staff decide on a replacement or a refund.",
        f"The customer prefers: {claim.resolution or 'not said yet'}.",
        "The shop asks for a photo, which they can send here." * wants_photo,
    ]
    fact = replace(opened.fact, remedy=claim.resolution, wants_photo=wants_photo)
    return replace(opened, summary=" ".join(sentences).strip(), fact=fact)


def _category(context: Context, order: Order) -> Ticket.Category:
    """A problem that follows a refused return is the same matter, so it joins that ticket."""
    tickets = context.conversation.tickets.unresolved().filter(order=order)
    is_reported = tickets.filter(category=Ticket.Category.DAMAGE).exists()
    refused = tickets.filter(category=Ticket.Category.CHANGE, trouble=Trouble.RETURN_REFUSED)
    return Ticket.Category.DAMAGE if is_reported or not refused.exists() else Ticket.Category.CHANGE


def _take_units(
    ordered: Sequence[ItemRecord], names: Sequence[str], left: Sequence[int] = ()
) -> list[int]:
    """Returns the place in the order of the unit that each SKU or name means.

    Two lines of one item may have cost different amounts, so one with units `left` comes first.
    """
    left = left or [item.units for item in ordered]
    taken: list[int] = []
    for name in names:
        matches = [
            place
            for place, item in enumerate(ordered)
            if name.casefold() == item.sku.casefold() or name_key(name) == name_key(item.name)
            if item.quantity is None or taken.count(place) < item.quantity
        ]
        if not (name and matches):
            raise _denied(
                f"The order does not hold those items. It has: {listing(stored(ordered))}."
            )
        taken.append(min(matches, key=lambda place: taken.count(place) >= left[place]))
    return taken


def _read_swaps(
    ordered: Sequence[ItemRecord],
    places: Sequence[int],
    wanted: Sequence[str],
    *,
    may_be_same: bool,
) -> Swaps | None:
    """Returns the swap for the unit at each place, or None if the catalogue lacks one of them."""
    if len(wanted) not in (1, len(places)):
        raise _denied("Give one variant in `wanted` for each unit, in the same order.")
    current = find_variants([(item.sku, item.name) for item in ordered])
    if any(current[place] is None for place in places):
        return None
    swaps = Counter[Swap]()
    pairs = Counter(zip(places, wanted if wanted[1:] else [*wanted] * len(places), strict=True))
    for (place, words), count in pairs.items():
        old = current[place]
        assert old
        if (new := wanted_variant(old, words)) is None:
            raise _denied(f"{old.product} has no such variant. {_choices(old)}")
        if new == old and not may_be_same:
            raise _denied(f"The order has {old} already. {_choices(old)}")
        swaps[Swap(place, old, new)] += count
    return swaps


def _choices(variant: Variant) -> str:
    there = [each for each in variant.product.variants.all() if each.is_in_stock() is not False]
    names = (" / ".join(dict(each.options).values()) or each.sku for each in there[:MOST_LISTED])
    return f"Those that are not sold out: {'; '.join(names) or 'none'}."


def _denied(why: str) -> Refused:
    return Refused(Observation(Kind.DENIED, why))
