"""Counts a day's conversations, adds days up and prices their tokens."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from typing import Any, Self

from django.db.models import QuerySet, Sum

from agent.models import ModelPrice, Run
from agent.review.dashboard.endings import ConversationRow, Mentions
from tickets.models import Message, Summary, Translation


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

    def add(self, conversation: ConversationRow, mentions: Mentions, now: datetime) -> None:
        for turn in conversation.turns:
            if turn.input_tokens or turn.output_tokens:
                self["input_tokens"][turn.model] += turn.input_tokens
                self["output_tokens"][turn.model] += turn.output_tokens
        if not conversation.has_message_from(Message.Author.CUSTOMER):
            return
        ending = conversation.ending(mentions, now)
        self["endings"][ending] += 1
        self["reasons"][conversation.reason] += 1
        self["flags"]["demo"] += conversation.is_demo
        self["flags"]["awaits_person"] += conversation.awaits_person
        if settled_by := conversation.settled_by(ending):
            self["settled_by"][settled_by] += 1
        if conversation.rating:
            self["ratings"][conversation.rating] += 1
        for author, wait in conversation.waits():
            # Rounding to two digits keeps the number of counters to a few hundred.
            self[f"{author}_waits"][f"{max(wait.total_seconds(), 0.01):.2g}"] += 1

    @property
    def volume(self) -> int:
        return self["endings"].total()

    def wait(self, author: Message.Author, percent: int = 50) -> float | None:
        """Returns the given percentile of the author's reply times, in seconds."""
        waits = self[f"{author}_waits"]
        rising, needed = sorted(waits, key=float), waits.total() * percent
        so_far = zip(rising, accumulate(waits[each] for each in rising), strict=True)
        return next((float(seconds) for seconds, count in so_far if count * 100 >= needed), None)


@dataclass(frozen=True)
class Spend:
    """Prices tokens when they are shown, so that correcting a price also corrects past costs."""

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
        """The total cost, or None if any model has no price, since a partial sum would mislead."""
        if self.unpriced:
            return None
        read, written = self.counts["input_tokens"], self.counts["output_tokens"]
        return float(sum(self.prices[model].cost(read[model], written[model]) for model in read))

    @property
    def cost_each(self) -> float | None:
        cost, volume = self.cost, self.counts.volume
        return cost / volume if cost is not None and volume else None

    @property
    def tokens_each(self) -> float | None:
        return round(self.tokens / self.counts.volume) if self.counts.volume else None


def tokens_outside_conversations(since: datetime) -> Counts:
    """Counts the tokens of triage, the analyst, suggestions, summaries and translations."""
    users: list[QuerySet[Any]] = [
        Run.objects.filter(conversation=None),
        Summary.objects.all(),
        Translation.objects.all(),
    ]
    first, *others = (
        each.filter(created_at__gte=since)
        .order_by()
        .values_list("model")
        .annotate(Sum("input_tokens"), Sum("output_tokens"))
        for each in users
    )
    counts = Counts()
    for model, read, written in first.union(*others, all=True):
        if read or written:
            counts["input_tokens"][model] += read
            counts["output_tokens"][model] += written
    return counts
