"""Why a run deserves a look."""

from enum import IntFlag
from functools import reduce
from operator import add
from uuid import UUID

from django.db.models import Case, Q, When
from django.db.models.functions import Greatest

from agent.core.steps import Outcome

ANALYST = "analyst"  # the tool set of the runs that only managers may read
ONE_IN = 20


class ReviewFlag(IntFlag):
    """Each outweighs all the lesser ones together, so their sum orders the review queue."""

    RATED_BAD = 32
    FAILED_CHECK = 16
    HIT_A_LIMIT = 8
    HANDED_OFF = 4
    WROTE_AGAIN = 2
    RANDOM_SAMPLE = 1

    @property
    def label(self) -> str:
        return str(self.name).replace("_", " ").capitalize()


_SIGNS = {
    ReviewFlag.RATED_BAD: Q(rating="bad"),
    ReviewFlag.FAILED_CHECK: Q(failed_checks__gt=0),
    ReviewFlag.HIT_A_LIMIT: Q(stop__gt=""),
    # Every draft goes to staff, so that says nothing about it.
    ReviewFlag.HANDED_OFF: Q(outcome=Outcome.HANDED_OFF.value)
    & ~Q(toolset__in=["draft", "triage"]),
    ReviewFlag.WROTE_AGAIN: Q(wrote_again=True),
}
# Ids are random, so the lowest ones are a sample that never changes.
_SAMPLED = Q(id__lt=UUID(int=2**128 // ONE_IN).hex) & ~Q(outcome=Outcome.SUPERSEDED.value)


def sum_of_flags() -> Case:
    """For a generated column. Only a run with no other concern counts as sampled."""
    signs = reduce(add, (_worth(concern, sign) for concern, sign in _SIGNS.items()))
    return Case(
        When(Q(toolset=ANALYST) | Q(outcome=Outcome.RUNNING.value), then=0),
        default=Greatest(signs, _worth(ReviewFlag.RANDOM_SAMPLE, _SAMPLED)),
    )


def _worth(concern: ReviewFlag, sign: Q) -> Case:
    return Case(When(sign, then=concern.value), default=0)
