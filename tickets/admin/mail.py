from django.contrib import admin
from django.db.models import F

from tickets.admin.read_only import ReadOnlyAdmin
from tickets.models import Mail


@admin.register(Mail)
class MailAdmin(ReadOnlyAdmin):
    """The body is neither shown nor searched: it may hold the code that proves who someone is."""

    list_display = fields = ["to", "subject", "state", "sent_at", "attempts", "error"]
    search_fields = ["to", "subject"]
    ordering = [F("sent_at").desc(nulls_first=True)]

    def state(self, mail: Mail) -> str:
        if mail.sent_at:
            return "Sent"
        return "Queued" if mail.due_at else "Given up"
