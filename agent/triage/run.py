"""Defines the triage run, which saves its draft on the ticket or, if the shop wishes, sends it."""

from agent.core.facts import Principal
from agent.core.state import State
from agent.core.steps import Reply
from agent.deciders.model.client import configured_model
from agent.replies.receipts import promise
from agent.runtime.journal import Journal
from agent.runtime.run_kind import RunKind
from agent.triage.deciders import deciders
from agent.triage.starting import NEW_TICKET, read_goal
from tickets import due_times, ticketing
from tickets.automation import batches, notices, rules
from tickets.mail import threads
from tickets.models import DeskSettings, Summary, Ticket, TicketRule, TicketSettings


class TriageJournal(Journal):
    def may_go_on(self) -> bool:
        assert self.run.ticket_id
        self.ticket = batches.lock(self.run.ticket_id)
        return True

    def deliver(self, reply: Reply, state: State) -> dict[str, object]:
        ticket, now = self.ticket, self.run.clock
        is_new = self.run.trigger == NEW_TICKET
        if is_new:  # only now are its category and priority known
            rules.apply(TicketRule.When.CREATED, ticket.pk, now)
        ticket.refresh_from_db()
        if ticket.status == Ticket.Status.RESOLVED or ticket.due_at is None:
            return {}  # staff were quicker
        is_off = DeskSettings.current().agent == DeskSettings.Mode.OFF
        if is_new and ticket.origin and not (is_off or ticket.is_task) and configured_model():
            Summary.objects.ask_for(ticket.pk, ticket.origin)
        cause = _cause_to_send(ticket, state.principal) if is_new else ""
        if cause and (thread := notices.mail_thread(ticket)):
            by_when = due_times.promised(ticket, now)
            text = f"{reply.text}\n\n{promise(by_when)}" if by_when else reply.text
            notices.tell_customer(ticket, text, cause, thread)
        else:
            ticketing.change(ticket, "triage", now, draft=reply.text)
        return {}


def _cause_to_send(ticket: Ticket, principal: Principal) -> str:
    """Say why the draft may be mailed, or nothing. Only the customer it was written for gets it."""
    desk = TicketSettings.current()
    is_theirs = principal.verified and principal.customer_id == ticket.customer_id
    is_on = DeskSettings.current().agent == DeskSettings.Mode.ON
    has_had_mail = threads.of_ticket(ticket).exists()
    if not (is_theirs and is_on) or has_had_mail or ticket.is_with_staff:
        return ""
    if ticket.source == Ticket.Source.WATCH:
        is_news = not ticket.is_inherited and not ticket.conversations.exists()
        return "customers are told first" if desk.tell_customers_first and is_news else ""
    return "drafts in this category are sent" if ticket.category in desk.send_drafts else ""


TRIAGE = RunKind(read_goal, deciders, TriageJournal)
