"""Claims a run, builds its loop from a decider, tools and a journal, and runs it."""

import logging
import threading
import time
from uuid import UUID

from django.conf import settings
from django.utils import timezone, translation

from agent.analyst.decider import ANALYST
from agent.assist.suggesting import SUGGESTION
from agent.core.codec import load
from agent.core.facts import CodeSent, Principal
from agent.core.goal import Goal
from agent.core.loop import Loop
from agent.core.state import State
from agent.core.stops import Limits, Stop
from agent.deciders.model.client import Deadline, Model, configured_model
from agent.deciders.model.decider import ModelDecider
from agent.models import Run
from agent.runtime import budget, runs
from agent.runtime.chat import CHAT
from agent.runtime.goals import stored_state
from agent.runtime.journal import Fenced, release_connection
from agent.tools.dispatcher import Dispatcher
from agent.tools.registry import toolset
from agent.triage.run import TRIAGE
from config.lib import logs
from config.lib.one_row import cached_settings
from config.lib.shop_time import shop_time
from tickets.mail import outbox

log = logging.getLogger(__name__)

# By tool set.
RUN_KINDS = {
    "customer": CHAT,
    "draft": CHAT,
    "triage": TRIAGE,
    "analyst": ANALYST,
    "suggestion": SUGGESTION,
}
CRASHES_IN_A_ROW = 3
HANDOFF_SECONDS = 0.5  # kept back from the deadline, so that the notice still falls within it
LONG_MESSAGE = 1000  # characters

_READING_A_LONG_ONE = threading.Lock()


def work(run_id: UUID | str, stop: Stop | None = None) -> None:
    """Run it to its reply. It is safe to call this at any time, and any number of times."""
    run = runs.claim(run_id)
    if run is None:
        return
    if run.attempts > CRASHES_IN_A_ROW:
        stop = Stop.CRASHES
    logged_as = logs.run_id.set(str(run.pk))
    try:
        with cached_settings(), shop_time():
            client = configured_model()
            if client and not budget.allows_model(run):
                client, run.playbooks = None, True  # playbooks go on, and the rest goes to staff
            started, state = time.monotonic(), _initial_state(run, client, stop)
            loop = _build_loop(run, state, client, stop, started)
            with translation.override(state.goal.language):
                state = loop.run(state)
        log.info("Finished in %d steps, with %d tokens.", len(state.steps), state.tokens)
        if state.facts(CodeSent) and run.conversation:
            outbox.deliver_for(run.conversation)  # the customer is waiting for it
    except Fenced:
        log.info("The run is no longer this worker's.")
    except Exception:
        log.exception("The run crashed. It will be tried again.")
        release_connection()  # it may be what broke
        Run.objects.filter(pk=run.pk, lease_token=run.lease_token).update(
            lease_until=timezone.now()
        )
    finally:
        logs.run_id.reset(logged_as)


def _build_loop(
    run: Run, state: State, client: Model | None, stop: Stop | None, started: float
) -> Loop:
    kind, goal = RUN_KINDS[run.toolset], state.goal
    limits = Limits(
        settings.DESKHAND_MAX_STEPS,
        settings.DESKHAND_MAX_TOKENS,
        settings.DESKHAND_DEADLINE_SECONDS - HANDOFF_SECONDS,
        forced=stop,
    )
    journal = kind.journal(run)
    by_name = kind.tools or toolset(run.toolset, goal.skills, goal.index)
    tools = Dispatcher(by_name, run.subject, run.clock)
    model = None
    if client:
        deadline = Deadline(
            until=started + limits.seconds,
            on_start=journal.start_waiting,
            heartbeat=journal.keep_waiting,
            heartbeat_seconds=journal.renewal_seconds,
        )
        model = ModelDecider(client, tools, timezone.localdate(run.clock), deadline, state)
    deciders = kind.deciders(run, model)
    return Loop(
        decider=deciders,
        tools=tools,
        journal=journal,
        next_step=deciders.next_step,
        check=deciders.check,
        limits=limits,
        stopwatch=lambda: time.monotonic() - started,
        spend=lambda tokens: budget.spend(run, tokens),
    )


def _initial_state(run: Run, client: Model | None, stop: Stop | None) -> State:
    principal = load(Principal, run.principal)
    if stop:
        # Parsing the message may be what crashes, and a handoff does not need it.
        text = run.message.text if run.message else run.question
        language = (run.subject.language if run.subject else "") or "en"
        goal = Goal(text, language=language, draft=run.toolset != "customer")
        return State(goal, principal, run.stored_steps())
    return stored_state(run) or State(_read_goal(run, principal, client), principal)


def _read_goal(run: Run, principal: Principal, client: Model | None) -> Goal:
    """Long messages are read one at a time, so that many of them leave room for short ones."""
    read = RUN_KINDS[run.toolset].goal
    if run.message is None or len(run.message.text) <= LONG_MESSAGE:
        return read(run, principal, client)
    release_connection()
    with _READING_A_LONG_ONE:
        return read(run, principal, client)
