"""Opening the chat: go on with the browser's conversation, or begin afresh."""

import uuid
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from agent.channels.widget.login import vouched_email
from agent.channels.widget.visitor import Visitor
from orders.records.saving import customer_with_email
from tickets.models import Conversation

RESUMED_WITHIN = timedelta(days=1)


@dataclass(frozen=True)
class Session:
    token: str
    resumed: bool
    name: str
    notice: str


def open_session(known: Visitor | None, login: str, *, resumes: bool = False) -> Session:
    """A conversation goes on only for whoever began it: the same customer, or still a guest.

    A new tab has no token, and asks to resume the signed-in customer's latest chat.
    """
    email = vouched_email(login) if login else None
    customer = customer_with_email(email) if email else None
    customer_id = customer.pk if customer else None
    same = known if known and known.customer_id == customer_id and not known.has_lapsed else None
    same = None if same and same.was_erased else same
    if same is None and resumes and customer_id:
        same = _latest_chat(customer_id)
    refused = _("We couldn't sign you in, so you are a guest here. Reloading the page may help.")
    return Session(
        token=(same or Visitor(uuid.uuid4(), customer_id)).token,
        resumed=same is not None,
        name=customer.name if customer else "",
        notice=refused if login and not customer else "",
    )


def _latest_chat(customer_id: int) -> Visitor | None:
    """Not one that a guest opened with a code: that browser may still hold its token."""
    own = Conversation.objects.filter(customer=customer_id, channel="chat", verified_until=None)
    if (last := own.order_by("last_message_at").last()) is None:
        return None
    is_recent = last.last_message_at > timezone.now() - RESUMED_WITHIN
    return (
        Visitor(last.pk, customer_id) if is_recent or last.needs_person or last.owner_id else None
    )
