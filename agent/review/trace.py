"""Steps, made ready for the trace templates."""

import json
from dataclasses import dataclass

from agent import models
from agent.core.codec import dump
from agent.review.report import cost, five_parts


@dataclass(frozen=True)
class TraceStep:
    number: int
    decided_by: str
    decider: str
    cost: str
    failed: bool
    parts: list[tuple[str, str]]
    data: str  # the observation's typed fields, as they were then

    @classmethod
    def of(cls, row: models.Step) -> "TraceStep":
        step = row.load()
        fact = step.observation.fact if step.observation else None
        return cls(
            number=row.index + 1,
            decided_by=row.decided_by,
            decider=row.decider,
            cost=cost(step),
            failed=step.failed,
            parts=list(five_parts(step)),
            data=json.dumps(dump(fact), indent=2, ensure_ascii=False) if fact else "",
        )
