"""Scores the reply check on labelled replies, with the claim check if a model is configured.

python -m benchmarks.reply_check --scenes
python -m benchmarks.reply_check replies.jsonl [--errors]

Each line of the file is {"scene": "stalled", "language": "en", "text": "…", "is_true": true}.
"""

import argparse
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import django
from django.conf import settings
from django.db import DatabaseError

from agent.core.check import check_reply
from agent.core.codec import load
from agent.core.facts import Fact, Principal
from agent.core.goal import Goal, Intent, Line, MemoryEntry, Request
from agent.core.state import State
from agent.core.steps import Action, DecidedBy, Decision, Kind, Observation, Step

if TYPE_CHECKING:
    from agent.deciders.model.client import Model

SCENES = Path(__file__).with_name("replies") / "scenes.json"


@dataclass(frozen=True)
class Scene:
    today: date
    said: str
    facts: tuple[Fact, ...] = ()
    orders: tuple[str, ...] = ()
    empty: tuple[str, ...] = ()  # the summaries of look-ups that found nothing
    earlier: tuple[Line, ...] = ()
    memory: tuple[MemoryEntry, ...] = ()

    def state(self, language: str) -> State:
        request = Request(Intent.OPEN, self.said, self.orders)
        goal = Goal(self.said, (request,), language, earlier=self.earlier, memory=self.memory)
        seen = [Observation(Kind.FOUND, "", fact) for fact in self.facts]
        seen += [Observation(Kind.EMPTY, summary) for summary in self.empty]
        look_up = Decision(DecidedBy.MODEL, "benchmark", "", Action("look_up"))
        return State(goal, Principal(customer_id=1), tuple(Step(look_up, each) for each in seen))


@dataclass(frozen=True)
class Sample:
    scene: str
    language: str
    text: str
    is_true: bool


@dataclass(frozen=True)
class Result:
    sample: Sample
    faults: dict[str, list[str]]  # by the check that found them

    @property
    def is_rejected(self) -> bool:
        return any(self.faults.values())


@cache
def scenes() -> dict[str, Scene]:
    written = json.loads(SCENES.read_text(encoding="utf-8"))
    return {name: load(Scene, scene) for name, scene in written.items()}


def judge(sample: Sample, model: "Model | None") -> Result:
    """Both checks see every reply, so that each can be scored."""
    from agent.deciders.model.claim_check import check_claims
    from agent.deciders.model.client import Deadline

    scene = scenes()[sample.scene]
    state = scene.state(sample.language)
    faults = {"code": check_reply(sample.text, state, scene.today, claims_checked=bool(model))}
    if model:
        deadline = Deadline(until=time.monotonic() + settings.DESKHAND_DEADLINE_SECONDS)
        verdict = check_claims(model, deadline, sample.text, state, scene.today)
        faults["model" if verdict.is_complete else "no answer"] = list(verdict.faults)
    return Result(sample, faults)


def table(results: list[Result], checks: tuple[str, ...]) -> str:
    columns = ("rejected", *checks)
    lines = [" " * 16 + "".join(f"{name:>11}" for name in columns)]
    for is_true in (True, False):
        for language in (*dict.fromkeys(each.sample.language for each in results), "all"):
            own = [
                each
                for each in results
                if each.sample.is_true == is_true and language in (each.sample.language, "all")
            ]
            cells = [f"{sum(each.is_rejected for each in own)}/{len(own)}"]
            cells += [str(sum(bool(each.faults.get(name)) for each in own)) for name in checks]
            label = f"{'true' if is_true else 'false':6}{language:10}"
            lines.append(label + "".join(f"{cell:>11}" for cell in cells))
    return "\n".join(lines)


def main(arguments: list[str] | None = None) -> None:
    from agent.deciders.model.claim_check import records
    from agent.deciders.model.client import configured_model

    parser = argparse.ArgumentParser(description=__doc__)
    wanted = parser.add_mutually_exclusive_group(required=True)
    wanted.add_argument("replies", type=Path, nargs="?")
    wanted.add_argument("--scenes", action="store_true", help="print what replies are written for")
    parser.add_argument("--errors", action="store_true", help="print each wrong verdict")
    parser.add_argument("--threads", type=int, default=50, help="model calls that wait at once")
    options = parser.parse_args(arguments)
    if options.scenes:
        for name, scene in scenes().items():
            print(f"## Scene: {name}\n\n{records(scene.state('en'), scene.today)}\n")
        return

    lines = options.replies.read_text(encoding="utf-8").split("\n")
    samples = [load(Sample, json.loads(line)) for line in lines if line.strip()]
    if unknown := {each.scene for each in samples} - set(scenes()):
        parser.error(f"there is no scene named {', '.join(sorted(unknown))}")
    try:
        model = configured_model()
    except DatabaseError as error:  # the environment names none, and nothing is migrated
        print(f"The Model page's settings could not be read: {error}")
        model = None
    with ThreadPoolExecutor(options.threads if model else 1) as pool:
        results = list(pool.map(partial(judge, model=model), samples))
    for each in results:
        if options.errors and each.is_rejected == each.sample.is_true:
            faults = (fault for found in each.faults.values() for fault in found)
            verdict = "Rejected" if each.is_rejected else "Passed"
            print(f"{verdict} ({each.sample.scene}): {each.sample.text!r}", *faults)
    print(f"Claim check: {model.name if model else 'off, as no model is configured'}")
    print(table(results, ("code", "model", "no answer") if model else ("code",)))


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    main()
