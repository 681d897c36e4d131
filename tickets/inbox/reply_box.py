"""What the reply boxes of the conversation page and the ticket page share."""

from tickets import placeholders
from tickets.conversations import attachments, services
from tickets.models import SavedReply


def tools(saved_url: str) -> dict[str, object]:
    return {
        "saved": SavedReply.objects.all(),
        "saved_url": saved_url,
        "limits": attachments.LIMITS,
        "max_files": attachments.MAX_FILES,
        "max_bytes": attachments.MAX_BYTES,
    }


def check_reply(text: str, client_id: str = "") -> str:
    """Return the text to send, or raise `BadMessage`."""
    text = services.check_message(text, client_id)
    if unfilled := placeholders.unfilled(text):
        raise services.BadMessage(f"Not sent: fill in or remove {', '.join(unfilled)} first.")
    return text
