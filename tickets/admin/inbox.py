from collections.abc import Callable

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.text import Truncator
from unfold.admin import ModelAdmin

from tickets.inbox import views
from tickets.models import Conversation, SavedReply

PAGES: list[tuple[str, Callable[..., HttpResponse], str]] = [
    ("", views.inbox, "changelist"),
    ("waiting/", views.waiting_count, "waiting"),
    ("<uuid:pk>/", views.conversation_page, "change"),
    ("<uuid:pk>/updates/", views.updates, "updates"),
    ("<uuid:pk>/act/", views.act, "act"),
    ("approval/<uuid:pk>/", views.decide, "decide"),
]


@admin.register(Conversation)
class ConversationAdmin(ModelAdmin):
    """Serves the inbox under the admin's URL names. An admin form would save without the lock."""

    def get_urls(self) -> list[URLPattern]:
        return [
            path(route, self.admin_site.admin_view(view), name=f"tickets_conversation_{name}")
            for route, view, name in PAGES
        ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


@admin.register(SavedReply)
class SavedReplyAdmin(ModelAdmin):
    list_display = ["title", "begins"]
    search_fields = ["title", "text"]

    def begins(self, reply: SavedReply) -> str:
        return Truncator(reply.text).chars(90)
