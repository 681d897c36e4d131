"""Playbooks that report on an order: where it is, what it holds, and whether it was refunded."""

from collections.abc import Iterable, Iterator

from django.utils.translation import gettext as _

from agent.core.facts import OrderFact, Passages
from agent.core.goal import Claim, Intent, Request
from agent.core.problems import problems
from agent.core.state import State
from agent.core.steps import Action, Button
from agent.deciders.playbooks.needs import Act, Need, Say, ask_for_person, choice
from agent.deciders.playbooks.tickets import report_problem, what_to_tell
from agent.deciders.playbooks.which_order import not_found, offer_other_orders, which_orders
from agent.replies import delivery
from agent.replies.changes import about_refunds, refund_changes, sending_instructions
from agent.replies.charges import about_charges
from agent.replies.formats import every, paragraph
from orders.statuses import OrderStatus, ShipmentStatus, Trouble


def order_status(request: Request, state: State) -> Need:
    orders: list[OrderFact] = []
    if request.orders or not request.parcels or not state.principal.verified:
        found = which_orders(request, state)
        if not isinstance(found, list):
            return found
        orders = found

    shipped = [number for order in orders for number in worth_tracking(order)]
    if need := next_to_track([*shipped, *request.parcels], state) or report_problem(state):
        return need

    parcels = [
        p for number in request.parcels if number not in shipped if (p := state.parcel(number))
    ]
    misses = [not_found(number) for number in request.orders if not state.order(number)]
    misses += [_not_tracked(number) for number in request.parcels if not state.parcel(number)]
    if not orders and not parcels:
        return offer_other_orders(request, state, misses)
    answers = [status_of(order, state) for order in orders]
    answers += [delivery.about_parcel(p) + _about_tickets(p.order, state) for p in parcels]
    text = "\n\n".join([*map(paragraph, answers), *misses])
    if problems(state):
        return Say(text, what_to_tell(state))
    if any(len(order.tracking_numbers) > 1 for order in orders):
        return Say(text, "Nothing is wrong: tell the customer about each of the parcels.")
    if any(order.status is OrderStatus.UNKNOWN for order in orders):
        because = "The records give no status: say so, and offer a person."
        return Say(text, because, buttons=(ask_for_person(),))
    because = "Nothing is wrong, so no ticket is needed: tell the customer what was found."
    return Say(text, because, buttons=tuple(not_received(orders, state)))


def next_to_track(numbers: Iterable[str], state: State) -> Act | None:
    for number in numbers:
        track = Action.of("track_shipping", tracking_number=number)
        if not state.parcel(number) and not state.has_done(track):
            return Act(track, "It has shipped, so the carrier knows where it is: track the parcel.")
    return None


def not_received(orders: list[OrderFact], state: State) -> Iterator[Button]:
    """Yields the button with which the customer can dispute a reported delivery."""
    for order in orders if len(orders) == 1 else ():
        parcels = {parcel.status for parcel in map(state.parcel, order.tracking_numbers) if parcel}
        if order.status is OrderStatus.DELIVERED or ShipmentStatus.DELIVERED in parcels:
            label = _("I haven't received it")
            claims = (Claim.DISPUTES_DELIVERY,)
            yield choice(label, Request(Intent.ORDER_STATUS, label, claims=claims), order.number)


def worth_tracking(order: OrderFact) -> tuple[str, ...]:
    return () if order.status.closed else order.tracking_numbers


def _not_tracked(number: str) -> str:
    return _("None of your orders has the tracking number %(tracking)s.") % {"tracking": number}


def status_of(order: OrderFact, state: State) -> list[str]:
    parcels = [parcel for number in worth_tracking(order) if (parcel := state.parcel(number))]
    sentences = [] if parcels else delivery.about_order(order)
    if len(parcels) > 1:
        sentences.append(delivery.about_split(order, parcels))
    else:
        whereabouts = delivery.about_parcel(parcels[0]) if parcels else []
        sentences += [*whereabouts, *delivery.about_contents(order)]
    if order.status.may_be_unshipped or order.not_shipped:
        sentences += delivery.about_note(order)  # a pre-order's date stands there
    return sentences + _about_tickets(order.number, state)


def _about_tickets(order: str, state: State) -> list[str]:
    troubles = {problem.trouble for problem in problems(state) if problem.order == order}
    tickets = state.tickets_for(order)
    if not troubles or not tickets:
        return []
    return delivery.about_ticket(tickets[0], disputed=Trouble.NOT_RECEIVED in troubles)


def order_details(request: Request, state: State) -> Need:
    orders = which_orders(request, state, verified=True)
    if not isinstance(orders, list):
        return orders
    because = "The order is read: say what it holds and what it cost."
    is_unexplained = any(order.charges == "do_not_add_up" for order in orders)
    buttons = (ask_for_person(),) if is_unexplained else ()
    return Say("\n\n".join(map(details_of, orders)), because, buttons=buttons)


def details_of(order: OrderFact) -> str:
    items = every([item.label for item in order.items])
    values = {"order": order.number, "items": items, "address": order.address}
    holds = _("Order %(order)s holds %(items)s.") if items else _("Order %(order)s lists no items.")
    address = _("Its delivery address is %(address)s.")
    if not order.address:
        address = _("I have no delivery address on record.")
    paragraphs = [
        paragraph([holds % values, *delivery.about_contents(order), address % values]),
        about_charges(order),
        paragraph([*(about_refunds(order) if order.refunds else ()), *delivery.about_note(order)]),
    ]
    return "\n\n".join(filter(None, paragraphs))


def refund_status(request: Request, state: State) -> Need:
    orders = which_orders(request, state, verified=True, fits=_may_have_refund)
    if not isinstance(orders, list):
        return orders
    if need := report_problem(state):
        return need
    answers = []
    for order in orders:
        sentences = about_refunds(order)
        if tickets := state.tickets_for(order.number):
            sentences += delivery.about_ticket(tickets[0], disputed=False)
        followed = (each for each in refund_changes(order) if each.progress)
        answers += [paragraph(sentences), *sending_instructions(followed)]
    because = "The records are read: say what they show about a refund."
    if any(order.refunds or order.status is OrderStatus.REFUNDED for order in orders):
        return Say("\n\n".join(answers), because)
    search = Action.of("search_help", question=_("How long does a refund take?"))
    if (result := state.result_of(search)) is None:
        return Act(search, "No refund is recorded yet: find out how long one takes.")
    found = result.fact
    source = found.passages[0] if isinstance(found, Passages) and found.is_sure else None
    return Say("\n\n".join([*answers, source.text] if source else answers), because, source=source)


def _may_have_refund(order: OrderFact) -> bool:
    return bool(order.status.closed or order.refunds or refund_changes(order))
