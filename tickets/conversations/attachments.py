"""Checks the files that staff attach to a reply, and serves them as downloads."""

import re
from collections.abc import Sequence
from io import BytesIO

from django.core.files import File
from django.http import FileResponse

from tickets.conversations import photos
from tickets.conversations.services import BadMessage
from tickets.models import Attachment, Message

MAX_FILES = 5
MAX_MEGABYTES = 10  # for all the files of one reply
MAX_BYTES = MAX_MEGABYTES * 2**20
LIMITS = f"Up to {MAX_FILES} PDF, JPEG, PNG or WebP files, {MAX_MEGABYTES} MB in all."
LONGEST_NAME = 100
PDF_MARGIN = 2048  # some programs write a few bytes after a PDF's end mark
NOT_IN_A_NAME = re.compile(r'[\\/:*?"<>|]')
EXTENSION = re.compile(r"\.(pdf|jpe?g|png|webp)$", re.IGNORECASE)


def check(uploads: "Sequence[File[bytes]]") -> list[Attachment]:
    """Return unsaved attachments, or raise `BadMessage`. Decoding is slow, so hold no lock."""
    if len(uploads) > MAX_FILES:
        raise BadMessage(f"Not sent: that is {len(uploads)} files. {LIMITS}")
    if sum(upload.size for upload in uploads) > MAX_BYTES:
        raise BadMessage(f"Not sent: the files are too big. {LIMITS}")
    return [_checked(upload, position) for position, upload in enumerate(uploads)]


def attach(message: Message, files: Sequence[Attachment]) -> None:
    """Call this in the message's transaction, so that no poll or mail sees it without its files."""
    for file in files:
        file.message = message
        file.save(force_insert=True)


def download(attachment: Attachment) -> FileResponse:
    """Serve the file as a download only, so that nothing in it runs on our origin."""
    return FileResponse(
        BytesIO(attachment.content),
        as_attachment=True,
        filename=attachment.name,
        content_type=attachment.content_type,
        headers={
            "Content-Security-Policy": "sandbox",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
        },
    )


def _checked(upload: "File[bytes]", position: int) -> Attachment:
    """The content decides the type and the extension, whatever the file was called."""
    name, content = _plain_name(upload.name or ""), upload.read()
    if content.lstrip().startswith(b"%PDF-"):
        if b"%%EOF" not in content[-PDF_MARGIN:]:
            raise BadMessage(f"Not sent: “{name}” is cut short. Save the PDF again.")
        content_type, extension = "application/pdf", "pdf"
    else:
        upload.seek(0)
        try:
            content = photos.check_photo(upload)
        except BadMessage as why:
            fault = f"has over {photos.MAX_MEGAPIXELS} megapixels. Make it smaller."
            if why.__cause__:
                fault = f"cannot be read as a PDF or a photo. {LIMITS}"
            raise BadMessage(f"Not sent: “{name}” {fault}") from why
        content_type, extension = "image/jpeg", "jpg"
    return Attachment(
        position=position,
        name=f"{EXTENSION.sub('', name) or 'file'}.{extension}",
        content_type=content_type,
        size=len(content),
        content=content,
    )


def _plain_name(name: str) -> str:
    """Drop what a header, a ZIP file or a file system would read as more than text."""
    visible = "".join(each if each.isprintable() else " " for each in name)
    visible = NOT_IN_A_NAME.sub("_", visible)
    return " ".join(visible.split()).strip(". ")[:LONGEST_NAME]
