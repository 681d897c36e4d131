"""Defines the run that suggests a reply to staff.

It uses the chat's loop, deciders and checks. It is not one of its conversation's runs, so nothing
that reads those can show it, count it or be replaced by it. Its text stays in its last step.
"""

from dataclasses import dataclass, replace

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from agent.assist.subjects import Subject
from agent.core.codec import dump
from agent.core.facts import Principal
from agent.core.goal import Goal, Intent, Question, Request
from agent.core.state import State
from agent.core.steps import Action, DecidedBy, Decision, Outcome, Reply, Verdict
from agent.deciders.chain import DeciderChain
from agent.deciders.model.client import Model
from agent.deciders.model.decider import ModelDecider
from agent.deciders.parsing.requests import SMALL_TALK
from agent.models import Run
from agent.runtime import goals, memory
from agent.runtime.journal import Journal
from agent.runtime.run_kind import RunKind
from agent.runtime.runs import principal_of
from agent.tools.registry import toolset
from agent.triage import goal as triage
from tickets.inbox.staff import record
from tickets.models import DeskSettings, Message

TOOLSET = "suggestion"
TURNS_READ = 4
ONLY_READ = (Intent.ORDER_STATUS, Intent.ORDER_DETAILS, Intent.TICKET_STATUS, Intent.HELP)
ASKS_NOTHING = (*SMALL_TALK, Intent.HUMAN)
STAFF_CAN_ASK = (None, Question.ORDER, Question.DETAILS, Question.FREE)  # with no button or code


@transaction.atomic
def start(subject: Subject, staff: User, shown: str) -> Run | None:
    """Starts a run, unless one is under way or the page has yet to show the last one.

    `shown` is the id of the newest run that the page knows of, so a repeated click starts nothing.
    """
    subject.lock()
    if last := subject.suggestions.last():
        is_running = last.outcome == Outcome.RUNNING
        if str(last.pk) != shown or (is_running and not written_since(subject, last)):
            return None
        running = subject.suggestions.filter(outcome=Outcome.RUNNING)
        running.update(outcome=Outcome.SUPERSEDED, finished_at=timezone.now())
    if subject.conversation:
        principal = principal_of(subject.conversation)
    else:  # the reply is mailed to the ticket's customer
        principal = Principal(customer_id=subject.record.customer_id)
    record(staff, subject.record, "Asked for a suggested reply.")
    return Run.objects.create(
        trigger="staff",
        suggested_in=subject.conversation,
        suggested_on=subject.ticket,
        asked_by=staff,
        sequence=subject.messages.values_list("sequence", flat=True).last() or 0,
        principal=dump(principal),
        toolset=TOOLSET,
        clock=timezone.now(),
        playbooks=settings.DESKHAND_PLAYBOOKS,
    )


def written_since(subject: Subject, run: Run) -> set[str]:
    """Returns whether the customer, staff or both have written since the run was asked for."""
    later = subject.messages.filter(sequence__gt=run.sequence).order_by()
    return {
        author
        for author, staff in later.values_list("author", "staff").distinct()
        if staff or author == Message.Author.CUSTOMER
    }


def read_goal(run: Run, principal: Principal, model: Model | None) -> Goal:
    """Reads the customer's latest request. A model is also given the whole conversation."""
    goal = _latest_request(run, principal, model)
    if ticket := run.suggested_on:
        filed = triage.read_goal(Run(ticket=ticket), principal, model)
        goal = goal if goal and (model or _asks_something(goal)) else filed
        orders = (ticket.order.number,) if ticket.order else goal.recalled_orders
        goal = replace(goal, inherited=filed.inherited, recalled_orders=orders)
    goal = goal or Goal("", (Request(Intent.HUMAN, ""),))
    if model:
        goal = replace(goal, requests=tuple(_for_model(each, model) for each in goal.requests))
        goal = memory.with_products(goal, None)
    elif _asks_something(goal):
        asked = (each for each in goal.requests if each.intent not in ASKS_NOTHING)
        goal = replace(goal, requests=tuple(asked))
    if model and run.suggested_in:
        turn, fallback = _as_turn(run, run.sequence + 1), goals.fallback_for(run, model)
        goal = memory.with_context(goal, turn, principal, run.sequence, fallback)
        if _is_read_in_translation(run):  # staff could not edit a reply in the customer's language
            language = DeskSettings.current().language_of_staff
            goal = replace(goal, language=language, for_translation=True)
    return replace(goal, draft=True, as_staff=True, awaits_person=False, paused=())


