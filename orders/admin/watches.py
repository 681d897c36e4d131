from django.contrib import admin

from orders.admin.bases import ReadOnlyAdmin
from orders.models import Watch


@admin.register(Watch)
class WatchAdmin(ReadOnlyAdmin):
    """Where staff see which numbers EasyPost refuses, and why."""

    list_display = fields = ["key", "standing", "tracker_id", "created_at", "error"]
    search_fields = ["key", "tracker_id", "error"]
    ordering = ["-pk"]

    @admin.display(description="State")
    def standing(self, watch: Watch) -> str:
        return "Following" if watch.due_at and watch.tracker_id else watch.state
