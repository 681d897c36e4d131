"""Checks a visitor's proof of identity, without revealing whether an order or address exists."""

import re
import secrets
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import Enum, auto

from django.core.exceptions import PermissionDenied
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from orders.models import Customer, Order
from orders.numbers import order_key, tracking_key
from tickets.limits import Limit
from tickets.mail import outbox
from tickets.models import Conversation, EmailCode

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
# A limit on an order or a customer is shared with its owner, so one visitor gets only a part of it.
POSTCODES_PER_ORDER = Limit("postcodes per order", 10, HOUR)
POSTCODES_PER_ORDER_AND_VISITOR = Limit("postcodes per order and visitor", 5, DAY)
GUESSES_PER_CHAT = Limit("guesses per chat", 5, DAY)
GUESSES_PER_VISITOR = Limit("guesses per visitor", 20, HOUR)
CODES_PER_TARGET = Limit("codes per order or email", 3, HOUR)
CODES_PER_TARGET_AND_VISITOR = Limit("codes per order or email and visitor", 5, DAY)
CODES_PER_CUSTOMER = Limit("codes per customer", 20, DAY)
CODES_PER_CUSTOMER_AND_VISITOR = Limit("codes per customer and visitor", 5, DAY)
CODES_PER_VISITOR = Limit("codes per visitor", 10, HOUR)
CODE_LIFE = timedelta(minutes=10)
VERIFIED_FOR = HOUR  # from their last message
CODE_ATTEMPTS = 3


class Lapsed(PermissionDenied):
    """The conversation is closed, because someone else may have the device by now."""


class Proof(Enum):
    ACCEPTED = auto()
    WRONG = auto()
    SPENT = auto()  # too many tries, or too late


@dataclass(frozen=True)
class Details:
    """What a visitor knows of an order. It holds one of each, so a message cannot list guesses."""

    email: str = ""
    phone: str = ""
    postcode: str = ""

    def __bool__(self) -> bool:
        return bool(self.email or self.phone or self.postcode)

    def match(self, order: Order) -> bool:
        postcodes = {
            order.ship_postal_code,
            re.sub(r"^(\d{5})-\d{4}$", r"\1", order.ship_postal_code),
        }
        return bool(
            (self.email and self.email.lower() == order.customer.email)
            or _same_phone(self.phone, order.contact_phone)
            or tracking_key(self.postcode) in set(map(tracking_key, postcodes)) - {""}
        )


def look_up(locked: Conversation, number: str, details: Details, now: datetime) -> Proof:
    """Let a visitor see an order's status if they know its email, phone or postcode."""
    key, visitor = order_key(number), _visitor(locked)
    limits = [(GUESSES_PER_CHAT, str(locked.pk)), (GUESSES_PER_VISITOR, visitor)]
    if not _take_all(limits, now):
        return Proof.SPENT
    # Only postcodes are few enough to try in turn. An email or a phone number is always checked.
    per_order = [(POSTCODES_PER_ORDER_AND_VISITOR, f"{key} {visitor}"), (POSTCODES_PER_ORDER, key)]
    failure = Proof.WRONG
    if details.postcode and _take_all(per_order, now):
        limits += per_order
    elif details.postcode:
        details, failure = replace(details, postcode=""), Proof.SPENT
    order = Order.objects.select_related("customer").filter(key=key).first()
    if order is None or not details.match(order):
        return failure
    for limit, subject in limits:
        limit.give_back(subject)
    locked.looked_up.add(order)
    return Proof.ACCEPTED


def send_code(locked: Conversation, now: datetime, *, number: str = "", email: str = "") -> bool:
    """Mail a code to this order's or this customer's address. Return False if over a limit."""
    target, visitor = order_key(number) or email.lower(), _visitor(locked)
    own = [(CODES_PER_VISITOR, visitor), (CODES_PER_TARGET_AND_VISITOR, f"{target} {visitor}")]
    if not _take_all([*own, (CODES_PER_TARGET, target)], now):
        return False
    whose = {"orders__key": target} if number else {"email": target}
    customer = Customer.objects.exclude(email="").filter(**whose).first()
    if customer and not (
        CODES_PER_CUSTOMER_AND_VISITOR.take(f"{customer.pk} {visitor}", now)
        and CODES_PER_CUSTOMER.take(customer.pk, now)
    ):
        customer = None  # saying so would show that two orders are one customer's
    code = f"{secrets.randbelow(10**6):06}"
    fresh = {"digest": _digest(locked, code), "expires_at": now + CODE_LIFE, "attempts": 0}
    EmailCode.objects.update_or_create(
        conversation=locked, defaults={"customer": customer, **fresh}
    )
    if customer:
        body = _(
            "Your code is %(code)s. Type it into our chat within 10 minutes.\n\n"
            "Do not give it to anyone. If you did not ask for it, you can ignore this message."
        )
        outbox.queue(customer.email, _("Your verification code"), body % {"code": code}, locked)
    return True


def check_code(locked: Conversation, code: str, now: datetime) -> Proof:
    sent = EmailCode.objects.filter(conversation=locked).first()
    if sent is None or sent.expires_at < now or sent.attempts >= CODE_ATTEMPTS:
        return Proof.SPENT
    if sent.customer_id and constant_time_compare(sent.digest, _digest(locked, code)):
        locked.customer_id, locked.verified_until = sent.customer_id, now + VERIFIED_FOR
        locked.save(update_fields=["customer", "verified_until"])
        sent.delete()
        return Proof.ACCEPTED
    sent.attempts += 1
    sent.save()
    return Proof.WRONG if sent.attempts < CODE_ATTEMPTS else Proof.SPENT


def has_lapsed(verified_until: datetime | None) -> bool:
    """Whether an emailed code verified a conversation, and that has expired."""
    return verified_until is not None and verified_until < timezone.now()


def stay_verified(locked: Conversation) -> None:
    """Extend a code's verification because the customer is active, or raise `Lapsed`."""
    if locked.verified_until and locked.origin_channel.code_expires:
        if has_lapsed(locked.verified_until):
            raise Lapsed
        locked.store(verified_until=timezone.now() + VERIFIED_FOR)


def _take_all(limits: list[tuple[Limit, str]], now: datetime) -> bool:
    """Stop at the first spent limit, so list a visitor's own limits before the shared ones."""
    return all(limit.take(subject, now) for limit, subject in limits)


def _visitor(conversation: Conversation) -> str:
    return conversation.visitor or str(conversation.pk)


def _digest(conversation: Conversation, code: str) -> str:
    return salted_hmac(f"code:{conversation.pk}", code, algorithm="sha256").hexdigest()


def _same_phone(typed: str, stored: str) -> bool:
    """Compare phone numbers, either of which may lack its country code or have a leading zero."""
    short, long = sorted((re.sub(r"\D", "", each).lstrip("0") for each in (typed, stored)), key=len)
    return len(short) >= 7 and long.endswith(short) and len(long) - len(short) <= 3
