"""Saves staff's verdict on a run, and makes router examples and help articles from it."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db import transaction

from agent.core.goal import Intent
from agent.core.steps import Outcome
from agent.models import RouterExample, Run, Verdict
from agent.review.run_page import RunPage
from orders.statuses import choices
from tickets.inbox.staff import record
from tickets.models import Article
from tickets.models.articles import title_key

LONGEST_TEXT = 8000
LONGEST_TITLE = 300
LONGEST_EXAMPLE = 500


def _text(name: str, rows: int) -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "dir": "auto"})
    return forms.CharField(label=name, max_length=LONGEST_TEXT, required=False, widget=widget)


class VerdictForm(forms.Form):
    grade = forms.ChoiceField(label="Good or bad", choices=Verdict.Grade)
    step_index = forms.TypedChoiceField(label="Step", coerce=int, empty_value=None, required=False)
    part = forms.ChoiceField(choices=[("", "Choose…"), *Verdict.Part.choices], required=False)
    corrected_answer = _text("What the agent should have said", rows=3)
    note = _text("Note", rows=1)

    def __init__(self, run_page: RunPage, data: Any = None) -> None:
        super().__init__(
            data, initial=forms.model_to_dict(run_page.verdict) if run_page.verdict else {}
        )
        self.run_page = run_page
        steps = [(each.row.index, f"{each.number}. {each.title}") for each in run_page.steps]
        self.fields["step_index"].choices = [("", "Choose…"), *steps]  # type: ignore[attr-defined]

    def clean(self) -> None:
        given = self.cleaned_data
        if self.run_page.run.outcome == Outcome.RUNNING:
            raise forms.ValidationError("The run has not finished yet.")
        if given.get("grade") != Verdict.Grade.BAD or not self.run_page.steps:
            given |= {"step_index": None, "part": ""}
        elif given.get("step_index") is None or not given.get("part"):
            raise forms.ValidationError("Choose the step and the part where the mistake began.")
        if given.get("grade") == Verdict.Grade.GOOD:
            given["corrected_answer"] = ""


class ExampleForm(forms.Form):
    text = forms.CharField(label="Message", max_length=LONGEST_EXAMPLE)
    intent = forms.ChoiceField(
        label="The customer asks for",
        choices=dict(choices(Intent)) | {Intent.OPEN.value: "None of these"},
    )

    def __init__(self, run_page: RunPage, data: Any = None) -> None:
        routed = next((each.intent for each in run_page.goal.requests), Intent.OPEN)
        super().__init__(data, initial={"text": _one_line(run_page.run.asked), "intent": routed})


@transaction.atomic
def give(run: Run, staff: User, **judgement: Any) -> Verdict:
    """Saves the verdict, replacing any earlier one."""
    verdict, _ = Verdict.objects.update_or_create(run=run, defaults={"staff": staff, **judgement})
    record(staff, run, f"Gave a verdict. {verdict}.")
    return verdict


@transaction.atomic
def add_example(run: Run, staff: User, text: str, intent: str) -> RouterExample:
    taught = {"intent": intent, "run": run}
    example, _ = RouterExample.objects.update_or_create(text=text, defaults=taught)
    record(staff, example, f"Added from a trace, as {example.get_intent_display().lower()}.")
    return example


def start_article(verdict: Verdict, staff: User) -> tuple[Article, bool]:
    title = _one_line(verdict.run.missed_question or verdict.run.asked)[:LONGEST_TITLE]
    body = verdict.corrected_answer
    return find_or_start_article(title, staff, "Started from a verdict.", body=body)


@transaction.atomic
def find_or_start_article(title: str, staff: User, why: str, **fields: str) -> tuple[Article, bool]:
    """Returns the article with this title and whether it is new. A new one is unpublished."""
    for article in Article.objects.only("title"):
        if title_key(article.title) == title_key(title):
            return article, False
    article = Article.objects.create(title=title, published=False, **fields)
    record(staff, article, why)
    return article, True


def _one_line(text: str) -> str:
    return " ".join(text.split())
