"""The staff pages for saved cases and their replays."""

from __future__ import annotations

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Model, OuterRef, Q, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import URLPattern
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin

from agent.core.steps import Outcome
from agent.deciders.model.client import configured_model, model_name
from agent.evaluation.cases import replaying
from agent.evaluation.cases.expectations import custom_tools_used, phrases, scenario_of, tool_names
from agent.evaluation.cases.saving import save_case
from agent.evaluation.cases.snapshot import CannotSave
from agent.evaluation.judging import contains_phrase
from agent.evaluation.scenarios import as_yaml
from agent.evaluation.shop_settings import published_settings, skill_settings, without_servers
from agent.models import Case, Instructions, Play, Replay, Run
from config.lib.admin import Page, ReadOnlyAdmin, page_urls, render_page, requires
from orders.statuses import choices
from tickets.inbox.staff import record
from tickets.inbox.views import staff_of

OUTCOMES = {
    "": "In any way but a handoff or suggestions",
    Outcome.ANSWERED.value: "With an answer",
    Outcome.NEEDS_INPUT.value: "With a question or suggestions",
    Outcome.AWAITING_CONFIRMATION.value: "Asking the customer to confirm a change",
    Outcome.AWAITING_APPROVAL.value: "Waiting for staff to approve a change",
    Outcome.HANDED_OFF.value: "With a handoff to a person",
}
EXPECTATIONS = ("outcome", "uses", "never_uses", "includes", "excludes", "must_differ")


def _tools(label: str) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label,
        choices=lambda: {name: name.replace("_", " ").capitalize() for name in tool_names()},
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )


class CaseForm(forms.ModelForm):  # type: ignore[type-arg]  # not generic at run time
    outcome = forms.ChoiceField(label="The turn must end", choices=OUTCOMES, required=False)
    uses = _tools("The agent must")
    never_uses = _tools("The agent must not")

    class Meta:
        model = Case
        fields = ["name", *EXPECTATIONS]
        labels = {
            "name": "Name of this case",
            "includes": "The reply must say",
            "excludes": "The reply must not say",
            "must_differ": "The reply must differ from the saved one",
        }
        widgets = dict.fromkeys(["includes", "excludes"], forms.Textarea({"rows": 4}))

    def clean(self) -> dict[str, Any]:
        """Refuses a case that could never fail, or never pass."""
        given = self.cleaned_data
        if not self.errors and not any(given[name] for name in EXPECTATIONS):
            raise forms.ValidationError(
                "Set at least one expectation, or this case could never fail."
            )
        for tool in set(given.get("uses", ())) & set(given.get("never_uses", ())):
            self.add_error("never_uses", f"“{tool.replace('_', ' ')}” is ticked in both lists.")
        for phrase in phrases(given.get("excludes", "")):
            if contains_phrase(given.get("includes", ""), phrase):
                self.add_error("excludes", f"“{phrase}” is also among what the reply must say.")
        return given


