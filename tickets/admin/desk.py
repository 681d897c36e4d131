from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from unfold.admin import ModelAdmin, TabularInline

from tickets.models import Conversation, Message, Ticket, TicketNote


class MessageInline(TabularInline):
    model = Message
    fields = readonly_fields = ["created_at", "author", "plain_text", "trace"]
    extra = max_num = 0
    can_delete = False
    hide_title = True

    def trace(self, message: Message) -> str:
        if run := getattr(message, "written_by", None):
            url = reverse("admin:agent_run_change", args=[run.pk])
            return format_html('<a class="text-primary-600" href="{}">Read the trace</a>', url)
        return ""


class TicketNoteInline(TabularInline):
    model = TicketNote
    readonly_fields = ["created_at"]
    extra = 0
    hide_title = True


@admin.register(Conversation)
class ConversationAdmin(ModelAdmin):
    list_display = ["__str__", "channel", "needs_person", "owner"]
    list_filter = ["needs_person", "channel"]
    list_select_related = ["customer", "owner"]
    search_fields = ["customer__email", "customer__name", "messages__text"]
    ordering = ["-created_at"]
    readonly_fields = ["customer", "channel", "language", "created_at"]
    inlines = [MessageInline]

    def save_model(self, request: HttpRequest, obj: Conversation, *_: object) -> None:
        obj.save(update_fields=["needs_person", "owner"])  # a worker may be writing the rest

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


@admin.register(Ticket)
class TicketAdmin(ModelAdmin):
    list_display = ["number", "about", "order", "customer", "category", "status", "created_at"]
    list_filter = ["status", "category"]
    list_select_related = ["order", "customer"]
    search_fields = ["issue", "order__number", "customer__email"]
    ordering = ["-pk"]
    autocomplete_fields = ["order", "customer"]
    readonly_fields = ["conversations", "created_at"]
    inlines = [TicketNoteInline]

    def about(self, ticket: Ticket) -> str:
        return Truncator(ticket.issue).chars(60)
