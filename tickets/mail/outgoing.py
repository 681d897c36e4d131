"""Turns a conversation's messages into queued mail, and signs the link that confirms a change."""

import re
from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from orders.models import OrderChange
from tickets.limits import Limit
from tickets.mail import ids
from tickets.models import Conversation, IncomingMail, Message

PER_THREAD = Limit("automatic mails to a thread in a day", 6, timedelta(days=1))
PER_ADDRESS = Limit("automatic mails to an address in a day", 15, timedelta(days=1))
MOST_REFERENCES = 20
LINK_HOURS = 48
LINK_SALT = "deskhand.confirm"


def cancel_seen(conversation: Conversation) -> None:
    """Cancel the waiting mails for messages that the chat page is now fetching."""
    if conversation.subject:
        waiting = conversation.mails.filter(attempts=0, due_at__gt=timezone.now())
        waiting.filter(message__sequence__lte=conversation.sequence).delete()


def queue_notice(locked: Conversation, message: Message, wait: timedelta = timedelta(0)) -> None:
    """Queue a staff reply or a notice, unless that could tell a guest of someone else's order.

    A notice may be about an order that a guest looked up, and a guest can type any address.
    """
    others_orders = locked.looked_up.exclude(customer__email=locked.email.lower())
    if locked.customer_id or message.staff_id or not others_orders.exists():
        queue(locked, message, is_capped=message.author == Message.Author.AGENT, wait=wait)


def queue(
    locked: Conversation,
    message: Message,
    *,
    is_capped: bool,
    proposal: str = "",
    wait: timedelta = timedelta(0),
) -> None:
    """Queue a message as mail. For a `proposal`, only the mail holds the confirmation link."""
    if not locked.email:
        return
    last = IncomingMail.objects.filter(message__conversation=locked).order_by("message").last()
    if not locked.subject:
        with translation.override(locked.language or "en"):
            locked.advance(subject=_("Your message to us"))
    mail = locked.mails.create(
        message=message,
        to=locked.email,
        subject=" ".join(f"{'Re:' if last else ''} {locked.subject}".split())[:200],
        body=body_of(message, locked, proposal and _confirm_link(proposal)),
        references=_references(locked, last),
        is_automatic=not message.staff_id,
        due_at=timezone.now() + wait,
    )
    if is_capped and (limit := _limit_reached(locked)):
        mail.give_up(error=f"The limit of {limit.times} {limit.name} is reached.")
        locked.refresh_from_db()  # it now needs a person


def body_of(message: Message, conversation: Conversation, link: str) -> str:
    with translation.override(conversation.language or "en"):
        context = {
            "message": message,
            "customer": conversation.customer,
            "greets": not message.staff_id and not message.text.startswith(_("Hello")),
            "link": link,
            "hours": LINK_HOURS,
        }
        body = render_to_string("email/message.txt", context)
    return re.sub(r"\n{3,}", "\n\n", body).strip() + "\n"  # the template's tags leave blank lines


def _references(locked: Conversation, last: IncomingMail | None) -> list[str]:
    if last:
        return list(filter(None, [*last.references, last.header_id]))[-MOST_REFERENCES:]
    ours = locked.mails.exclude(message=None).order_by("created_at")
    return [ids.header_id(mail) for mail in ours[:MOST_REFERENCES]]


def _limit_reached(locked: Conversation) -> Limit | None:
    overall = Limit(
        "automatic mails in an hour", settings.DESKHAND_MAILS_PER_HOUR, timedelta(hours=1)
    )
    limits = {PER_THREAD: str(locked.pk), PER_ADDRESS: locked.email.lower(), overall: ""}
    now = timezone.now()
    return next((limit for limit, whose in limits.items() if not limit.take(whose, now)), None)


def _confirm_link(change_key: str) -> str:
    """Return the link for a proposal, and extend the proposal so that the mail can lie unread."""
    until = timezone.now() + timedelta(hours=LINK_HOURS)
    OrderChange.objects.filter(pk=change_key).update(expires_at=until)
    token = signing.Signer(salt=LINK_SALT, sep=".").sign(change_key)
    return f"{settings.DESKHAND_PUBLIC_URL}{reverse('email:confirm', args=[token])}"


def change_for(token: str) -> OrderChange | None:
    try:
        key = signing.Signer(salt=LINK_SALT, sep=".").unsign(token)
    except signing.BadSignature:
        return None
    return OrderChange.objects.select_related("order").filter(pk=key).first()
