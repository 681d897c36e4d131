"""Has the model summarise a conversation for staff. A handoff or triage queues the job."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from agent.core.check import check_reply
from agent.core.facts import OrderFact, ParcelFact
from agent.core.goal import Goal
from agent.core.state import State
from agent.deciders.chain import TRIES_AT_A_REPLY
from agent.deciders.model.claim_check import check_claims, records
from agent.deciders.model.prompt import prompt_file, quoted
from agent.deciders.parsing.requests import Fallback
from agent.models import Run
from agent.runtime import memory
from agent.runtime.calls import LONGEST_FAILURE, Calls, Failed
from agent.runtime.runs import principal_of
from config.lib import jobs
from config.lib.one_row import cached_settings
from tickets.models import Conversation, DeskSettings, Summary
from tickets.models.desk import language_name

LONGEST = 1500  # characters


def write_due() -> None:
    with cached_settings():
        jobs.run_due(Summary.objects.select_related("conversation", "ticket"), _write)


def _write(summary: Summary) -> None:
    try:
        _save(summary, text=_checked_text(summary))
    except Failed as why:
        _save(summary, failure=str(why)[:LONGEST_FAILURE])


def _checked_text(summary: Summary) -> str:
    conversation = summary.conversation
    conversation.refresh_from_db()  # earlier jobs in the batch may have taken long
    turn = Run(conversation=conversation, sequence=conversation.sequence + 1, clock=timezone.now())
    calls = Calls(summary, turn)
    state = _what_is_known(summary, turn, calls.model.is_small)
    instructions = prompt_file("summary.md").format(language=language_name(state.goal.language))
    question = records(state, timezone.localdate())
    if conversation.handoff_summary:
        question += f"\n\nWhy it came to staff: {quoted(conversation.handoff_summary)}"
    for _ in range(TRIES_AT_A_REPLY):
        text = calls.ask(instructions, question)
        if not (faults := _faults(text, state, calls)):
            return text
        question += f"\n\nThis summary was refused: {quoted(text)}\n{' '.join(faults)} Try again."
    raise Failed(f"It did not pass the check. {' '.join(faults)}")


def _what_is_known(summary: Summary, turn: Run, is_small: bool) -> State:
    """Returns what a next turn would remember, with the orders and parcels that triage read."""
    principal = principal_of(summary.conversation)
    goal = Goal("", language=DeskSettings.current().language_of_staff)
    fallback = Fallback.SMALL_MODEL if is_small else Fallback.MODEL
    goal = memory.with_context(goal, turn, principal, turn.sequence, fallback)
    triage = summary.ticket.runs.last()
    is_its_own = summary.ticket.origin_id == summary.conversation_id
    steps = [
        step
        for step in (triage.stored_steps() if triage and is_its_own else ())
        if step.observation and isinstance(step.observation.fact, OrderFact | ParcelFact)
    ]
    goal = replace(goal, awaits_person=summary.conversation.needs_person)
    return State(goal, principal, tuple(steps))


def _faults(text: str, state: State, calls: Calls) -> Sequence[str]:
    if len(text) > LONGEST:
        return [f"It is longer than {LONGEST} characters."]
    today, has_judge = timezone.localdate(), calls.model.checks_claims
    faults = check_reply(text, state, today, claims_checked=has_judge)
    if faults or not has_judge:
        return faults
    verdict = check_claims(calls.model, calls.deadline, text, state, today)
    calls.spend(verdict.input_tokens, verdict.output_tokens)
    if not verdict.is_complete:
        raise Failed("The model that checks claims gave no answer.")
    return verdict.faults


@transaction.atomic
def _save(summary: Summary, **result: str) -> None:
    unless_erased = Conversation.objects.select_for_update().filter(pk=summary.conversation_id)
    if locked := unless_erased.first():
        summary.finish(**result)
        locked.advance()  # so that an open staff page shows it
