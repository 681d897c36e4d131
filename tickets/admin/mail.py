from django.contrib import admin
from django.db.models import F

from orders.admin.bases import ReadOnlyAdmin
from tickets.models import Mail


@admin.register(Mail)
class MailAdmin(ReadOnlyAdmin):
    """The body is neither shown nor searched: it may hold the code that proves who someone is."""

    list_display = fields = ["to", "subject", "state", "done_at", "attempts", "error"]
    search_fields = ["to", "subject"]
    ordering = [F("done_at").desc(nulls_first=True)]
