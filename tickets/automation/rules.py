"""Applies the rules that staff write. No rule's action sets off a rule, so they cannot loop."""

import re
from datetime import datetime, timedelta
from functools import partial

from django.db.models import Exists, OuterRef, Q, QuerySet

from tickets import ticketing
from tickets.automation import batches, notices
from tickets.inbox.staff import colleagues
from tickets.models import Message, Ticket, TicketEvent, TicketRule

When = TicketRule.When


def matching(rule: TicketRule, now: datetime) -> QuerySet[Ticket]:
    """Return the unresolved tickets that meet the rule's conditions. The preview shows these."""
    conditions = {
        "status": rule.if_status,
        "category": rule.if_category,
        "priority__gte": rule.if_priority,
        "source": rule.if_source,
        "trouble": rule.if_trouble,
        "language": rule.if_language,
        "tags": rule.if_tag_id,
        "order__total__gt": rule.if_total_above,
    }
    given = {name: value for name, value in conditions.items() if value not in (None, "")}
    tickets = Ticket.objects.unresolved().filter(**given)
    if rule.if_unassigned:
        tickets = tickets.exclude(owner__in=colleagues("tickets.change_ticket"))
    if rule.when == When.TIME_PASSED:
        tickets = tickets.filter(status_since__lte=now - timedelta(hours=rule.hours or 0))
    return tickets.filter(_mentions(rule.if_words))


def apply(when: TicketRule.When, ticket_id: int, now: datetime) -> None:
    for rule in TicketRule.objects.filter(active=True, when=when):
        ticket = matching(rule, now).filter(pk=ticket_id)
        if when == When.CREATED:  # a mail thread's ticket is triaged again when it is taken up
            ticket = ticket.exclude(pk__in=rule.acted_on.all())
        batches.for_each(ticket, partial(_act, rule, now=now))


def apply_timed(now: datetime) -> None:
    """Apply the timed rules, each at most once to a ticket."""
    for rule in TicketRule.objects.filter(active=True, when=When.TIME_PASSED):
        due = matching(rule, now).exclude(pk__in=rule.acted_on.all())
        batches.for_each(due, partial(_act, rule, now=now))


def _mentions(words: str) -> Q:
    written = Message.objects.filter(
        conversation__tickets=OuterRef("pk"), author=Message.Author.CUSTOMER
    )
    found = Q()
    for word in filter(None, map(str.strip, re.split("[,，、]", words))):
        found |= Q(issue__icontains=word) | Q(Exists(written.filter(text__icontains=word)))
    return found


def _may_write(rule: TicketRule, ticket: Ticket) -> bool:
    """Keep a general rule from writing to a customer who has not written to us."""
    if ticket.source != Ticket.Source.WATCH or ticket.conversations.exists():
        return True
    return bool(rule.if_source or rule.if_trouble) and not ticket.is_inherited


def _act(rule: TicketRule, locked: Ticket, now: datetime) -> None:
    cause, is_first_time = f"rule “{rule}”", not rule.acted_on.contains(locked)
    rule.acted_on.add(locked)
    owner = colleagues("tickets.change_ticket").filter(pk=rule.assign_to_id or 0).first()
    if owner or rule.set_priority:
        priority = rule.set_priority or locked.priority
        ticketing.change(locked, cause, now, owner=owner or locked.owner, priority=priority)
    if rule.add_tag:
        ticketing.set_tags(locked, cause, {*locked.tags.all(), rule.add_tag})
    # Only once, or it and an out-of-office could answer each other for ever.
    if rule.reply and is_first_time and _may_write(rule, locked):
        notices.tell_customer(locked, rule.reply, cause)
    if rule.notify:
        notices.tell_staff(rule.notify, f"{rule}: ticket {locked}", [locked])
        ticketing.note(locked, cause, TicketEvent.Kind.NOTIFIED, text=rule.notify)
    if rule.close:
        ticketing.close(locked, cause, Ticket.ClosedFor.RULE, now)
