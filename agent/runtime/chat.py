"""Defines the chat run: one turn with a customer on any channel, which ends in a stored reply."""

from django.utils import timezone

from agent.core.codec import dump
from agent.core.facts import HeldBack, OrderFact, TicketFact
from agent.core.goal import Intent
from agent.core.state import State
from agent.core.steps import Outcome, Reply
from agent.deciders.chain import DeciderChain
from agent.deciders.model.client import configured_model
from agent.deciders.model.decider import ModelDecider
from agent.models import Run
from agent.replies.cards import cards
from agent.replies.receipts import receipts
from agent.runtime.goals import read_goal
from agent.runtime.journal import Journal
from agent.runtime.run_kind import RunKind
from agent.runtime.runs import leave_to_staff
from orders.changes import close_proposal
from tickets import from_conversations
from tickets.conversations import services
from tickets.mail.threads import keep_ticket
from tickets.models import Conversation, DeskSettings, Message, Summary, Ticket

RECENT_REPLIES = 6  # a card that one of these showed is not shown again
THREAD_STATUS = {
    Outcome.ANSWERED: Ticket.Status.RESOLVED,
    Outcome.NEEDS_INPUT: Ticket.Status.WAITING,
    Outcome.AWAITING_CONFIRMATION: Ticket.Status.WAITING,
}


class ChatJournal(Journal):
    @property
    def conversation(self) -> Conversation:
        assert self.run.conversation
        return self.run.conversation

    def may_go_on(self) -> bool:
        """Lock the conversation, and end the run if staff took over or the agent was turned off."""
        try:  # in place, since the tools hold the conversation too
            self.conversation.refresh_from_db(
                from_queryset=Conversation.objects.select_for_update()
            )
        except Conversation.DoesNotExist:
            return False  # it was erased
        taken_over_since = self.conversation.taken_over_at > self.run.sequence
        is_with_staff = self.conversation.owner_id is not None or taken_over_since
        if not is_with_staff and not self._is_switched_off():
            return True
        ended = self.held().update(outcome=Outcome.SUPERSEDED, finished_at=timezone.now())
        if ended and not is_with_staff:
            text = self.run.message.text if self.run.message else ""
            leave_to_staff(self.conversation, text, self.run.clock)
        if ended:
            self.conversation.advance()  # or an open page would go on saying that it is working
            self._keep_ticket(Outcome.SUPERSEDED)
        return False

    def sequence_of_commit(self, state: State) -> int:
        """A commit's steps share one number, which is the reply's if there is one."""
        if state.reply:
            return self.conversation.sequence
        return self.conversation.advance(language=state.goal.language)  # for its progress line

    def deliver(self, reply: Reply, state: State) -> dict[str, object]:
        self.run.mark_earlier_answer(state)
        if self.run.sequence > 1 and not state.proposal:  # it was open to this message only
            close_proposal(self.conversation.pk)
        if state.goal.draft:
            self._save_draft(reply, state)
            self._keep_ticket(Outcome.HANDED_OFF)
            return {"outcome": Outcome.HANDED_OFF}
        if state.goal.route == Intent.ORDER_STATUS:
            from_conversations.join_delivery_tickets(
                self.conversation, [o.number for o in state.facts(OrderFact)]
            )
        services.keep_language(self.conversation, state.goal.language)
        message = services.add_message(
            self.conversation,
            Message.Author.AGENT,
            reply.whole_text,
            send=False,
            cards=self._new_cards(state),
            receipts=receipts(state),
            buttons=[{"label": button.label, "text": button.text} for button in reply.buttons],
            form=dump(reply.form),
        )
        proposal = next((request.change for request in reply.waiting if request.change), "")
        self.conversation.reply_channel.send_turn(
            self.conversation, message, proposal=proposal, reports_change=bool(self.run.change_id)
        )
        self._keep_ticket(reply.outcome)
        self._ask_for_summary(state)
        return {"reply": message.pk}

    def _new_cards(self, state: State) -> list[object]:
        """A card is not shown again and again, unless the customer asks how the order stands."""
        drawn = [dump(card) for card in cards(state)]
        if not drawn or self.run.sequence == 1 or state.goal.route == Intent.ORDER_STATUS:
            return drawn
        replies = self.conversation.messages.filter(author=Message.Author.AGENT).reverse()
        shown = [
            card
            for each in replies.values_list("cards", flat=True)[:RECENT_REPLIES]
            for card in each
        ]
        return [card for card in drawn if card not in shown]

    def _ask_for_summary(self, state: State) -> None:
        """A new ticket's triage asks for it instead, once it has read the order and its parcels."""
        if not state.handoff or any(ticket.is_new for ticket in state.facts(TicketFact)):
            return
        if configured_model():
            ticket = Ticket.objects.values_list("pk", flat=True).get(
                Ticket.numbered(state.handoff.number)
            )
            Summary.objects.ask_for(ticket, self.conversation)

    def _keep_ticket(self, outcome: Outcome) -> None:
        if self.conversation.reply_channel.is_threaded:
            keep_ticket(self.conversation, THREAD_STATUS.get(outcome, Ticket.Status.OPEN))

    def _save_draft(self, reply: Reply, state: State) -> None:
        held = [f"The agent would have done this: {each.action}" for each in state.facts(HeldBack)]
        summary = "\n".join(held) or self.conversation.handoff_summary
        self.conversation.advance(draft=reply.whole_text, handoff_summary=summary)

    def _is_switched_off(self) -> bool:
        """Drafts and reports of a staff decision go on even when the agent is not on."""
        is_exempt = self.run.toolset == "draft" or self.run.change_id
        return not is_exempt and DeskSettings.current().agent != DeskSettings.Mode.ON


def deciders(run: Run, model: ModelDecider | None) -> DeciderChain:
    return DeciderChain(model, run.playbooks, timezone.localdate(run.clock))


CHAT = RunKind(read_goal, deciders, ChatJournal)
