"""What staff are shown before they export or erase someone."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.privacy import mentions, others, sightings, uploads
from agent.privacy.person import Person
from agent.privacy.personal_data import staff_rows
from orders.models import OrderChange
from orders.statuses import ChangeStatus, OrderStatus
from tickets.models import Conversation, IncomingMail, Mail, Ticket

NOT_FOUND = (
    "Nothing was found under {}. A chat that gave only a name or a phone number cannot be found "
    "from this address: search the inbox for those."
)


@dataclass(frozen=True)
class Summary:
    counts: dict[str, int]
    unfinished: list[str]
    is_empty: bool
    shared: Sequence[str] = ()  # what goes although it is another customer's too
    kept: Sequence[sightings.Kept] = ()

    def __str__(self) -> str:
        return ", ".join(f"{name.lower()}: {count}" for name, count in self.counts.items())


def summarise(person: Person) -> Summary:
    found = sightings.find(person)
    own = found.own
    counts = {
        "Orders": person.orders.count(),
        "Order changes": len(own[OrderChange]),
        "Conversations": len(own[Conversation]),
        "Tickets": len(own[Ticket]),
        "Mails from them": len(own[IncomingMail]),
        "Mails to them": len(own[Mail]),
    }
    orders = person.orders.filter(status__in=[each for each in OrderStatus if each.unshipped])
    changes = OrderChange.objects.filter(pk__in=own[OrderChange], status__in=ChangeStatus.waiting())
    tickets = Ticket.objects.filter(pk__in=own[Ticket]).unresolved()
    unfinished = [
        *(f"{order} has not shipped." for order in orders.filter(is_erased=False)),
        *(f"{change} is not settled." for change in changes),
        *(f"Ticket {ticket} is not resolved." for ticket in tickets),
    ]
    if person.customer or any(own.values()):
        shared = [
            f"Chat {str(pk)[:8]} also holds another customer's order or email address, "
            "and is deleted whole."
            for pk in sorted(others.shared_with_them(person, own[Conversation]))
        ]
        return Summary(counts, unfinished, is_empty=False, shared=shared, kept=found.kept)
    # The long search, for someone whom only other people's rows and files name.
    named = [*mentions.find(person), *uploads.naming(person)]
    places = len(named) + sum(map(len, staff_rows(person, own).values()))
    return Summary({"Other records that name them": places}, [], is_empty=not places)