def _is_read_in_translation(run: Run) -> bool:
    translated = (
        Subject(run.suggested_in).translations.exclude(text="").exclude(customer_language="")
    )
    return any(not each.is_needless for each in translated)


def _latest_request(run: Run, principal: Principal, model: Model | None) -> Goal | None:
    """Looks back past "Talk to a person" or "hello?", but not past a reply from staff."""
    subject, newest = Subject(run.suggested_in), None
    so_far = subject.messages.filter(sequence__lte=run.sequence).values_list("sequence", flat=True)
    answered = so_far.exclude(staff=None).last() or 0
    written = so_far.filter(author=Message.Author.CUSTOMER, is_aside=False)
    for sequence in written.reverse()[:TURNS_READ]:
        if newest and sequence < answered:
            break
        goal = goals.read_goal(_as_turn(run, sequence), principal, model)
        newest = newest or goal
        if _asks_something(goal):
            texts = [goal.text, *([] if goal is newest else [newest.text])]
            return replace(goal, text="\n".join(texts))
    return newest


def _as_turn(run: Run, sequence: int) -> Run:
    """Returns an unsaved chat run at this point of the conversation, for the chat's readers."""
    return Run(
        conversation=run.suggested_in,
        sequence=sequence,
        toolset="draft",
        clock=run.clock,
        playbooks=True,
    )


def _asks_something(goal: Goal) -> bool:
    return any(request.intent not in ASKS_NOTHING for request in goal.requests)


def _for_model(request: Request, model: Model) -> Request:
    """Leaves a request to the model if its playbook would change something or hand off."""
    intent = request.intent if request.intent in ONLY_READ and model.is_small else Intent.OPEN
    return Request(intent, request.text, request.orders, request.parcels, request.claims)


@dataclass(frozen=True)
class Suggester:
    """Decides as in a chat. Where a chat would act or hand off, it ends with an empty reply."""

    chain: DeciderChain

    def decide(self, state: State) -> Decision:
        if state.is_with_staff:
            return _nothing(_why_given_up(state))
        if not state.goal.text and not self.chain.model:
            return _nothing("The customer has written nothing to answer.")
        decision = self.chain.decide(state)
        is_models = decision.by is DecidedBy.MODEL
        match decision.move:
            case Action(tool) if not is_models and tool not in toolset(TOOLSET):
                return _nothing("This takes an action, and a suggestion only looks things up.")
            case Reply() as reply if is_models:
                text = reply.whole_text if _staff_can_send(reply) else reply.text
                return replace(decision, move=Reply(text, source=reply.source))
            case Reply() as reply:
                is_small_talk = not _asks_something(state.goal) and decision.name != Intent.THANKS
                if is_small_talk:
                    return _nothing("The customer has asked nothing new.")
                if not _staff_can_send(reply):
                    return _nothing("The agent would go on with buttons, a form or a code.")
                plain = Reply(reply.text, source=reply.source, product=reply.product)
                return replace(decision, move=plain)
        return decision

    def next_step(self, state: State) -> str:
        if state.reply:
            return "Staff decide what to send."
        return "Tell staff why." if state.is_with_staff else self.chain.next_step(state)

    def check(self, reply: Reply, state: State) -> Verdict:
        return self.chain.check(reply, state)


def _staff_can_send(reply: Reply) -> bool:
    is_a_menu = reply.outcome is Outcome.NEEDS_INPUT and reply.buttons and not reply.waiting
    asked = (request.asked for request in reply.waiting)
    return not (reply.form or is_a_menu) and all(each in STAFF_CAN_ASK for each in asked)


def _why_given_up(state: State) -> str:
    decision = state.steps[-1].decision
    if decision.by is DecidedBy.MODEL:
        return "The model found that only a person can decide this."
    if decision.name == Intent.HUMAN:
        return "The customer asked for a person, or raised a topic that always goes to one."
    return decision.reasoning


def _nothing(why: str) -> Decision:
    return Decision(DecidedBy.GUARD, "no_suggestion", why, Reply(""))


def deciders(run: Run, model: ModelDecider | None) -> Suggester:
    """A model words every suggestion, since a playbook does not know what staff have said."""
    return Suggester(DeciderChain(model, model is None, timezone.localdate(run.clock)))


class SuggestionJournal(Journal):
    def deliver(self, reply: Reply, state: State) -> dict[str, object]:
        """Nothing is delivered. The customer's own turn has counted their question already."""
        return {"missed_question": "", "article_id": None}


SUGGESTION = RunKind(read_goal, deciders, SuggestionJournal)
