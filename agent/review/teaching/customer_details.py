"""Takes customers' details out of text that is on its way into a public article."""

import re
from collections.abc import Collection, Iterator
from uuid import UUID

from django.db.models import Q

from agent.deciders.parsing.addresses import find_address
from agent.deciders.parsing.mentions import OwnRecords, find_mentions
from agent.languages.phrases import UNSPACED
from agent.tools.identity import EMAIL, PHONE
from orders.models import Customer, Order, Shipment
from tickets.mail.words import any_of
from tickets.models import Conversation, Message

REMOVED = "[removed]"
MOST_MESSAGES, MOST_ORDERS = 1000, 1000
OF_AN_ORDER = (
    "number",
    "contact_phone",
    "ship_line1",
    "ship_line2",
    "ship_city",
    "ship_postal_code",
)
SHORTEST = 3  # characters. A flat's "2" is in too many other sentences
# Staff greet a guest by a name that no record has.
GREETED = re.compile(
    rf"(?im:^¡?{any_of('greetings')}),? ((?:[A-ZÀ-Ý][^\W\d]+\.? ?){{1,3}})[,!:.\n]"
)
INTRODUCED = re.compile(r"(?i:\bmy name is) ((?:[A-ZÀ-Ý][^\W\d]+ ?){1,3})")


class CustomerDetails:
    """The details of the customers in some conversations: what is on record and what they typed.

    The shop's own address or phone number is none of these, so an article may give it.
    """

    def __init__(self, conversations: Collection[UUID]) -> None:
        names, others = _on_record(conversations)
        said = Message.objects.filter(conversation__in=conversations).exclude(author="agent")
        for author, text in said.values_list("author", "text")[:MOST_MESSAGES]:
            is_customer = author == Message.Author.CUSTOMER
            names += (INTRODUCED if is_customer else GREETED).findall(text)
            found = find_mentions(text, OwnRecords({}, {}))
            others += [*found.labelled, *found.parcels, *(_typed(text) if is_customer else ())]
        # One word of a name counts only with its capital, since "will" and "may" name nobody.
        words = {word.strip(".,").capitalize() for name in names for word in name.split()}
        whole = [name for name in names if " " in name.strip()]
        spellings = [f"(?i:{_spelling(each)})" for each in {*whole, *others} if _is_long(each)]
        spellings += [re.escape(word) for word in words if len(word) > 1]
        either = "|".join(sorted(spellings, key=len, reverse=True)) or "(?!)"
        inside = rf"[^\W{UNSPACED}]"
        self._pattern = re.compile(rf"#?(?<!{inside})(?:{either})(?!{inside})")

    def removed_from(self, text: str) -> str:
        return self._pattern.sub(REMOVED, text)

    def are_in(self, text: str) -> bool:
        return REMOVED in self.removed_from(text)


def _on_record(conversations: Collection[UUID]) -> tuple[list[str], list[str]]:
    """Returns the customers' names, and their other details."""
    chats = Conversation.objects.filter(pk__in=conversations)
    known = {each for row in chats.values_list("customer", "looked_up__customer") for each in row}
    emails = [email.lower() for email in chats.values_list("contact_email", flat=True) if email]
    customers = list(Customer.objects.filter(Q(pk__in=known - {None}) | Q(email__in=emails)))
    names, others = [each.name for each in customers], [*emails, *(c.email for c in customers)]
    orders = Order.objects.filter(customer__in=customers).order_by("-pk")[:MOST_ORDERS]
    for contact, recipient, *rest in orders.values_list("contact_name", "ship_name", *OF_AN_ORDER):
        names += [contact, recipient]
        others += rest
    parcels = Shipment.objects.filter(order__customer__in=customers).order_by("-pk")
    return names, [*others, *parcels.values_list("tracking_number", flat=True)[:MOST_ORDERS]]


def _typed(text: str) -> Iterator[str]:
    yield from EMAIL.findall(text)
    yield from PHONE.findall(text)
    if address := find_address(text):
        yield from (address.get(part, "") for part in ("line1", "line2", "postal_code"))


def _is_long(detail: str) -> bool:
    return len(detail.strip(" #,")) >= SHORTEST


def _spelling(detail: str) -> str:
    return r"[\s,]+".join(map(re.escape, detail.lstrip("#").replace(",", " ").split()))
