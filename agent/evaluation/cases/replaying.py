"""Replays saved cases in a scratch process. Only the replay's own rows are written."""

import logging
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from agent.deciders.model.client import configured_model
from agent.evaluation.cases.expectations import scenario_of
from agent.evaluation.judging import Result
from agent.evaluation.play import play
from agent.evaluation.scratch import Scratch, ScratchFailed, scratch_process
from agent.evaluation.shop_settings import published_settings, skill_settings, training_settings
from agent.models import Case, Instructions, Play, Replay
from config.lib import jobs
from orders.models import SkillVersion

log = logging.getLogger(__name__)

MOST_AT_ONCE = 3  # each is a process
SECONDS_TO_START = 60


class CannotReplay(Exception):
    """The replay cannot start. The message is shown to staff."""


@transaction.atomic
def start(
    cases: QuerySet[Case],
    staff: User,
    model: str = "",
    instructions: Instructions | None = None,
    draft: SkillVersion | None = None,
) -> Replay:
    """Queues a replay, with the current model and instructions unless others are given."""
    if not cases:
        raise CannotReplay("There is no case to replay. Save one from a trace first.")
    if Replay.objects.exclude(due_at=None).count() >= MOST_AT_ONCE:
        raise CannotReplay(f"{MOST_AT_ONCE} replays are under way. Wait for one, or stop one.")
    configured = configured_model()
    if configured is None and (model or instructions):
        raise CannotReplay("No model is set up, so another model or instructions cannot be tried.")
    replay = Replay.objects.create(
        started_by=staff,
        draft=draft,
        model=(model or configured.name)[:200] if configured else "",
        instructions=(instructions or Instructions.in_use()) if configured else None,
    )
    Play.objects.bulk_create(Play(replay=replay, case=case) for case in cases)
    return replay


def stop(replay: Replay, staff: User) -> None:
    unfinished = Replay.objects.filter(pk=replay.pk).exclude(due_at=None)
    unfinished.update(due_at=None, error=f"{staff} {Replay.STOPPED}")


def work_on_due() -> None:
    """Runs the replays that are due, and resumes any whose worker died. Safe to call twice."""
    jobs.run_due(Replay.objects.all(), _attempt, MOST_AT_ONCE)


def _attempt(replay: Replay) -> None:
    """Only a worker's death is retried. An error would come again, so staff are shown it."""
    try:
        _work(replay)
    except jobs.ClaimLost:
        raise
    except Exception as error:
        log.exception("%s failed.", replay)
        replay.give_up(error=f"{type(error).__name__}: {error}"[: jobs.ERROR_CHARACTERS])


def _work(replay: Replay) -> None:
    shop = published_settings() | training_settings(replay.instructions)
    shops = {"result": shop | skill_settings(replay.draft)}
    if replay.draft:
        shops["without_draft"] = shop | skill_settings()
    waiting = replay.plays.filter(passed=None).select_related("case")
    model = configured_model()
    model = model and replace(model, name=replay.model or model.name)
    while waiting.exists():
        with scratch_process(model) as process:
            while (due := waiting.first()) and _play(due, replay, process, shops):
                pass
    replay.renew()
    replay.finish()


def _play(due: Play, replay: Replay, process: Scratch, shops: dict[str, dict[str, Any]]) -> bool:
    """Replays one case in each shop, and stores the results in the fields of those names.

    Returns False if the scratch process died.
    """
    results, survived = {}, True
    try:
        for field, shop in shops.items():
            scenario = scenario_of(due.case, **shop)
            seconds = SECONDS_TO_START + settings.DESKHAND_DEADLINE_SECONDS * len(scenario.turns)
            results[field] = process.call(play, scenario, seconds=seconds, heartbeat=replay.renew)
    except ScratchFailed as error:
        results, survived = {"result": Result(name=due.case.name, failures=[str(error)])}, False
    with transaction.atomic():
        replay.renew(attempts=1)  # only deaths in a row count
        stored = {field: result.model_dump(mode="json") for field, result in results.items()}
        Play.objects.filter(pk=due.pk).update(passed=not results["result"].failures, **stored)
    return survived
