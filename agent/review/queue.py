"""The lists of runs: those that wait for review, those that have had it, and all of them."""

from datetime import date, datetime, time

from django.contrib.auth.models import User
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from agent.models import Run
from agent.models.concerns import ANALYST, Concern
from orders.numbers import order_key, without_label
from tickets.models import Conversation, Message, Ticket


def readable_by(staff: User) -> QuerySet[Run]:
    if staff.has_perm("agent.read_analyst_run"):
        return Run.objects.all()
    return Run.objects.exclude(toolset=ANALYST)


def waiting() -> QuerySet[Run]:
    """No run of the analyst's has a concern, so anyone who reviews may read all of these."""
    return Run.objects.filter(concerns__gt=0, verdict=None).order_by("-concerns", "-created_at")


def counts(runs: QuerySet[Run]) -> tuple[int, dict[Concern, int]]:
    """In all, and for each concern. A run may have several."""
    groups = dict(runs.order_by().values_list("concerns").annotate(runs=Count("*")))
    each = {
        concern: sum(count for concerns, count in groups.items() if concerns & concern)
        for concern in Concern
    }
    return sum(groups.values()), each


def having(concern: Concern) -> Q:
    """As a list of values, which an index can serve where a bit mask cannot."""
    return Q(concerns__in=[each for each in range(sum(Concern) + 1) if each & concern])


def matching(words: str) -> Q:
    said = Message.objects.filter(text__icontains=words)
    theirs = Conversation.objects.filter(
        Q(customer__name__icontains=words)
        | Q(customer__email__icontains=words)
        | Q(contact_email__icontains=words)
    )
    tickets = Ticket.objects.filter(Ticket.numbered(words) | Q(issue__icontains=words))
    order = order_key(without_label(words))
    return (
        Q(message__in=said.filter(author=Message.Author.CUSTOMER))
        | Q(reply__in=said.filter(author=Message.Author.AGENT))
        | Q(conversation__in=theirs)
        | Q(ticket__in=tickets)
        | Q(question__icontains=words)
        | (Q(order_key=order) if order else Q())
    )


def on_days(first: date | None, last: date | None) -> Q:
    zone = timezone.get_current_timezone()
    since = Q(created_at__gte=datetime.combine(first, time.min, zone)) if first else Q()
    return since & (Q(created_at__lte=datetime.combine(last, time.max, zone)) if last else Q())


def rows(runs: QuerySet[Run], start: int, stop: int) -> list[Run]:
    """The ids come first, so that only a page of runs is joined to all that a row shows."""
    ids = list(runs.values_list("pk", flat=True)[start:stop])
    shown = ("message", "reply", "conversation__customer", "ticket", "asked_by", "verdict")
    found = Run.objects.select_related(*shown).order_by().in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]
