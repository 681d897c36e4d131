"""Handles the export and erasure requests that a store sends on a customer's behalf."""

from datetime import datetime, timedelta

from django.conf import settings
from django.urls import reverse

from agent.privacy.person import Person
from agent.privacy.services import erase
from agent.runtime import events
from config.lib import jobs
from orders.models import Customer, Event
from tickets import ticketing
from tickets.models import Ticket

RETRY_AFTER = timedelta(minutes=10)


def honour() -> None:
    events.consume(handlers={Event.Kind.EXPORT_CUSTOMER: _ask_staff_to_export})
    # An erasure is not one transaction, which would hold the write lock through its search.
    jobs.run_due(Event.objects.filter(kind=Event.Kind.ERASE_CUSTOMER), _erase, events.BATCH)


def _erase(request: Event) -> None:
    request.wait_at_least(RETRY_AFTER)  # in a large shop the search outlasts the first retry
    for customer in Customer.objects.filter(pk=request.subject):
        if kept := erase(Person.of(customer)):
            opening = f"Customer {customer.pk} was erased at Shopify's request. Please check these:"
            lines = [f"{each.text} {settings.DESKHAND_PUBLIC_URL}{each.url}" for each in kept]
            ticketing.create(Ticket(issue="\n".join([opening, *lines])), "Shopify", None)
    request.finish()


def _ask_staff_to_export(customer_id: str, now: datetime | None) -> None:
    """Opens a ticket for a manager. It has no customer, so that no rule or draft mails them."""
    page = reverse("admin:agent_privacy_change", args=[customer_id])
    issue = (
        "A customer has asked Shopify for a copy of their data. A manager should download it, "
        f"read it through and send it to them: {settings.DESKHAND_PUBLIC_URL}{page}"
    )
    if not Ticket.objects.unresolved().filter(issue=issue).exists():
        ticketing.create(Ticket(issue=issue, priority=Ticket.Priority.HIGH), "Shopify", now)
