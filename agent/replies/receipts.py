"""Receipts: one line for each thing that was really done."""

from django.utils.translation import gettext as _

from agent.core.facts import TicketFact
from agent.core.state import State


def receipts(state: State) -> list[str]:
    first_mention = {ticket.number: ticket for ticket in reversed(state.effects)}
    return [_ticket(ticket) for ticket in reversed(first_mention.values())]


def _ticket(ticket: TicketFact) -> str:
    if ticket.is_new:
        return _("Ticket %(ticket)s opened") % {"ticket": ticket.number}
    return _("Added to ticket %(ticket)s") % {"ticket": ticket.number}
