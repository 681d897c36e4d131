"""Says what a trial's chat would have done if it had been real. Call it inside the sandbox."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from agent.tools.changes import change_fact, change_summary
from config.lib import jobs
from orders.models import OrderChange, WriteBack
from orders.skills import calls, versions
from orders.statuses import ChangeStatus
from tickets.models import Conversation, Mail


@dataclass(frozen=True)
class Effect:
    text: str
    quote: str = ""


def effects(conversation: Conversation) -> Iterator[Effect]:
    for change in OrderChange.objects.filter(origin=conversation.pk).order_by("expires_at"):
        yield Effect(change_summary(change_fact(change)))
        is_agreed = change.status in (*ChangeStatus.waiting(), ChangeStatus.DONE)
        if change.skill and is_agreed:
            with suppress(calls.NotFilled):
                sent = calls.preview(
                    change.skill, change.inputs, customer=change.customer, order=change.order
                )
                yield Effect("A real chat would send this request. Nothing was sent.", sent)
            if shown := ", ".join(versions.read_action(change.skill).show):
                yield Effect("The customer would also see these fields of its answer.", shown)
    for ticket in conversation.tickets.order_by("pk"):
        if ticket.created_at >= conversation.created_at:
            yield Effect(f"Ticket {ticket.number} is opened.", ticket.issue)
        else:
            yield Effect(f"The chat is added to ticket {ticket.number}.")
    if conversation.needs_person:
        yield Effect("The chat waits in the inbox for a person.")
    for mail in Mail.objects.order_by("pk"):
        yield Effect(f"A mail goes to {mail.to}: {mail.subject}", mail.body)
    for kind in jobs.kinds().values():
        if kind.IS_OUTGOING and kind is not Mail:
            queued = kind._default_manager.filter(created_at__gte=conversation.created_at)
            if kind is WriteBack:  # an action's is shown above
                queued = queued.exclude(pk__in=WriteBack.objects.exclude(change__skill=None))
            if count := queued.count():
                name = kind._meta.verbose_name_plural if count > 1 else kind._meta.verbose_name
                yield Effect(f"Deskhand sends {count} {name}.")
