"""The pages of cases and replays."""

from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from agent.core.steps import Outcome
from agent.deciders.model.client import configured_model
from agent.evaluation.cases import replaying
from agent.evaluation.cases.expectations import missing_tools, scenario_of
from agent.evaluation.cases.forms import CaseForm, ReplayForm
from agent.evaluation.cases.history import CannotSave
from agent.evaluation.cases.saving import save_case
from agent.evaluation.own_shop import published_settings
from agent.evaluation.scenarios import as_yaml
from agent.models import Case, Replay, Run
from orders.statuses import choices
from tickets.inbox.staff import record
from tickets.inbox.views import staff_of


@require_POST
@permission_required(["agent.add_case", "agent.view_run"], raise_exception=True)
def save(request: HttpRequest, run_id: UUID) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    was_wrong, corrected = _verdict(run)
    try:
        case = save_case(run, staff_of(request), was_wrong=was_wrong, corrected_answer=corrected)
    except CannotSave as refusal:
        messages.warning(request, str(refusal))
        return redirect("admin:agent_run_change", run.pk)
    messages.success(request, "The case is saved. Check what it expects, then replay it.")
    return redirect("admin:agent_case_change", case.pk)


def _verdict(run: Run) -> tuple[bool, str]:
    """Whether the answer was wrong, and what it should have been."""
    if verdict := getattr(run, "verdict", None):
        return verdict.grade == "bad", verdict.corrected_answer
    return run.rating == "bad", ""


@permission_required("agent.view_case", raise_exception=True)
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
        missing_tools=missing_tools(case),
        replay_form=replay_form(),
        turns=list(zip(case.scenario["turns"], case.answers, strict=True)),
        plays=case.plays.select_related("replay").defer("result").order_by("-pk")[:5],
    )


@permission_required("agent.view_case", raise_exception=True)
def download(request: HttpRequest, pk: int) -> HttpResponse:
    scenario = scenario_of(get_object_or_404(Case, pk=pk), **published_settings())
    headers = {"Content-Disposition": f'attachment; filename="case-{pk}.yaml"'}
    return HttpResponse(as_yaml(scenario), "application/yaml; charset=utf-8", headers=headers)


@require_POST
def replay_all(request: HttpRequest) -> HttpResponse:
    return start_replay(request, Case.objects.all())


@permission_required("agent.add_replay", raise_exception=True)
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


@permission_required("agent.view_replay", raise_exception=True)
def replay_page(request: HttpRequest, pk: int) -> HttpResponse:
    replay = get_object_or_404(Replay, pk=pk)
    verdicts = list(replay.plays.values_list("passed", flat=True))
    progress = {
        "replay": replay,
        "endings": choices(Outcome),
        "total": len(verdicts),
        "played": len(verdicts) - verdicts.count(None),
        "passed": verdicts.count(True),
        "failed": verdicts.count(False),
    }
    played = replay.plays.exclude(passed=None).select_related("case").order_by("passed", "pk")
    if "seen" not in request.GET:
        return page(request, "cases/replay.html", replay, plays=played, **progress)
    if replay.due_at and request.GET["seen"] == f"{replay.attempts}-{progress['played']}":
        return HttpResponse(status=204)
    return render(request, "cases/results.html", {"plays": played, **progress})


@require_POST
@permission_required("agent.change_replay", raise_exception=True)
def stop(request: HttpRequest, pk: int) -> HttpResponse:
    replaying.stop(get_object_or_404(Replay, pk=pk), staff_of(request))
    return redirect("admin:agent_replay_change", pk)


def replay_form() -> ReplayForm | None:
    """With no model there is nothing to choose."""
    return ReplayForm() if configured_model() else None


def page(request: HttpRequest, template: str, subject: Model, **context: Any) -> HttpResponse:
    heading = {"title": str(subject), "opts": subject._meta, "original": subject}
    return render(request, template, admin.site.each_context(request) | heading | context)
