"""The triage run: it looks up the order, files the ticket, and saves or sends a drafted reply."""

from dataclasses import dataclass, replace

from django.utils import timezone
from django.utils.translation import gettext as _

from agent.core.check import check_reply
from agent.core.facts import OrderFact, Principal
from agent.core.state import State
from agent.core.steps import Action, DecidedBy, Decision, Reply, Verdict
from agent.deciders.chain import DeciderChain
from agent.deciders.model.client import configured_model
from agent.deciders.model.decider import ModelDecider
from agent.deciders.playbooks.needs import Act
from agent.models import Run
from agent.replies.receipts import promise
from agent.runtime.journal import Journal
from agent.runtime.run_kind import RunKind
from agent.runtime.runs import NEW_TICKET
from agent.triage.filing import filing
from agent.triage.goal import read_goal
from tickets import due_times, ticketing
from tickets.automation import batches, notices, rules
from tickets.mail import threads
from tickets.models import DeskSettings, Summary, Ticket, TicketRule, TicketSettings

MOST_LOOK_UPS = 3


@dataclass(frozen=True)
class Triage:
    """Decides the look-ups and the filing itself, and leaves the reply to the chat's deciders."""

    ticket: Ticket
    chain: DeciderChain

    def decide(self, state: State) -> Decision:
        if look_up := _next_look_up(state):
            return Decision(DecidedBy.PLAYBOOK, "triage", look_up.because, look_up.action)
        if self._is_looked_into(state) and not _is_filed(state):
            action, why = filing(self.ticket, state)
            return Decision(DecidedBy.PLAYBOOK, "triage", f"{why}: file it.", action)
        decision = self.chain.decide(state)
        if not isinstance(reply := decision.move, Reply):
            return decision
        if decision.by is DecidedBy.MODEL:  # the loop checks this one
            return replace(decision, move=Reply(reply.whole_text))
        if state.is_with_staff or reply.form or self.ticket.claims.exists():
            return self._acknowledge("Only a person can settle this")
        if faults := check_reply(reply.text, state, self.chain.today):
            return self._acknowledge(f"The playbook's reply failed the check ({faults[0]})")
        return replace(decision, move=Reply(reply.text))

    def next_step(self, state: State) -> str:
        if state.reply:
            return "The draft is on the ticket."
        if look_up := _next_look_up(state):
            return look_up.because
        if not self._is_looked_into(state):
            return self.chain.next_step(state)
        return "Draft a reply." if _is_filed(state) else "The records are read: file the ticket."

    def check(self, reply: Reply, state: State) -> Verdict:
        return self.chain.check(reply, state)

    def _is_looked_into(self, state: State) -> bool:
        return state.is_with_staff or not self.chain.has_work_to_do(state)

    def _acknowledge(self, why: str) -> Decision:
        text = _("Thank you for your patience. Our team has this, as ticket %(ticket)s.")
        reply = Reply(text % {"ticket": self.ticket.number})
        return Decision(DecidedBy.GUARD, "triage", f"{why}: draft an acknowledgement.", reply)


def deciders(run: Run, model: ModelDecider | None) -> Triage:
    """Builds triage's deciders, with no model if the ticket is resolved or the agent is off."""
    assert run.ticket
    is_off = DeskSettings.current().agent == DeskSettings.Mode.OFF
    if is_off or run.ticket.status == Ticket.Status.RESOLVED:
        model = None
    return Triage(
        run.ticket, DeciderChain(model, run.playbooks or not model, timezone.localdate(run.clock))
    )


def _next_look_up(state: State) -> Act | None:
    """Whatever is asked, staff will want to know how the order and its parcels stand."""
    if state.is_with_staff or state.principal == Principal():
        return None
    named = dict.fromkeys(number for each in state.goal.requests for number in each.orders)
    under_way = [order for order in state.facts(OrderFact) if not order.status.closed]
    parcels = [number for order in under_way for number in order.tracking_numbers]
    needs = [
        Act(Action.of("get_order", order_id=number), f"It is about order {number}: look it up.")
        for number in list(named)[:MOST_LOOK_UPS]
    ] + [
        Act(Action.of("track_shipping", tracking_number=number), "It has a parcel: track that.")
        for number in parcels[:MOST_LOOK_UPS]
    ]
    return next((need for need in needs if not state.has_tried(need.action)), None)


def _is_filed(state: State) -> bool:
    return bool(state.results_from("file_ticket"))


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
