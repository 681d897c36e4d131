"""Serves a conversation's files, to its own visitor and to staff."""

from uuid import UUID

from django.db.models import Q
from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agent.channels.widget.sessions import Visitor
from tickets.conversations import attachments
from tickets.models import Attachment, Photo


@require_safe
@never_cache
def photo(request: HttpRequest, photo_id: UUID) -> FileResponse:
    return FileResponse(get_object_or_404(Photo, _may_fetch(request), pk=photo_id).file.open())


@require_safe
def attachment(request: HttpRequest, attachment_id: UUID) -> FileResponse:
    found = get_object_or_404(Attachment, _may_fetch(request), pk=attachment_id)
    return attachments.download(found)


def _may_fetch(request: HttpRequest) -> Q:
    """Match the files of the visitor's own conversation or, for staff, of any."""
    if request.user.is_staff and request.user.has_perm("tickets.view_conversation"):
        return Q()
    visitor = Visitor.of(request)
    if visitor.chat_status().has_lapsed:
        return Q(pk__in=[])
    return Q(message__conversation=visitor.conversation_id)
