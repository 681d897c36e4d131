"""The pages that list and edit skills, and what every page of one skill shares."""

from itertools import zip_longest
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from agent.admin.skills import history
from agent.admin.skills.forms import FORMS, SkillForm
from agent.models import Case
from config.lib import http
from config.lib.admin import render_page, requires
from orders.models import Skill, SkillVersion
from orders.skills import files, placeholders, secrets, versions
from orders.skills.definitions import Action, Procedure
from tickets.inbox.staff import record
from tickets.inbox.views import staff_of

VERSIONS_A_PAGE = 20
PLACEHOLDERS = {
    "customer": [f"{{{name}}}" for name in placeholders.CUSTOMER_FIELDS],
    "order": [f"{{{name}}}" for name in placeholders.ORDER_FIELDS],
}

may_view = requires("orders.view_skill")
may_change = requires("orders.change_skill")


def find(pk: int) -> Skill:
    return get_object_or_404(Skill.objects.select_related("live", "draft"), pk=pk)


def newest(skill: Skill) -> SkillVersion:
    """Returns the version that the pages show and test."""
    return skill.draft or skill.live or skill.versions.latest("number")


def back_to(pk: int) -> HttpResponse:
    return redirect("admin:orders_skill_change", pk)


def page(request: HttpRequest, template: str, skill: Skill, /, **context: Any) -> HttpResponse:
    may_test = skill.kind == Skill.Kind.ACTION and request.user.has_perm("orders.change_skill")
    tabs = {"Details": "change", **({"Test": "test"} if may_test else {}), "Versions": "versions"}
    version = newest(skill)
    shown = versions.read(version)
    context |= {
        "opts": Skill._meta,
        "skill": skill,
        "newest": version,
        "shows_every_field": isinstance(shown, Action) and shown.shows_every_field,
        "has_cases": Case.objects.exists(),
        "tabs": {
            label: reverse(f"admin:orders_skill_{name}", args=[skill.pk])
            for label, name in tabs.items()
        },
    }
    title = version.definition.get("title") or skill.name
    return render_page(request, f"skills/{template}.html", title, context)


@may_view
def list_page(request: HttpRequest) -> HttpResponse:
    skills = Skill.objects.select_related("live", "draft").defer("secrets")
    unused = SkillVersion.objects.filter(skill__live=None, skill__draft=None).order_by("number")
    last = dict(unused.values_list("skill", "definition"))
    sections: dict[str, list[Any]] = {kind: [] for kind in Skill.Kind.values}
    for skill in skills:
        shown = skill.draft or skill.live
        sections[skill.kind].append((skill, shown.definition if shown else last.get(skill.pk)))
    has_live = any(skill.live for skill in skills)
    context = {"opts": Skill._meta, "sections": sections, "has_live": has_live}
    return render_page(request, "skills/list.html", "Actions and procedures", context)


@sensitive_post_parameters()
@requires("orders.add_skill")
def add_page(request: HttpRequest, kind: str) -> HttpResponse:
    if kind not in FORMS:
        raise Http404
    form = FORMS[kind](request.POST or None, {})
    if form.is_valid() and (saved := save_form(request, form)):
        return saved
    context = {"opts": Skill._meta, "may_edit": True, **_form_context(form)}
    return render_page(request, f"skills/{kind}.html", f"New {kind}", context)


@sensitive_post_parameters()
@may_view
def edit_page(request: HttpRequest, pk: int) -> HttpResponse:
    skill, may_edit = find(pk), request.user.has_perm("orders.change_skill")
    if request.method == "POST" and not may_edit:
        raise PermissionDenied
    shown = current = newest(skill)
    if (number := request.GET.get("from", "")).isdecimal() and len(number) < 10:
        shown = get_object_or_404(skill.versions, number=number)
    form = FORMS[skill.kind](request.POST or None, shown.definition)
    if form.is_valid():
        # Saving an operator's version again would only take its right to private networks away.
        if form.definition == versions.read(current) and (skill.live or skill.draft):
            messages.info(request, "Nothing has changed.")
            return back_to(pk)
        if saved := save_form(request, form):
            return saved
    notes = [f"This form shows version {shown.number}."] if shown != current else []
    context = _form_context(form) | {"may_edit": may_edit, "warnings": notes}
    if skill.kind == Skill.Kind.ACTION:
        context["secrets"] = SecretsForm(skill, versions.read_action(current))
    return page(request, skill.kind, skill, **context)


