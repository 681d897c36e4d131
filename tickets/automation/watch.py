"""The parcel watch: one ticket for an order in trouble, kept up to date until it is delivered."""

from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from orders.delivery import Finding, findings, is_delivered, whereabouts
from orders.models import Event, Order
from orders.statuses import OrderStatus, Trouble
from tickets import packing_tasks, ticketing
from tickets.automation import batches, notices, rules
from tickets.limits import Limit
from tickets.models import Ticket, TicketEvent, TicketRule, TicketSettings

WATCH = "the parcel watch"
DAY = timedelta(days=1)
INHERITED = Limit("tickets for trouble that was there before the import", 20, DAY)
ABOUT_DELIVERY = Ticket.about(category__in=[Ticket.Category.DELIVERY, Ticket.Category.DAMAGE])
ABOUT_TROUBLE = ~Q(trouble="") | Q(source=Ticket.Source.STAFF)  # not a question that was answered


def sweep(now: datetime | None = None) -> None:
    now = now or timezone.now()
    follow_parcels(now)
    batches.for_each(packing_tasks.of_closed_orders(), partial(packing_tasks.end, now=now))
    desk = TicketSettings.current()
    if desk.watch_parcels:
        report_trouble(desk, now)


def report_trouble(desk: TicketSettings, now: datetime) -> None:
    unreported = Order.objects.exclude(pk__in=_followed().values("order"))
    unreported = unreported.filter(is_erased=False)  # its status can no longer change
    found = findings(unreported, desk.pickup_after_days, now)
    earliest = found[-1].since if found else now
    resolved = Ticket.objects.filter(
        ABOUT_DELIVERY, ABOUT_TROUBLE, status_since__gte=earliest
    ).values("order")
    dealt_with = dict(resolved.annotate(at=Max("status_since")).values_list("order", "at"))

    daily, spent = Limit("watch tickets", desk.watch_daily_limit, DAY), set[Limit]()
    for finding in found:
        is_inherited = finding.since < finding.order.first_seen_at
        limit = INHERITED if is_inherited else daily
        dealt_with_at = dealt_with.get(finding.order.pk)
        if limit in spent or (dealt_with_at and dealt_with_at >= finding.since):
            continue
        # A chat or another scheduler may have been first.
        with batches.skip_on_failure(finding.order), suppress(ticketing.AlreadyOpen):
            if not _report(finding, limit, is_inherited, now):
                spent.add(limit)


@transaction.atomic
def _report(finding: Finding, limit: Limit, is_inherited: bool, now: datetime) -> bool:
    """Open or reopen the order's ticket, or return False if the daily limit is reached.

    Taking from the limit locks its row, so two workers cannot both open a ticket.
    """
    if not limit.take("", now):
        return False
    order, trouble = finding.order, finding.trouble
    earlier = order.tickets.filter(ABOUT_DELIVERY, ABOUT_TROUBLE | Ticket.UNRESOLVED).order_by("pk")
    if earlier.filter(Ticket.UNRESOLVED | Q(status_since__gte=finding.since)).exists():
        raise ticketing.AlreadyOpen
    category = Ticket.Category.DAMAGE if trouble is Trouble.DAMAGED else Ticket.Category.DELIVERY
    if ticket := earlier.filter(Ticket.about(category=category), merged_into=None).last():
        ticketing.change(ticket, WATCH, now, status=Ticket.Status.OPEN, trouble=trouble)
        Event.objects.create(kind=Event.Kind.PARCEL_CHANGED, subject=str(ticket.pk))
        return True
    ticket = Ticket(order=order, parcel=finding.parcel, category=category, trouble=trouble)
    ticket.source, ticket.is_inherited = Ticket.Source.WATCH, is_inherited
    ticket.issue = f"{order}: {ticket.get_trouble_display().lower()}.\n{whereabouts(order)}"
    ticketing.create(ticket, WATCH, now)
    return True


def follow_parcels(now: datetime) -> None:
    followed = _followed().select_related("order").prefetch_related("order__shipments__events")
    moved = [
        ticket.pk
        for ticket in followed.iterator(500)
        if ticket.order and whereabouts(ticket.order) != ticket.whereabouts
    ]
    batches.for_each(_followed().filter(pk__in=moved), partial(_follow, now=now))


def _followed() -> QuerySet[Ticket]:
    return Ticket.objects.unresolved().filter(ABOUT_DELIVERY).exclude(order=None)


def _follow(locked: Ticket, now: datetime) -> None:
    assert locked.order
    order, news = locked.order, whereabouts(locked.order)
    if news == locked.whereabouts:
        return
    ticketing.change(locked, WATCH, now, whereabouts=news, draft="")
    ticketing.note(locked, WATCH, TicketEvent.Kind.MOVED, text=news)
    _update_trouble(locked, now)
    rules.apply(TicketRule.When.PARCEL_CHANGED, locked.pk, now)
    locked.refresh_from_db()
    if locked.status == Ticket.Status.RESOLVED:
        return
    customer_knows = locked.conversations.exists()
    if is_delivered(order) and _ends_with_delivery(locked):
        if customer_knows and not locked.is_with_staff:
            notices.tell_customer(locked, _delivered_notice(locked, order), "delivered")
        ticketing.close(locked, "delivered", Ticket.ClosedFor.DELIVERY, now)
    elif (
        OrderStatus(order.status).closed and not customer_knows and not locked.holds_other_matters()
    ):
        ticketing.close(locked, f"the order was {order.status}", Ticket.ClosedFor.DELIVERY, now)
    else:
        Event.objects.create(kind=Event.Kind.PARCEL_CHANGED, subject=str(locked.pk))


def _update_trouble(locked: Ticket, now: datetime) -> None:
    """Update the ticket's trouble, which rules and triage go by: a late parcel may get lost."""
    if locked.category == Ticket.Category.DELIVERY and not locked.is_disputed:
        order = Order.objects.filter(tickets=locked)
        if found := findings(order, TicketSettings.current().pickup_after_days, now):
            ticketing.change(locked, WATCH, now, trouble=found[0].trouble)


def _ends_with_delivery(ticket: Ticket) -> bool:
    if not ticket.trouble and ticket.conversations.filter(needs_person=True).exists():
        return False  # it is about the wish for a person, who has not come yet
    outlasts = ticket.is_disputed or ticket.trouble == Trouble.DAMAGED
    outlasts = outlasts or ticket.holds_other_matters()
    return ticket.category == Ticket.Category.DELIVERY and not outlasts


def _delivered_notice(ticket: Ticket, order: Order) -> str:
    with translation.override(ticket.language or "en"):
        return _(
            "Order %(order)s is now recorded as delivered, so we have closed ticket %(ticket)s. "
            "If it has not reached you, tell us and we will open it again."
        ) % {"order": order.number, "ticket": ticket.number}
