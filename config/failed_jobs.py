"""The staff page that lists every job that is failing or has given up."""

import re
from dataclasses import dataclass

from django.contrib import admin, messages
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth import get_permission_codename
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import NoReverseMatch, reverse

from config.lib import jobs
from config.lib.admin import ReadOnlyAdmin, render_page, require
from config.lib.jobs import Job
from orders.models import FailedJob

LISTED = 25  # of each kind
ADDRESS = re.compile(r"[^\s<>]+@[^\s<>]*\w")  # a mail server's refusal quotes the recipient


@dataclass(frozen=True)
class Row:
    job: Job

    @property
    def link(self) -> str:
        opts = self.job._meta
        try:
            return reverse(f"admin:{opts.app_label}_{opts.model_name}_change", args=[self.job.pk])
        except NoReverseMatch:  # this kind of job has no page of its own
            return ""

    @property
    def error(self) -> str:
        return ADDRESS.sub("[address]", self.job.error) or "Its worker died in every attempt."


@admin.register(FailedJob)
class FailedJobAdmin(ReadOnlyAdmin):
    """Staff see the kinds of job that they may view, and retry those that they may change."""

    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        require(self.has_view_permission(request))
        if request.method == "POST":
            _try_again(request)
            return redirect(request.path)
        sections = [
            {
                "kind": kind,
                "title": _title(kind),
                "count": count,
                "rows": [Row(job) for job in model.failed().order_by("-created_at")[:LISTED]],
                "may_retry": _may(request, "change", model),
            }
            for kind, model in sorted(jobs.kinds().items())
            if _may(request, "view", model) and (count := model.failed().count())
        ]
        context = {"opts": self.opts, "sections": sections}
        return render_page(request, "staff/jobs.html", "Failed jobs", context)

    def get_object(self, *_: object, **__: object) -> None:
        raise Http404  # the rows behind this proxy are outages


def _try_again(request: HttpRequest) -> None:
    """Retry the job that the form names, or else every failed job of its kind."""
    kind = request.POST.get("kind", "")
    if (model := jobs.kinds().get(kind)) is None:
        raise Http404
    require(_may(request, "change", model))
    failed = model.failed()
    try:
        chosen = failed.filter(pk=request.POST["job"]) if "job" in request.POST else failed
    except (ValueError, ValidationError):
        raise Http404 from None
    if count := sum(job.try_again() for job in chosen.iterator(100)):
        LogEntry.objects.create(
            user_id=request.user.pk or 0,
            action_flag=CHANGE,
            object_repr=f"Failed jobs: {_title(kind)}",
            change_message=f"Tried {count:,} again.",
        )
        messages.success(request, f"{count:,} will be tried again within a minute.")
    else:
        messages.warning(request, "There was nothing that could be tried again.")


def _may(request: HttpRequest, action: str, model: type[Job]) -> bool:
    opts = model._meta
    return request.user.has_perm(f"{opts.app_label}.{get_permission_codename(action, opts)}")


def _title(kind: str) -> str:
    return kind.replace("_", " ").capitalize()
