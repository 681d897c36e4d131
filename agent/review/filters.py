"""Which runs a list shows, as its address says."""

from collections.abc import Iterator
from datetime import date

from django import forms
from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Q, QuerySet

from agent.core.goal import Intent
from agent.core.steps import Outcome
from agent.models import Run, Verdict
from agent.models.review_flags import Concern
from agent.review import queue
from agent.review.fields import label
from orders.statuses import choices
from tickets.models import Article

VIEWS = {"queue": "To review", "reviewed": "Reviewed", "all": "All runs"}
ROUTES = {intent.route: label(intent.route) for intent in Intent} | {"open": "Not recognised"}


def _choice(name: str, options: dict[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=name, choices={"": "Any", **options}, required=False)


def _day(name: str) -> forms.DateField:
    return forms.DateField(
        label=name,
        required=False,
        widget=forms.DateInput({"type": "date"}),
        validators=[MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2999, 1, 1))],
    )


class Filters(forms.Form):
    view = _choice("List", VIEWS)
    page = forms.IntegerField(min_value=1, max_value=100_000, required=False)
    q = forms.CharField(label="Search", max_length=200, required=False)
    concern = _choice("Reason", {str(each.name).lower(): each.label for each in Concern})
    route = _choice("Request", ROUTES)
    outcome = _choice("Outcome", dict(choices(Outcome)))
    decider = _choice("Decided by", {"playbook": "Playbooks alone", "model": "A model"})
    grade = _choice("Verdict", dict(Verdict.Grade.choices))
    since = _day("From")
    until = _day("To")
    article = forms.ModelChoiceField(Article.objects.all(), required=False)

    def runs(self, staff: User) -> QuerySet[Run]:
        newest_first = queue.readable_by(staff).order_by("-created_at")
        lists = {
            "queue": queue.waiting(),
            "reviewed": newest_first.filter(verdict__isnull=False).order_by("-verdict__given_at"),
            "all": newest_first,
        }
        return lists[self.chosen_view].filter(*self._conditions())

    @property
    def chosen_view(self) -> str:
        return self.cleaned_data.get("view") or "queue"

    @property
    def is_narrowed(self) -> bool:
        """By more than a reason."""
        return bool(set(self.changed_data) - {"view", "page", "concern"})

    def _conditions(self) -> Iterator[Q]:
        given = self.cleaned_data
        lookups = {
            "route": "route",
            "outcome": "outcome",
            "grade": "verdict__grade",
            "article": "articles_used",
        }
        yield Q(**{lookup: given[name] for name, lookup in lookups.items() if given[name]})
        yield queue.on_days(given["since"], given["until"])
        if given["concern"]:
            yield queue.having(Concern[given["concern"].upper()])
        if given["decider"]:
            yield ~Q(model="") if given["decider"] == "model" else Q(model="")
        if given["q"]:
            yield queue.matching(given["q"])
