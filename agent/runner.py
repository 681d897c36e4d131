"""Puts the loop together for one run, and runs it."""

import logging
import time
from uuid import UUID

from django.conf import settings
from django.utils import timezone, translation

from agent import budget, runs
from agent.core.codec import load
from agent.core.facts import CodeSent, Principal
from agent.core.goal import Goal
from agent.core.loop import Loop
from agent.core.state import State
from agent.core.stops import Limits, Stop
from agent.deciders.model.client import Patience, configured_model
from agent.deciders.model.decider import ModelDecider
from agent.deciders.team import Team
from agent.goals import read_goal, stored_state
from agent.journal import Fenced, Journal, release_connection
from agent.models import Run
from agent.tools.dispatcher import Dispatcher
from agent.tools.registry import toolset
from tickets import outbox

log = logging.getLogger(__name__)

CRASHES_IN_A_ROW = 3
HANDOFF_SECONDS = 0.5  # kept back from the deadline, so that the notice still falls within it


def work(run_id: UUID | str, stop: Stop | None = None) -> None:
    """Take the run as far as it goes. Safe to call at any time, any number of times."""
    run = runs.claim(run_id)
    if run is None:
        return
    if run.attempts > CRASHES_IN_A_ROW:
        stop = Stop.CRASHES
    try:
        loop, state = _assemble(run, stop), _recover(run, stop)
        with translation.override(state.goal.language):
            state = loop.run(state)
        if state.facts(CodeSent):
            outbox.deliver_due()  # the customer is waiting for it
    except Fenced:
        log.info("%s is no longer this worker's.", run)
    except Exception:
        log.exception("%s crashed. It will be tried again.", run)
        Run.objects.filter(pk=run.pk, lease_token=run.lease_token).update(
            lease_until=timezone.now()
        )


def _assemble(run: Run, stop: Stop | None) -> Loop:
    started = time.monotonic()
    limits = Limits(
        settings.DESKHAND_MAX_STEPS,
        settings.DESKHAND_MAX_TOKENS,
        settings.DESKHAND_DEADLINE_SECONDS - HANDOFF_SECONDS,
        forced=stop,
    )
    journal = Journal(run)
    tools = Dispatcher(toolset(run.toolset), run.conversation, run.clock)
    today, model = timezone.localdate(run.clock), None
    client = configured_model()
    over_budget = client is not None and budget.is_spent()
    if client and not over_budget:
        patience = Patience(
            until=started + limits.seconds,
            on_start=release_connection,
            heartbeat=journal.keep_waiting,
            heartbeat_seconds=settings.DESKHAND_LEASE_SECONDS / 3,
        )
        model = ModelDecider(client, tools, today, patience)
    team = Team(model, run.playbooks or over_budget, today)
    return Loop(
        decider=team,
        tools=tools,
        journal=journal,
        next_step=team.next_step,
        check=team.check,
        limits=limits,
        stopwatch=lambda: time.monotonic() - started,
    )


def _recover(run: Run, stop: Stop | None) -> State:
    principal = load(Principal, run.principal)
    if stop:
        # Reading the message may be what crashes, and the handoff can do without.
        text = run.message.text if run.message else ""
        goal = Goal(text, language=run.conversation.language or "en", draft=run.toolset == "draft")
        return State(goal, principal, run.stored_steps())
    return stored_state(run) or State(read_goal(run, principal), principal)
