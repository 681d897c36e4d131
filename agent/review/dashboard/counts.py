"""What is counted for a day. Days add up to a period.

Tokens are priced when they are shown, so a corrected price corrects the past too.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from typing import Self

from django.db.models import Sum

from agent.models import ModelPrice, Run
from agent.review.dashboard.endings import Mentions, Talk
from tickets.models import Message


class Counts(defaultdict[str, Counter[str]]):
    """A counter for each measure, as in `counts["endings"]["assumed"]`."""

    def __init__(self) -> None:
        super().__init__(Counter)

    @classmethod
    def sum(cls, days: Iterable[Mapping[str, Mapping[str, int]]]) -> Self:
        total = cls()
        for day in days:
            for measure, counter in day.items():
                total[measure].update(counter)
        return total

    def add(self, talk: Talk, mentions: Mentions, now: datetime) -> None:
        for turn in talk.turns:
            if turn.input_tokens or turn.output_tokens:
                self["input_tokens"][turn.model] += turn.input_tokens
                self["output_tokens"][turn.model] += turn.output_tokens
        if not talk.has_message_from(Message.Author.CUSTOMER):
            return
        ending = talk.ending(mentions, now)
        self["endings"][ending] += 1
        self["reasons"][talk.reason] += 1
        self["flags"]["demo"] += talk.is_demo
        self["flags"]["awaits_person"] += talk.awaits_person
        if settled_by := talk.settled_by(ending):
            self["settled_by"][settled_by] += 1
        if talk.rating:
            self["ratings"][talk.rating] += 1
        for author, wait in talk.waits():
            # To two digits, so that a few hundred counters hold any number of replies.
            self[f"{author}_waits"][f"{max(wait.total_seconds(), 0.01):.2g}"] += 1

    @property
    def volume(self) -> int:
        return self["endings"].total()

    def wait(self, author: Message.Author, percent: int = 50) -> float | None:
        """The seconds within which this share of the author's replies came."""
        waits = self[f"{author}_waits"]
        rising, needed = sorted(waits, key=float), waits.total() * percent
        so_far = zip(rising, accumulate(waits[each] for each in rising), strict=True)
        return next((float(seconds) for seconds, count in so_far if count * 100 >= needed), None)


@dataclass(frozen=True)
class Spend:
    counts: Counts
    prices: Mapping[str, ModelPrice]

    @property
    def tokens(self) -> int:
        return self.counts["input_tokens"].total() + self.counts["output_tokens"].total()

    @property
    def unpriced(self) -> list[str]:
        return sorted(self.counts["input_tokens"].keys() - self.prices.keys())

    @property
    def cost(self) -> float | None:
        """None if a model has no price: the cost of the others would pass for the whole."""
        if self.unpriced:
            return None
        read, written = self.counts["input_tokens"], self.counts["output_tokens"]
        return float(sum(self.prices[model].cost(read[model], written[model]) for model in read))

    @property
    def cost_each(self) -> float | None:
        return (
            self.cost / self.counts.volume if self.cost is not None and self.counts.volume else None
        )

    @property
    def tokens_each(self) -> float | None:
        return round(self.tokens / self.counts.volume) if self.counts.volume else None


def outside_conversations(since: datetime) -> Counts:
    """The tokens of triage and of the analyst."""
    runs = Run.objects.filter(conversation=None, created_at__gte=since).values_list("model")
    counts = Counts()
    for model, read, written in runs.annotate(Sum("input_tokens"), Sum("output_tokens")):
        if read or written:
            counts["input_tokens"][model], counts["output_tokens"][model] = read, written
    return counts
