"""Plays cases again in a scratch process. It writes to nothing but the replay's own rows."""

import logging
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from agent.deciders.model.client import configured_model
from agent.evaluation.cases.expectations import scenario_of
from agent.evaluation.own_shop import coaching, published_settings
from agent.evaluation.play import play
from agent.evaluation.results import Result
from agent.evaluation.scratch import Scratch, ScratchFailed, scratch_process
from agent.models import Case, Instructions, Play, Replay

log = logging.getLogger(__name__)

MOST_AT_ONCE = 3  # each is a process
SECONDS_TO_START = 60


class CannotReplay(Exception):
    """Its text tells staff why."""


class Lost(Exception):
    """Staff have stopped the replay, or another worker has it."""


@transaction.atomic
def start(
    cases: QuerySet[Case], staff: User, model: str = "", instructions: Instructions | None = None
) -> Replay:
    """With today's model and instructions, unless others are given."""
    if not cases:
        raise CannotReplay("There is no case to replay. Save one from a trace first.")
    if Replay.objects.exclude(due_at=None).count() >= MOST_AT_ONCE:
        raise CannotReplay(f"{MOST_AT_ONCE} replays are under way. Wait for one, or stop one.")
    configured = configured_model()
    if configured is None and (model or instructions):
        raise CannotReplay("No model is set up, so another model or instructions cannot be tried.")
    replay = Replay.objects.create(
        started_by=staff,
        model=(model or configured.name)[:200] if configured else "",
        instructions=(instructions or Instructions.in_use()) if configured else None,
    )
    Play.objects.bulk_create(Play(replay=replay, case=case) for case in cases)
    return replay


def stop(replay: Replay, staff: User) -> None:
    unfinished = Replay.objects.filter(pk=replay.pk).exclude(due_at=None)
    unfinished.update(due_at=None, error=f"{staff} stopped it.")


def work_on_due() -> None:
    """Safe to call at any time, any number of times. It goes on where a dead worker left off."""
    for replay in Replay.claim_due(MOST_AT_ONCE):
        try:
            with suppress(Lost):
                _work(replay)
        except Exception as error:
            log.exception("%s failed.", replay)
            replay.give_up(error=f"{type(error).__name__}: {error}"[:300])


def _work(replay: Replay) -> None:
    shop = published_settings() | coaching(replay.instructions)
    waiting = replay.plays.filter(passed=None).select_related("case")
    while waiting.exists():
        with scratch_process(replay.model) as process:
            while (due := waiting.first()) and _play(due, replay, process, shop):
                pass
    _renew(replay)
    replay.finish()


def _play(due: Play, replay: Replay, process: Scratch, shop: dict[str, Any]) -> bool:
    """False if it took the process down with it."""
    scenario, survived = scenario_of(due.case, **shop), True
    seconds = SECONDS_TO_START + settings.DESKHAND_DEADLINE_SECONDS * len(scenario.turns)
    try:
        result = process.call(play, scenario, seconds=seconds, heartbeat=lambda: _renew(replay))
    except ScratchFailed as error:
        result, survived = Result(name=scenario.name, failures=[str(error)]), False
    with transaction.atomic():
        _renew(replay)
        Replay.objects.filter(pk=replay.pk).update(attempts=1)  # only deaths in a row count
        played = Play.objects.filter(pk=due.pk)
        played.update(passed=not result.failures, result=result.model_dump(mode="json"))
    return survived


def _renew(replay: Replay) -> None:
    if not replay.renew():
        raise Lost
