from django.contrib import admin
from django.urls import URLPattern, path

from agent.models import Run
from agent.review import views
from config.lib.admin import ReadOnlyAdmin

PAGES: list[tuple[str, views.View, str]] = [
    ("", views.run_list, "changelist"),
    ("<uuid:pk>/change/", views.trace, "change"),
    ("<uuid:pk>/export/", views.export, "export"),
    ("<uuid:pk>/raw/", views.provider_messages, "raw"),
    ("<uuid:pk>/verdict/", views.give_verdict, "verdict"),
    ("<uuid:pk>/example/", views.add_example, "example"),
    ("<uuid:pk>/article/", views.start_article, "article"),
]


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    """The list is the review queue, and a run's page is its trace, which nobody can edit."""

    def get_urls(self) -> list[URLPattern]:
        return [
            path(route, self.admin_site.admin_view(view), name=f"agent_run_{name}")
            for route, view, name in [*PAGES, ("add/", self.add_view, "add")]
        ]