class ReplayForm(forms.Form):
    model = forms.CharField(max_length=200, required=False)
    instructions = forms.ModelChoiceField(
        Instructions.objects.all(), required=False, empty_label="The current version"
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["model"].widget.attrs["placeholder"] = model_name()


@require_POST
@requires("agent.add_case", "agent.view_run")
def save(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    verdict = getattr(run, "verdict", None)  # staff's verdict overrules the customer's rating
    was_wrong = (verdict.grade if verdict else run.rating) == "bad"
    corrected = verdict.corrected_answer if verdict else ""
    try:
        case = save_case(run, staff_of(request), was_wrong=was_wrong, corrected_answer=corrected)
    except CannotSave as refusal:
        messages.warning(request, str(refusal))
        return redirect("admin:agent_run_change", run.pk)
    messages.success(request, "The case is saved. Check what it expects, then replay it.")
    return redirect("admin:agent_case_change", case.pk)


@requires("agent.view_case")
def case_page(request: HttpRequest, pk: int) -> HttpResponse:
    case = get_object_or_404(Case, pk=pk)
    form = CaseForm(request.POST if request.method == "POST" else None, instance=case)
    if form.is_bound and not request.user.has_perm("agent.change_case"):
        raise PermissionDenied
    if form.is_valid():
        if form.has_changed():
            record(staff_of(request), form.save(), "Changed what it expects.")
        if "replay" in request.POST:
            return start_replay(request, Case.objects.filter(pk=pk))
        messages.success(request, "Saved.")
        return redirect("admin:agent_case_change", pk)
    return page(
        request,
        "cases/case.html",
        case,
        form=form,
        custom_tools_used=custom_tools_used(case),
        replay_form=replay_form(),
        turns=list(zip(case.scenario["turns"], case.answers, strict=True)),
        plays=case.plays.select_related("replay").defer("result").order_by("-pk")[:5],
    )


@requires("agent.view_case")
def download(request: HttpRequest, pk: int) -> HttpResponse:
    case = get_object_or_404(Case, pk=pk)
    scenario = scenario_of(case, **published_settings(), **without_servers(skill_settings()))
    headers = {"Content-Disposition": f'attachment; filename="case-{pk}.yaml"'}
    return HttpResponse(as_yaml(scenario), "application/yaml; charset=utf-8", headers=headers)


@require_POST
def replay_all(request: HttpRequest) -> HttpResponse:
    return start_replay(request, Case.objects.all())


@requires("agent.add_replay")
def start_replay(request: HttpRequest, cases: QuerySet[Case]) -> HttpResponse:
    form = ReplayForm(request.POST)
    try:
        if not form.is_valid():
            causes = (f"{field.label}: {error}" for field in form for error in field.errors)
            raise replaying.CannotReplay(" ".join(causes))
        replay = replaying.start(cases, staff_of(request), **form.cleaned_data)
    except replaying.CannotReplay as refusal:
        messages.warning(request, str(refusal))
        return redirect("admin:agent_case_changelist")
    return redirect("admin:agent_replay_change", replay.pk)


@requires("agent.view_replay")
def replay_page(request: HttpRequest, pk: int) -> HttpResponse:
    replay = get_object_or_404(Replay, pk=pk)
    verdicts = list(replay.plays.values_list("passed", flat=True))
    played = replay.plays.exclude(passed=None).select_related("case").order_by("passed", "pk")
    context = {
        "replay": replay,
        "plays": played,
        "endings": choices(Outcome),
        "total": len(verdicts),
        "played": len(verdicts) - verdicts.count(None),
        "passed": verdicts.count(True),
        "failed": verdicts.count(False),
    }
    if replay.draft:
        context["plays"] = sorted(played, key=lambda play: not play.is_changed)
        context["changed"] = sum(play.is_changed for play in played)
    if "seen" not in request.GET:
        return page(request, "cases/replay.html", replay, **context)
    if replay.due_at and request.GET["seen"] == f"{replay.attempts}-{context['played']}":
        return HttpResponse(status=204)
    return render(request, "cases/results.html", context)


@require_POST
@requires("agent.change_replay")
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    replaying.stop(get_object_or_404(Replay, pk=pk), staff_of(request))
    return redirect("admin:agent_replay_change", pk)


def replay_form() -> ReplayForm | None:
    """Returns the form for choosing a model and instructions, or None if no model is set up."""
    return ReplayForm() if configured_model() else None


def page(request: HttpRequest, template: str, subject: Model, **context: Any) -> HttpResponse:
    context |= {"opts": subject._meta, "original": subject}
    return render_page(request, template, str(subject), context)


@admin.register(Case)
class CaseAdmin(ModelAdmin):
    list_display = ["name", "last_replay", "saved_from", "saved_by", "created_at"]
    list_select_related = ["saved_by"]
    list_before_template = "cases/replay_all.html"
    search_fields = ["name"]
    actions = ["replay"]

    def get_urls(self) -> list[URLPattern]:
        pages: list[Page] = [
            ("save/<uuid:run_id>/", save, "save"),
            ("replay/", replay_all, "replay"),
            ("<int:pk>/download/", download, "download"),
        ]
        return [*page_urls(self, pages), *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Case]:
        played = Play.objects.filter(case=OuterRef("pk")).exclude(passed=None).order_by("-pk")
        cases = Case.objects.defer("scenario", "answers")
        return cases.annotate(passed=Subquery(played.values("passed")[:1]))

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponse:
        return case_page(request, _number(object_id))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"replay_form": replay_form()})

    @admin.display(ordering="passed")
    def last_replay(self, case: Any) -> str:
        return render_to_string("cases/result_tag.html", {"passed": case.passed})

    @admin.display(ordering="was_wrong")
    def saved_from(self, case: Case) -> str:
        return "A wrong answer" if case.was_wrong else "A good answer"

    @admin.action(description="Replay selected cases")
    def replay(self, request: HttpRequest, cases: QuerySet[Case]) -> HttpResponse:
        return start_replay(request, cases)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # a case is saved from a trace


@admin.register(Replay)
class ReplayAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "result", "model", "instructions", "started_by", "created_at"]
    list_select_related = ["instructions", "started_by"]
    ordering = ["-pk"]

    def get_urls(self) -> list[URLPattern]:
        return [*page_urls(self, [("<int:pk>/stop/", stop, "stop")]), *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Replay]:
        passed = Count("plays", filter=Q(plays__passed=True))
        return Replay.objects.annotate(total=Count("plays"), passed=passed)

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponse:
        return replay_page(request, _number(object_id))

    def result(self, replay: Any) -> str:
        if replay.done_at:
            return f"{replay.passed} of {replay.total} passed"
        return "Running" if replay.due_at else "Stopped"


def _number(object_id: str) -> int:
    if not object_id.isdecimal():
        raise Http404
    return int(object_id)
