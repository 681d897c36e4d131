"""Adds up the last 7, 30 or 90 days into the dashboard's figures and charts."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from django.http import HttpRequest

from agent.models import DaySummary, ModelPrice
from agent.review.dashboard import summaries
from agent.review.dashboard.counts import Counts, Spend, tokens_outside_conversations
from agent.review.dashboard.endings import SMALL_TALK, UNREAD, Ending
from config.lib.charts import MISSING, Chart, format_number
from tickets.models import Message

AGENT, STAFF = Message.Author.AGENT, Message.Author.STAFF
DEFAULT_DAYS = 30
MOST_COLUMNS = 30
SECONDS_IN = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}

# The order sets each ending's colour, in the chart and on its tile.
ENDINGS = {
    Ending.ASSUMED: ("Assumed resolved", "The agent answered, and the customer left."),
    Ending.CONFIRMED: (
        "Confirmed resolved",
        "The agent answered, and the customer rated it good.",
    ),
    Ending.HANDED_OFF: ("Handed off", "Staff were needed for a handoff, a ticket or an approval."),
    Ending.CAME_BACK: ("Came back", "The customer asked about the order again within 7 days."),
    Ending.GOING: ("In progress", "Someone is waiting, or the last message is under 24 hours old."),
    Ending.UNSETTLED: ("Not resolved", "The customer rated it bad, or left without an answer."),
}
RESOLVERS = {"playbook": "Playbook", "model": "Model", "staff": "Staff"}
RATINGS = {"good": "Good", "bad": "Bad"}
REASONS = {
    "order_status": "Order status",
    "cancel_order": "Cancellation",
    "change_address": "Address change",
    "return": "Return or refund",
    "item_problem": "Problem with an item",
    "edit_order": "Change of items",
    "human": "Asked for a person",
    "help": "General question",
    "open": "No playbook matched",
    SMALL_TALK: "Small talk only",
    UNREAD: "Not read by the agent",
}


@dataclass(frozen=True)
class Share:
    label: str
    count: int
    percent: int
    meaning: str = ""


class Period:
    def __init__(self, length: int) -> None:
        days = summaries.last_days(length)
        self.length, self.since = length, summaries.midnight(days[0])
        stored = list(DaySummary.objects.filter(day__gte=days[0]))
        self.is_current = summaries.are_current(stored, self.since)
        self.counted_at = max((each.counted_at for each in stored), default=None)

        counts = {each.day: each.counts for each in stored}
        width = math.ceil(length / MOST_COLUMNS)
        spans = [days[start : start + width] for start in range(0, length, width)]
        self.each = "per day" if width == 1 else f"per {width} days"
        self.labels = [_dates(span[0], span[-1]) for span in spans]
        self.columns = [Counts.sum(counts.get(day, {}) for day in span) for span in spans]
        self.total = Counts.sum(self.columns)
        self.volume = self.total.volume
        self.prices = {price.model: price for price in ModelPrice.objects.all()}
        self.spend = Spend(self.total, self.prices)
        self.other_spend = Spend(tokens_outside_conversations(self.since), self.prices)

    @property
    def endings(self) -> list[Share]:
        return [self._share("endings", key, *words) for key, words in ENDINGS.items()]

    @property
    def resolvers(self) -> list[Share]:
        return [self._share("settled_by", key, label) for key, label in RESOLVERS.items()]

    @property
    def reasons(self) -> list[Share]:
        ranked = self.total["reasons"].most_common()
        return [self._share("reasons", key, REASONS.get(key, key)) for key, _ in ranked]

    @property
    def waits(self) -> dict[str, str]:
        return {
            f"{author}_{percent}": _duration(self.total.wait(author, percent))
            for author in (AGENT, STAFF)
            for percent in (50, 90)
        }

    @property
    def unrated(self) -> int:
        return self.volume - self.total["ratings"].total()

    @property
    def unpriced(self) -> list[str]:
        return sorted({*self.spend.unpriced, *self.other_spend.unpriced})

    @property
    def costs(self) -> dict[str, str]:
        costs = {
            "each": self.spend.cost_each,
            "all": self.spend.cost,
            "other": self.other_spend.cost,
        }
        return {
            name: MISSING if cost is None else format_number(cost) for name, cost in costs.items()
        }

    @property
    def charts(self) -> dict[str, Chart]:
        endings = {key.value: label for key, (label, _) in ENDINGS.items()}
        return {
            "volume": self._stacked("Conversations", "endings", endings),
            "settled": self._stacked("Resolved conversations", "settled_by", RESOLVERS),
            "ratings": self._stacked("Ratings", "ratings", RATINGS),
            "agent": self._waits(AGENT, "seconds"),
            "staff": self._waits(STAFF, "minutes"),
            "cost": self._cost_chart(),
        }

    def _cost_chart(self) -> Chart:
        spends = [Spend(column, self.prices) for column in self.columns]
        if self.spend.unpriced:
            name, values = "Tokens", [spend.tokens_each for spend in spends]
        else:
            name, values = "Cost", [spend.cost_each for spend in spends]
        return Chart("bar", f"{name} per conversation", self.labels, {name: values})

    def _share(self, measure: str, key: str, label: str, meaning: str = "") -> Share:
        count = self.total[measure][key]
        return Share(label, count, round(100 * count / (self.volume or 1)), meaning)

    def _stacked(self, what: str, measure: str, names: Mapping[str, str]) -> Chart:
        series: dict[str, list[float | None]] = {
            name: [column[measure][key] for column in self.columns] for key, name in names.items()
        }
        title = f"{what} {self.each}"
        return Chart("stacked", title, self.labels, series if self.total[measure] else {})

    def _waits(self, author: Message.Author, unit: str) -> Chart:
        medians = [column.wait(author) for column in self.columns]
        values = [seconds and seconds / SECONDS_IN[unit] for seconds in medians]
        return Chart("line", f"{author.label} reply time", self.labels, {"Median": values}, unit)


def chosen_days(request: HttpRequest) -> int:
    """Returns the length of the period that a page's address asks for."""
    asked = request.GET.get("days")
    return next((days for days in summaries.PERIODS if str(days) == asked), DEFAULT_DAYS)


def _dates(first: date, last: date) -> str:
    start = first.day if first.month == last.month else f"{first.day} {first:%b}"
    return f"{last.day} {last:%b}" if first == last else f"{start}–{last.day} {last:%b}"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return MISSING
    unit = next((unit for unit, size in SECONDS_IN.items() if seconds >= 2 * size), "seconds")
    return f"{format_number(float(f'{seconds / SECONDS_IN[unit]:.2g}'))} {unit}"
