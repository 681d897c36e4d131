"""Fills in a saved reply's variables, from only what the reader has proved to be theirs."""

from collections.abc import Sequence
from typing import TypeVar
from uuid import UUID

from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404

from config.lib.admin import requires
from orders.carriers.known import tracking_link
from orders.delivery import current_status
from orders.models import Customer, Order
from orders.statuses import OrderStatus
from tickets import placeholders
from tickets.customer_panel.contact import Contact
from tickets.inbox.views import may_act, staff_of, whole_number
from tickets.models import Conversation, DeskSettings, SavedReply, Ticket

Row = TypeVar("Row")
TITLES = ("mr", "mrs", "ms", "miss", "mx", "dr", "prof")


@may_act
def for_conversation(request: HttpRequest, pk: UUID) -> JsonResponse:
    conversation = get_object_or_404(Conversation, pk=pk)
    tickets = list(conversation.tickets.unresolved().select_related("order"))
    discussed = conversation.runs.exclude(order_key="").values_list("order_key", flat=True)
    keys = {*discussed, *(each.order.key for each in tickets if each.order)}
    orders = Contact(conversation).orders
    order = _only(list((orders.filter(key__in=keys) if keys else orders)[:2]))
    reports = [each for each in tickets if not each.is_task]
    return _filled(request, conversation.customer, order, _only(reports or tickets))


@requires("tickets.change_conversation", "tickets.view_ticket")
def for_ticket(request: HttpRequest, pk: int) -> JsonResponse:
    contact = Contact.of_ticket(get_object_or_404(Ticket, pk=pk))
    assert contact.ticket
    order = contact.ticket.order
    if order and contact.conversation and not contact.may_hear_of(order):
        order = None
    return _filled(request, contact.customer, order, contact.ticket)


def _only(candidates: Sequence[Row]) -> Row | None:
    """Return the only candidate, or None if staff must say which one they mean."""
    return candidates[0] if len(candidates) == 1 else None


def _filled(
    request: HttpRequest, customer: Customer | None, order: Order | None, ticket: Ticket | None
) -> JsonResponse:
    saved = get_object_or_404(SavedReply, pk=whole_number(request.GET.get("reply", "")))
    values = {
        "first_name": _first_name(customer.name) if customer else "",
        "ticket_number": ticket.number if ticket else "",
        "shop_name": DeskSettings.current().shop_name,
        "staff_name": staff_of(request).first_name,
    }
    text = placeholders.fill(saved.text, values | (_about(order) if order else {}))
    return JsonResponse({"text": text, "unfilled": placeholders.unfilled(text)})


def _about(order: Order) -> dict[str, str]:
    status = current_status(order)
    links = [tracking_link(parcel) for parcel in order.shipments.all()]
    return {
        "order_number": order.number,
        "order_status": "" if status is OrderStatus.UNKNOWN else status.value,
        "tracking_link": " ".join(links) if all(links) else "",
    }


def _first_name(name: str) -> str:
    """Read "Ann Lee", "Lee, Ann" and "Dr. Ann Lee". An initial or a title alone gives nothing."""
    before, _, after = name.partition(",")
    words = (after if after and len(before.split()) == 1 else before).split()
    if words and words[0].rstrip(".").lower() in TITLES:
        words = words[1:] if len(words) > 2 else []
    return words[0] if words and not words[0].endswith(".") and "@" not in words[0] else ""