def _form_context(form: SkillForm) -> dict[str, Any]:
    in_use = versions.in_use(with_drafts=True).filter(skill__kind=Skill.Kind.ACTION)
    actions = in_use.values_list("definition", flat=True)
    return {"form": form, "placeholders": PLACEHOLDERS, "actions": actions}


def save_form(request: HttpRequest, form: SkillForm) -> HttpResponse | None:
    """Saves a valid form, or else gives it the error that only saving can find."""
    try:
        return save(request, form.definition)
    except secrets.Unsavable as fault:
        form.add_error(None, str(fault))
        return None


def save(
    request: HttpRequest, definition: Action | Procedure, *, is_tested: bool = False
) -> HttpResponse:
    version = versions.save_draft(definition, staff_of(request))
    if version.skill.draft_id:
        record(staff_of(request), version.skill, f"Saved version {version.number} as a draft.")
        needs_test = isinstance(definition, Action) and not is_tested
        then = "Test it" if needs_test else "Try it in a chat"
        messages.success(request, f"The draft is saved. {then}, then publish it.")
    else:
        messages.success(request, "That is what customers get already, so there is no draft.")
    warn_of_address(request, version)
    return back_to(version.skill_id)


def warn_of_address(request: HttpRequest, version: SkillVersion) -> None:
    """Tells the manager now what a customer's request would run into. It connects to nothing."""
    action = versions.read(version)
    if version.is_from_operator or not isinstance(action, Action):
        return
    try:
        http.check_public(action.request.origin, seconds=3)
    except http.Unreachable as fault:
        messages.warning(request, f"This action will not work yet. {fault}")


class SecretsForm(forms.Form):
    """Has a field for each secret that the action uses. No field ever holds a value."""

    def __init__(self, skill: Skill, action: Action, data: Any = None) -> None:
        super().__init__(data, prefix="secret")
        self.missing = secrets.missing(skill, action)
        for name in secrets.needed(action):
            saved = {} if name in self.missing else {"placeholder": "Saved and hidden"}
            self.fields[name] = forms.CharField(
                label=f"{{secret.{name}}}",
                required=False,
                widget=forms.PasswordInput({"autocomplete": "new-password"} | saved),
                help_text="Not entered yet, so the action cannot run."
                if name in self.missing
                else "It is saved. A new value replaces it at once, for customers too.",
            )


@sensitive_post_parameters()
@require_POST
@may_change
def save_secrets(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    """The address names the version, so a key goes only to the server that the page showed."""
    version = get_object_or_404(SkillVersion, skill=pk, skill__kind="action", number=number)
    skill, action = version.skill, versions.read_action(version)
    form = SecretsForm(skill, action, request.POST)
    for name in form.errors:
        messages.error(request, f"{form[name].label} was not saved. {form.errors[name][0]}")
    for name, value in form.cleaned_data.items():
        try:
            if value:
                secrets.save(skill, action, name, value)
                record(staff_of(request), skill, f"Entered the secret {name}.")
                messages.success(request, f"{form[name].label} is saved.")
        except ValueError as fault:
            messages.error(request, f"{form[name].label} was not saved. {fault}")
    return back_to(pk)


@may_view
def versions_page(request: HttpRequest, pk: int) -> HttpResponse:
    skill = find(pk)
    stored = skill.versions.select_related("author").order_by("-number")
    part = Paginator(stored, VERSIONS_A_PAGE).get_page(request.GET.get("page"))
    with_older = list(stored[part.start_index() - 1 : part.end_index() + 1])
    pairs = zip_longest(with_older[:VERSIONS_A_PAGE], with_older[1:])
    entries = [(version, before, history.changes(version, before)) for version, before in pairs]
    return page(request, "versions", skill, entries=entries, page=part)


@may_view
def download(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    chosen = [newest(find(pk))] if pk is not None else list(versions.in_use())
    name = "skills" if pk is None else chosen[0].definition["name"]
    headers = {"Content-Disposition": f'attachment; filename="{name}.yaml"'}
    content = files.write(map(versions.read, chosen))
    return HttpResponse(content, "application/yaml; charset=utf-8", headers=headers)
