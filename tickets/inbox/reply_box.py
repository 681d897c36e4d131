"""What the reply boxes of the conversation page and the ticket page share."""

from tickets.conversations import attachments
from tickets.models import SavedReply


def tools() -> dict[str, object]:
    return {
        "saved": SavedReply.objects.all(),
        "limits": attachments.LIMITS,
        "max_files": attachments.MAX_FILES,
        "max_bytes": attachments.MAX_BYTES,
    }
