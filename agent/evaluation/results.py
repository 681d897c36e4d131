"""What playing scenarios came to."""

from collections.abc import Sequence
from statistics import mean, median
from typing import Any

from pydantic import BaseModel


class Answer(BaseModel):
    """How one turn ended."""

    reply: str
    outcome: str
    tools: list[str]
    model: str = ""  # with its prompt version, if one decided a step
    only_suggests: bool = False  # code offered buttons in place of an answer


class Result(BaseModel):
    """One play of one scenario."""

    name: str
    failures: list[str]
    tokens: int = 0
    seconds: float = 0
    used_model: bool = False
    handed_off: bool = False
    traces: list[str] = []
    answers: list[Answer] = []
    key: str = ""  # of the scenario, the settings and the trial, for resuming


def summary(trials: Sequence[Sequence[Result]]) -> dict[str, Any]:
    """`trials` holds the k results of each scenario."""
    plays = [result for results in trials for result in results]
    return {
        "scenarios": len(trials),
        "k": len(trials[0]),
        "passed": sum(not play.failures for play in plays),
        "pass^1": mean(not play.failures for play in plays),
        "pass^k": mean(not any(play.failures for play in results) for results in trials),
        "settled_at_zero_tokens": mean(
            not (play.failures or play.used_model or play.handed_off) for play in plays
        ),
        "mean_tokens": round(mean(play.tokens for play in plays)),
        "median_seconds": round(median(play.seconds for play in plays), 3),
        "results": [play.model_dump(exclude={"key"}) for play in plays],
    }
