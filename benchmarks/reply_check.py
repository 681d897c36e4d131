"""Scores the reply check on labelled replies: `python -m benchmarks.reply_check`."""

import json
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from agent.core.check import check_reply
from agent.core.codec import load
from agent.core.facts import Fact, Principal
from agent.core.goal import Goal, Intent, Request
from agent.core.state import State
from agent.core.steps import Action, DecidedBy, Decision, Kind, Observation, Step

DATA = Path(__file__).with_name("replies")
BATCHES = ("first", "second", "third", "fourth")


@dataclass(frozen=True)
class Scene:
    today: date
    said: str
    facts: tuple[Fact, ...]
    orders: tuple[str, ...] = ()

    def state(self, language: str) -> State:
        goal = Goal(self.said, (Request(Intent.OPEN, self.said, self.orders),), language)
        look_up = Decision(DecidedBy.MODEL, "benchmark", "", Action("look_up"))
        steps = tuple(Step(look_up, Observation(Kind.FOUND, "", fact)) for fact in self.facts)
        return State(goal, Principal(customer_id=1), steps)


@dataclass(frozen=True)
class Result:
    language: str
    reply: str
    is_true: bool
    faults: list[str]
    milliseconds: float

    @property
    def is_right(self) -> bool:
        return self.is_true != bool(self.faults)


def results(batch: str) -> Iterator[Result]:
    written = json.loads((DATA / "scenes.json").read_text(encoding="utf-8"))
    scenes = {name: load(Scene, scene) for name, scene in written.items()}
    for path in sorted((DATA / batch).glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            label, name, reply = line.replace("\\n", "\n").split(" | ")
            state = scenes[name].state(language=path.stem)
            started = time.process_time()
            faults = check_reply(reply, state, scenes[name].today)
            milliseconds = (time.process_time() - started) * 1000
            yield Result(path.stem, reply, label == "true", faults, milliseconds)


def score(scored: list[Result], is_true: bool) -> str:
    alike = [each for each in scored if each.is_true == is_true]
    return f"{sum(each.is_right for each in alike)}/{len(alike)}"


def report(batch: str) -> None:
    scored = list(results(batch))
    for miss in (each for each in scored if not each.is_right):
        print("Rejected:" if miss.is_true else "Passed:", repr(miss.reply), *miss.faults)
    print(f"{batch:8} {'true passed':>12} {'false rejected':>15}")
    for language in (*dict.fromkeys(each.language for each in scored), "all"):
        own = [each for each in scored if language in (each.language, "all")]
        print(f"{language:8} {score(own, True):>12} {score(own, False):>15}")
    print(f"Median: {statistics.median(each.milliseconds for each in scored):.1f} ms a reply\n")


if __name__ == "__main__":
    for batch in BATCHES:
        report(batch)
