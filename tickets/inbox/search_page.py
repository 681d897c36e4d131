"""The page of search results, which shows each person only what their role may read."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse

from config.lib.admin import render_page
from tickets.conversations.services import UNSTORABLE
from tickets.inbox.search import Search
from tickets.inbox.views import staff_of

LONGEST_SEARCH = 200


def results(request: HttpRequest) -> HttpResponse:
    staff = staff_of(request)
    reads_conversations = staff.has_perm("tickets.view_conversation")
    reads_tickets = staff.has_perm("tickets.view_ticket")
    if not (reads_conversations or reads_tickets):
        raise PermissionDenied
    words = UNSTORABLE.sub("", request.GET.get("q", "")).strip()[:LONGEST_SEARCH]
    search = Search(words, staff)
    context: dict[str, Any] = {"words": words, "search": search}
    if words and reads_tickets:
        context["tickets"] = search.tickets()
    if words and reads_conversations:
        context["conversations"] = search.conversations()
    return render_page(request, "staff/inbox/search.html", "Search", context)
