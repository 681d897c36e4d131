"""Tokens are priced when they are shown, so a corrected price corrects the past too."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Sum

from agent.models import ModelPrice, Run
from agent.review.dashboard.counts import Counts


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
