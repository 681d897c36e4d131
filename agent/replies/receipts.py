"""Lines that code adds to a reply: receipts for what was done, sources, and the handoff notice."""

from datetime import datetime

from django.utils.translation import gettext as _

from agent.core.facts import ChangeFact, ParcelFact, Passage, TicketFact
from agent.core.state import State
from agent.replies.cards import is_shown
from agent.replies.changes import NOTHING_CHANGED, wording_of
from agent.replies.delivery import caveats
from agent.replies.formats import moment, paragraph
from orders.statuses import ChangeStatus


def handoff_notice(opens_at: datetime | None, *, asks_for_email: bool) -> str:
    passed = _("I've passed this to a person on our team, who will get back to you.")
    return paragraph([passed, *while_waiting(opens_at, asks_for_email=asks_for_email)])


def while_waiting(opens_at: datetime | None, *, asks_for_email: bool) -> list[str]:
    sentences = []
    if opens_at:
        sentences.append(_("We're closed now, and back on %(time)s.") % {"time": moment(opens_at)})
    if asks_for_email:
        sentences.append(_("If you can't wait here, type your email address so we can reach you."))
    return sentences


def receipts(state: State) -> list[str]:
    first_mention = {ticket.number: ticket for ticket in reversed(state.facts(TicketFact))}
    lines = [*map(change_receipt, state.changes), *map(_ticket, reversed(first_mention.values()))]
    if promised := [ticket.due_at for ticket in state.facts(TicketFact) if ticket.due_at]:
        lines.append(promise(max(promised)))
    if state.reply and state.reply.source:
        lines.append(_source(state.reply.source))
    if state.is_worded_by_model:
        lines += _not_left_to_a_model(state)
    return list(dict.fromkeys(filter(None, lines)))


def _not_left_to_a_model(state: State) -> list[str]:
    """Returns the facts that code's own replies state, and that a model might leave out."""
    lines = caveats(parcel for parcel in state.facts(ParcelFact) if is_shown(parcel.order, state))
    if state.goal.closed_proposal and not state.proposal:
        lines.append(str(NOTHING_CHANGED))
    if handoff := state.handoff:
        lines += while_waiting(handoff.opens_at, asks_for_email=handoff.has_no_email)
    return lines


def promise(due_at: datetime) -> str:
    return _("Our team will answer by %(time)s") % {"time": moment(due_at)}


def _ticket(ticket: TicketFact) -> str:
    if ticket.is_new:
        return _("Ticket %(ticket)s opened") % {"ticket": ticket.number}
    return _("Added to ticket %(ticket)s") % {"ticket": ticket.number}


def change_receipt(change: ChangeFact) -> str:
    wording, subject = wording_of(change), change.title or change.order
    if change.status is ChangeStatus.REQUESTED:
        return f"{wording.requested_receipt}: {subject}"
    return f"{wording.done_receipt}: {subject}" if change.is_newly_done else ""


def _source(passage: Passage) -> str:
    source = _("Source: %(title)s") % {"title": passage.title}
    return f"{source} {passage.url}".strip()
