"""Opening the chat: go on with the browser's conversation, or begin afresh."""

import uuid
from dataclasses import dataclass

from django.utils.translation import gettext as _

from agent.channels.widget.login import vouched_email
from agent.channels.widget.visitor import Visitor
from orders.services import customer_with_email


@dataclass(frozen=True)
class Session:
    token: str
    resumed: bool
    name: str
    notice: str


def open_session(known: Visitor | None, login: str) -> Session:
    """A conversation goes on only for whoever began it: the same customer, or still a guest."""
    email = vouched_email(login) if login else None
    customer = customer_with_email(email) if email else None
    customer_id = customer.pk if customer else None
    same = known if known and known.customer_id == customer_id and not known.has_lapsed else None
    same = None if same and same.was_erased else same
    refused = _("We couldn't sign you in, so you are a guest here. Reloading the page may help.")
    return Session(
        token=(same or Visitor(uuid.uuid4(), customer_id)).token,
        resumed=same is not None,
        name=customer.name if customer else "",
        notice=refused if login and not customer else "",
    )
