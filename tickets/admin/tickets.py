"""The ticket list and the ticket page. The reply box is part of the ticket's form."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Case, F, QuerySet, When
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.text import Truncator
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from config.lib.admin import Page, page_urls
from config.lib.bad_input import AutocompleteAdmin
from tickets import approvals, ticketing
from tickets.admin import ticket_actions, ticket_reply_box
from tickets.automation import batches
from tickets.conversations import attachments, card_numbers
from tickets.conversations.services import MAX_MESSAGE_CHARACTERS, BadMessage
from tickets.customer_panel.contact import Contact
from tickets.customer_panel.panel import CustomerPanel
from tickets.inbox import merging, saved_replies, ticket_replies
from tickets.inbox.actions import Refused
from tickets.inbox.change_panel import Panel
from tickets.inbox.staff import colleagues
from tickets.inbox.views import staff_of, ticket_presence
from tickets.models import Ticket, TicketEvent

PAGES: list[Page] = [
    ("<int:pk>/saved-reply/", saved_replies.for_ticket, "saved_reply"),
    ("<int:pk>/presence/", ticket_presence, "presence"),
    ("merge/", merging.confirm, "merge"),
]
MERGE_CHOICES = 10
TAG = '<span class="tag {}">{}</span>'
SET_BY_TRIAGE: dict[str, Any] = {
    "priority": Ticket.Priority.choices,
    "category": Ticket.Category.choices,
}


class TicketForm(forms.ModelForm):  # type: ignore[type-arg]  # not generic at run time
    owner = forms.ModelChoiceField(
        # Former staff stay on offer while they own a ticket, or saving it would drop its owner.
        colleagues("tickets.change_ticket")
        | User.objects.filter(pk__in=Ticket.objects.values("owner")),
        required=False,
        empty_label="Nobody",
        widget=UnfoldAdminSelectWidget,
    )
    comment = forms.CharField(
        required=False,
        max_length=MAX_MESSAGE_CHARACTERS,
        widget=UnfoldAdminTextareaWidget({"rows": 2}),
        help_text="It goes into the history. Only staff see it.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            # "Changed" then means changed on this page, so an old page undoes nobody's work.
            field.show_hidden_initial = name != "comment"
            if name in SET_BY_TRIAGE and not self.instance.pk:
                assert isinstance(field, forms.ChoiceField)
                field.choices = [("", "Let triage decide"), *SET_BY_TRIAGE[name]]
                field.required, self.initial[name] = False, ""

    def is_multipart(self) -> bool:
        return True  # the reply box's files are sent with this form

    def clean(self) -> None:
        super().clean()
        if refusal := self.data.get("refusal"):
            raise forms.ValidationError(refusal)
        if not self.instance.pk:
            chosen = [name for name in SET_BY_TRIAGE if self.cleaned_data.get(name)]
            self.instance.chosen_at_opening = chosen
            for name in set(SET_BY_TRIAGE).difference(chosen):
                self.cleaned_data[name] = getattr(self.instance, name)


class DueFilter(admin.SimpleListFilter):
    title = parameter_name = "due"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        return [("overdue", "Overdue")]

    def queryset(self, request: HttpRequest, tickets: QuerySet[Ticket]) -> QuerySet[Ticket]:
        return tickets.filter(due_at__lt=timezone.now()) if self.value() else tickets


@admin.register(Ticket)
class TicketAdmin(AutocompleteAdmin):
    form = TicketForm
    list_display = ["number", "about", "sender", "state", "urgency", "due", "category", "owner"]
    list_display_links = ["number", "about"]
    list_filter = [
        DueFilter,
        "status",
        "priority",
        "category",
        "source",
        "tags",
        ("owner", admin.RelatedOnlyFieldListFilter),
    ]
    list_select_related = ()
    list_per_page = 50
    search_fields = ["issue", "order__number", "customer__email", "customer__name"]
    ordering = [
        Case(When(status=Ticket.Status.RESOLVED, then=1), default=0),
        F("due_at").asc(nulls_last=True),
        "-priority",
        "-pk",
    ]
    actions = [ticket_actions.resolve, ticket_actions.merge, ticket_actions.take]
    action_form = ticket_actions.TicketActionForm
    autocomplete_fields = ["order", "customer", "tags"]
    fields = [
        "issue",
        ("status", "priority"),
        ("category", "owner"),
        ("order", "customer"),
        "tags",
        "comment",
    ]
    compressed_fields = False  # labels beside the fields leave no room for the customer panel
    list_before_template = "staff/ticket/search_link.html"
    change_form_template = "staff/ticket/page.html"
    change_form_outer_before_template = "staff/ticket/issue.html"
    change_form_after_template = "staff/ticket/history.html"

    def get_urls(self) -> list[URLPattern]:
        return [*page_urls(self, PAGES), *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Ticket]:
        """Prefetch related rows, since a join would be made for every ticket before the sort."""
        tickets: QuerySet[Ticket] = super().get_queryset(request)
        return tickets.prefetch_related("customer", "origin", "owner")

    def about(self, ticket: Ticket) -> str:
        return Truncator(ticket.headline).chars(60)

    @admin.display(description="customer")
    def sender(self, ticket: Ticket) -> str:
        name = ticket.customer or (ticket.origin and ticket.origin.contact_email) or "-"
        mark = format_html(TAG, "", "Demo data") if ticket.is_demo else ""
        doubt = format_html(TAG, "lookup", "Not verified") if ticket.is_from_guest else ""
        return format_html("{} {} {}", Truncator(str(name)).chars(28), doubt, mark)

    @admin.display(description="status", ordering="status")
    def state(self, ticket: Ticket) -> str:
        if ticket.merged_into_id:
            return format_html(TAG, "", f"Merged into {Ticket(pk=ticket.merged_into_id)}")
        status = format_html(TAG, ticket.status, ticket.status.capitalize())
        draft = format_html(TAG, "draft", "Draft") if ticket.draft else ""
        return format_html("{} {}", status, draft)

    @admin.display(description="priority", ordering="priority")
    def urgency(self, ticket: Ticket) -> str:
        label = ticket.get_priority_display()
        return format_html(TAG, label.lower(), label)

    @admin.display(ordering="due_at")
    def due(self, ticket: Ticket) -> str:
        if ticket.due_at is None:
            return ""
        when = date_format(timezone.localtime(ticket.due_at), "j\xa0M,\xa0H:i")
        return format_html(TAG, "bad", f"Overdue: {when}") if ticket.is_overdue else when

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        actions: dict[str, Any] = super().get_actions(request)
        return actions and actions | ticket_actions.assignments(staff_of(request))

    def get_search_results(
        self, request: HttpRequest, tickets: QuerySet[Ticket], words: str
    ) -> tuple[QuerySet[Ticket], bool]:
        found, has_duplicates = super().get_search_results(request, tickets, words)
        return found | tickets.filter(Ticket.numbered(words)), has_duplicates

    def get_fields(self, request: HttpRequest, obj: Ticket | None = None) -> list[Any]:
        """The issue can be typed only when the ticket is created."""
        return [name for name in self.fields if name != "issue" or obj is None]

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        if ticket := context["original"]:
            context |= ticket_reply_box.context(request, ticket)
            context["merge_choices"] = _merge_choices(ticket)
            context["customer_panel"] = CustomerPanel(Contact.of_ticket(ticket))
            context["conversations"] = ticket.conversations.select_related("customer")
            context["history"] = ticket.history.select_related("staff")
            context["panels"] = [Panel(each, each.note) for each in approvals.changes_on(ticket)]
        return super().render_change_form(request, context, *args, **kwargs)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            if "send" in request.POST:  # before the admin's transaction, which locks SQLite
                request.files_to_send = attachments.check(request.FILES.getlist("files"))  # type: ignore[attr-defined]
            return super().changeform_view(request, *args, **kwargs)
        except (Refused, BadMessage, ticketing.AlreadyOpen) as refusal:
            # All is rolled back. The form now fails, and so comes back with what was typed.
            posted = request.POST.copy()
            posted["refusal"] = str(refusal)
            request.POST = posted  # type: ignore[assignment]
            return super().changeform_view(request, *args, **kwargs)

    def save_model(
        self, request: HttpRequest, ticket: Ticket, form: TicketForm, change: bool
    ) -> None:
        staff = staff_of(request)
        if not change:
            ticket.issue = card_numbers.mask(ticket.issue, ticket.customer_id)
            ticketing.create(ticket, staff)
        elif (locked := batches.lock(ticket.pk)).merged_into:
            raise Refused(f"{locked} was merged into {locked.merged_into}. Carry on there.")
        elif ticket_reply_box.is_double_click(request, locked):
            return
        else:
            self.save_edits(request, ticket, form)
        if text := card_numbers.mask(form.cleaned_data["comment"], ticket.customer_id):
            ticketing.note(ticket, staff, TicketEvent.Kind.COMMENTED, text=text)

    def save_edits(self, request: HttpRequest, ticket: Ticket, form: TicketForm) -> None:
        names = [name for name in form.changed_data if name not in ("comment", "tags")]
        edited = {name: form.cleaned_data[name] for name in names}
        is_reply = "send" in request.POST
        status = edited.pop("status", "") if is_reply else ""
        ticket_replies.change(ticket, staff_of(request), **edited)
        if is_reply:
            ticket_reply_box.send(request, ticket, status)
        else:
            ticket_reply_box.keep_unsent(request, ticket)

    def response_change(self, request: HttpRequest, obj: Ticket) -> Any:
        if "send" in request.POST:
            return redirect(request.get_full_path())
        return super().response_change(request, obj)

    def save_related(self, request: HttpRequest, form: TicketForm, *args: Any) -> None:
        if "tags" in form.changed_data:
            ticketing.set_tags(form.instance, staff_of(request), form.cleaned_data["tags"])

    def has_change_permission(self, request: HttpRequest, obj: Ticket | None = None) -> bool:
        """A merged ticket is read-only. A page from before the merge gets its text back."""
        is_merged = obj and obj.merged_into_id and request.method != "POST"
        return super().has_change_permission(request, obj) and not is_merged

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False


def _merge_choices(ticket: Ticket) -> QuerySet[Ticket]:
    theirs = ticket.customer.tickets if ticket.customer else Ticket.objects.none()
    others = theirs.unresolved().without_tasks().exclude(pk=ticket.pk)
    return others.order_by("-pk")[:MERGE_CHOICES]
