from __future__ import annotations

from typing import Any

from django.contrib import admin
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.html import format_html
from unfold.admin import ModelAdmin

from agent.evaluation.cases import views
from agent.models import Case, Play, Replay
from config.lib.admin import ReadOnlyAdmin

RESULTS = {True: ("good", "Passed"), False: ("bad", "Failed"), None: ("", "Not replayed")}


@admin.register(Case)
class CaseAdmin(ModelAdmin):
    list_display = ["name", "last_replay", "saved_from", "saved_by", "created_at"]
    list_select_related = ["saved_by"]
    list_before_template = "cases/replay_all.html"
    search_fields = ["name"]
    actions = ["replay"]

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("save/<uuid:run_id>/", guarded(views.save), name="agent_case_save"),
            path("replay/", guarded(views.replay_all), name="agent_case_replay"),
            path("<int:pk>/download/", guarded(views.download), name="agent_case_download"),
            *super().get_urls(),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Case]:
        played = Play.objects.filter(case=OuterRef("pk")).exclude(passed=None).order_by("-pk")
        cases = Case.objects.defer("scenario", "answers")
        return cases.annotate(passed=Subquery(played.values("passed")[:1]))

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponse:
        return views.case_page(request, _number(object_id))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"replay_form": views.replay_form()})

    @admin.display(ordering="passed")
    def last_replay(self, case: Any) -> str:
        return format_html('<span class="tag {}">{}</span>', *RESULTS[case.passed])

    @admin.display(ordering="was_wrong")
    def saved_from(self, case: Case) -> str:
        return "A wrong answer" if case.was_wrong else "A good answer"

    @admin.action(description="Replay selected cases")
    def replay(self, request: HttpRequest, cases: QuerySet[Case]) -> HttpResponse:
        return views.start_replay(request, cases)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # a case is saved from a trace


@admin.register(Replay)
class ReplayAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "result", "model", "instructions", "started_by", "created_at"]
    list_select_related = ["instructions", "started_by"]
    ordering = ["-pk"]

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("<int:pk>/stop/", guarded(views.stop), name="agent_replay_stop"),
            *super().get_urls(),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Replay]:
        passed = Count("plays", filter=Q(plays__passed=True))
        return Replay.objects.annotate(total=Count("plays"), passed=passed)

    def change_view(self, request: HttpRequest, object_id: str, *_: object) -> HttpResponse:
        return views.replay_page(request, _number(object_id))

    def result(self, replay: Any) -> str:
        if replay.done_at:
            return f"{replay.passed} of {replay.total} passed"
        return "Under way" if replay.due_at else "Stopped"


def _number(object_id: str) -> int:
    if not object_id.isdecimal():
        raise Http404
    return int(object_id)
