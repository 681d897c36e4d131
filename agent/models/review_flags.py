"""The flags that put a run in the review queue. `Run.concerns` stores their sum."""

from enum import IntFlag
from functools import reduce
from operator import add
from uuid import UUID

from django.db.models import Case, Q, When
from django.db.models.functions import Greatest

from agent.core.steps import Outcome

ANALYST = "analyst"  # the tool set of the runs that only managers may read
SAMPLE_ONE_IN = 20


class ReviewFlag(IntFlag):
    """Each flag is larger than all lower ones together, so the sum sorts the review queue."""

    RATED_BAD = 32
    FAILED_CHECK = 16
    HIT_A_LIMIT = 8
    HANDED_OFF = 4
    WROTE_AGAIN = 2
    RANDOM_SAMPLE = 1

    @property
    def label(self) -> str:
        return str(self.name).replace("_", " ").capitalize()


_CONDITIONS = {
    ReviewFlag.RATED_BAD: Q(rating="bad"),
    ReviewFlag.FAILED_CHECK: Q(failed_checks__gt=0),
    ReviewFlag.HIT_A_LIMIT: Q(stop__gt=""),
    # Drafts and triage always go to staff, so they are not flagged for it.
    ReviewFlag.HANDED_OFF: Q(outcome=Outcome.HANDED_OFF.value)
    & ~Q(toolset__in=["draft", "triage"]),
    ReviewFlag.WROTE_AGAIN: Q(wrote_again=True),
}
# Ids are random, so the lowest ones are a sample that never changes.
_SAMPLED = Q(id__lt=UUID(int=2**128 // SAMPLE_ONE_IN).hex) & ~Q(outcome=Outcome.SUPERSEDED.value)


def sum_of_flags() -> Case:
    """Builds the generated column's expression. Only a run with no other flag can be sampled."""
    total = reduce(add, (_value_if(flag, condition) for flag, condition in _CONDITIONS.items()))
    return Case(
        When(Q(toolset=ANALYST) | Q(outcome=Outcome.RUNNING.value), then=0),
        default=Greatest(total, _value_if(ReviewFlag.RANDOM_SAMPLE, _SAMPLED)),
    )


def _value_if(flag: ReviewFlag, condition: Q) -> Case:
    return Case(When(condition, then=flag.value), default=0)
