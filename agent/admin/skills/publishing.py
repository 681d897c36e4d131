"""Publishes a draft after a replay, goes back to an earlier version, and switches a skill off."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from agent.admin.skills.editing import back_to, may_change, warn_of_address
from agent.evaluation.cases import replaying
from agent.models import Case, Replay
from orders.models import Skill, SkillVersion
from orders.skills import secrets, versions
from orders.skills.definitions import Action
from tickets.inbox.staff import record
from tickets.inbox.views import staff_of

CHOOSE_FIELDS = "Test it, and tick the fields of its answer that the agent may tell customers."


@require_POST
@may_change
def publish(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    """The address names the version, so a colleague's newer draft is never published unseen."""
    version = get_object_or_404(SkillVersion, skill=pk, number=number)
    skill, staff = version.skill, staff_of(request)
    action = versions.read(version)
    if isinstance(action, Action) and (unset := secrets.missing(skill, action)):
        messages.error(request, f"Nothing was published. Enter {{secret.{unset[0]}}} first.")
        return back_to(pk)
    if version.published_at is None:
        if version.pk != skill.draft_id:
            messages.warning(request, "Nothing was published, because the draft has changed since.")
            return back_to(pk)
        if isinstance(action, Action) and action.shows_every_field:
            messages.error(request, f"Nothing was published. {CHOOSE_FIELDS}")
            return redirect("admin:orders_skill_test", skill.pk)
        replays = Replay.objects.filter(draft=version)
        if Case.objects.exists() and not ("now" in request.POST and replays.exists()):
            try:
                replay = replays.exclude(due_at=None).first() or replaying.start(
                    Case.objects.all(), staff, draft=version
                )
            except replaying.CannotReplay as refusal:
                messages.warning(request, f"Nothing was published. {refusal}")
                return back_to(pk)
            return redirect("admin:agent_replay_change", replay.pk)
    if version.pk != skill.live_id:
        versions.publish(version)
        record(staff, skill, f"Published version {number}.")
    messages.success(request, f"Customers now get version {number}.")
    warn_of_address(request, version)
    return back_to(pk)


@require_POST
@may_change
def switch_off(request: HttpRequest, pk: int) -> HttpResponse:
    skill = get_object_or_404(Skill, pk=pk)
    if skill.live_id:
        versions.switch_off(skill)
        record(staff_of(request), skill, "Switched off.")
    messages.success(request, "It is switched off. Customers no longer get it.")
    return back_to(pk)


@require_POST
@may_change
def discard(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    """Takes a draft out of Try it. The version stays in the list, since a trial may name it."""
    version = get_object_or_404(SkillVersion, skill=pk, number=number)
    if Skill.objects.filter(pk=pk, draft=version).update(draft=None):
        record(staff_of(request), version.skill, f"Discarded version {number}.")
        messages.success(request, "The draft is discarded. You can still find it under Versions.")
    return back_to(pk)
