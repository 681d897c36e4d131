"""Selects, searches and filters the runs that the review queue lists."""

from collections.abc import Iterator
from datetime import date, datetime, time

from django import forms
from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from agent.core.goal import Intent
from agent.core.steps import Outcome
from agent.models import Run, Verdict
from agent.models.review_flags import ANALYST, ReviewFlag
from agent.review.fields import label
from orders.models import Customer
from orders.numbers import order_key, without_label
from orders.statuses import choices
from tickets.models import Article, Conversation, Message, Ticket

RARE = 500  # a search is rare if it matches fewer messages than this
SHOWN = ("message", "reply", "conversation__customer", "ticket__customer", "asked_by")


def readable_by(staff: User) -> QuerySet[Run]:
    if staff.has_perm("agent.view_analysis"):
        return Run.objects.all()
    return Run.objects.exclude(toolset=ANALYST)


def waiting() -> QuerySet[Run]:
    """Returns the flagged runs that have no verdict. The analyst's runs are never flagged."""
    reviewed = Exists(Verdict.objects.filter(run=OuterRef("pk")))
    return Run.objects.filter(~reviewed, concerns__gt=0).order_by("-concerns", "-created_at")


def counts(runs: QuerySet[Run]) -> tuple[int, dict[ReviewFlag, int]]:
    """Counts the runs in total and for each flag. A run may have several flags."""
    groups = dict(runs.order_by().values_list("concerns").annotate(runs=Count("*")))
    each = {
        flag: sum(count for concerns, count in groups.items() if concerns & flag)
        for flag in ReviewFlag
    }
    return sum(groups.values()), each


def with_flag(flag: ReviewFlag) -> Q:
    """Lists every sum that includes the flag, because a bit mask could not use the index."""
    return Q(concerns__in=[each for each in range(sum(ReviewFlag) + 1) if each & flag])


def matching(words: str) -> Q:
    """Builds the search condition.

    Rare words are found in one pass over all messages. Common words are tested run by run, which
    soon fills a page.
    """
    said = Message.objects.filter(text__icontains=words).order_by().values_list("pk", flat=True)
    if len(few := list(said[:RARE])) < RARE:
        return _any_of(Q(message__in=few), Q(reply__in=few), *_related_to(words))
    in_text = Q(message__text__icontains=words) | Q(reply__text__icontains=words)
    return in_text | _any_of(*_related_to(words))


def _related_to(words: str) -> Iterator[Q]:
    customers = Customer.objects.filter(Q(name__icontains=words) | Q(email__icontains=words))
    tickets = Ticket.objects.filter(Ticket.numbered(words) | Q(issue__icontains=words))
    yield Q(conversation__in=Conversation.objects.filter(customer__in=customers))
    yield Q(conversation__in=Conversation.objects.filter(contact_email__icontains=words))
    yield Q(ticket__in=tickets)
    yield Q(asked_by__in=User.objects.all(), question__icontains=words)
    if order := order_key(without_label(words)):
        yield Q(order_key=order)


def _any_of(*conditions: Q) -> Q:
    """Joins the conditions with UNION, so that each can use its own index."""
    first, *rest = (Run.objects.filter(each).order_by().values("pk") for each in conditions)
    return Q(pk__in=first.union(*rest, all=True))


def on_days(first: date | None, last: date | None) -> Q:
    zone = timezone.get_current_timezone()
    since = Q(created_at__gte=datetime.combine(first, time.min, zone)) if first else Q()
    return since & (Q(created_at__lte=datetime.combine(last, time.max, zone)) if last else Q())


def rows(runs: QuerySet[Run], start: int, stop: int) -> list[Run]:
    """Loads one page of runs. It finds their ids first, so that only that page is joined."""
    ids = list(runs.values_list("pk", flat=True)[start:stop])
    found = Run.objects.select_related(*SHOWN, "verdict").order_by().in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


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
    """The queue's filters, read from the query string."""

    view = _choice("List", VIEWS)
    page = forms.IntegerField(min_value=1, max_value=100_000, required=False)
    q = forms.CharField(label="Search", max_length=200, required=False)
    concern = _choice("Reason", {str(each.name).lower(): each.label for each in ReviewFlag})
    route = _choice("Request", ROUTES)
    outcome = _choice("Outcome", dict(choices(Outcome)))
    decider = _choice("Decided by", {"playbook": "Playbooks alone", "model": "A model"})
    grade = _choice("Verdict", dict(Verdict.Grade.choices))
    since = _day("From")
    until = _day("To")
    article = forms.ModelChoiceField(Article.objects.all(), required=False)

    def runs(self, staff: User) -> QuerySet[Run]:
        newest_first = readable_by(staff).order_by("-created_at")
        lists = {
            "queue": waiting(),
            "reviewed": newest_first.filter(verdict__isnull=False).order_by("-verdict__given_at"),
            "all": newest_first,
        }
        return lists[self.chosen_view].filter(*self._conditions())

    @property
    def chosen_view(self) -> str:
        return self.cleaned_data.get("view") or "queue"

    @property
    def is_narrowed(self) -> bool:
        """Whether any filter other than the reason is set."""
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
        yield on_days(given["since"], given["until"])
        if given["concern"]:
            yield with_flag(ReviewFlag[given["concern"].upper()])
        if given["decider"]:
            yield ~Q(model="") if given["decider"] == "model" else Q(model="")
        if given["q"]:
            yield matching(given["q"])
