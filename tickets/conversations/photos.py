"""Checks customers' photos, removes their metadata, and passes them to staff."""

import uuid
from io import BytesIO

from django.core.files import File
from django.core.files.base import ContentFile
from django.db.models import Q
from django.utils.translation import gettext as _
from PIL import Image, ImageOps
from PIL.JpegImagePlugin import JpegImageFile

from orders.statuses import Trouble
from tickets.conversations import services
from tickets.conversations.services import BadMessage
from tickets.models import Conversation, Message, Ticket

FORMATS = ("JPEG", "PNG", "WEBP")
MAX_MEGABYTES = 10
MAX_BYTES = MAX_MEGABYTES * 2**20
MAX_MEGAPIXELS = 25
MAX_JPEG_MEGAPIXELS = 65  # a JPEG is scaled down as it is decoded, so it needs less memory
KEPT_SIZE = (2000, 2000)


def too_big(megapixels: int = MAX_JPEG_MEGAPIXELS) -> str:
    text = _("That photo is too big. The limits are %(megabytes)d MB and %(pixels)d megapixels.")
    return text % {"megabytes": MAX_MEGABYTES, "pixels": megapixels}


def check_photo(upload: "File[bytes]") -> bytes:
    """Return the JPEG to store, or raise `BadMessage`."""
    if upload.size > MAX_BYTES:
        raise BadMessage(too_big())
    megapixels = MAX_MEGAPIXELS
    try:
        with Image.open(upload, formats=FORMATS) as image:
            if isinstance(image, JpegImageFile):
                megapixels = MAX_JPEG_MEGAPIXELS
            if image.width * image.height <= megapixels * 10**6:
                return _pixels_only(image)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        pass
    except (OSError, ValueError, SyntaxError) as error:  # how Pillow's decoders report damage
        text = _("That file can't be read as a photo. Please send a JPEG, PNG or WebP image.")
        raise BadMessage(text) from error
    raise BadMessage(too_big(megapixels))


def add_photo(locked: Conversation, jpeg: bytes, client_id: str) -> None:
    """Attach the photo to a ticket about items, or ask for a person: the agent cannot see it."""
    message = services.add_message(
        locked, Message.Author.CUSTOMER, _("Photo"), client_id=client_id, is_aside=True
    )
    name = uuid.uuid4()
    message.photos.create(pk=name, file=ContentFile(jpeg, f"{name}.jpg"))
    about_items = Q(category=Ticket.Category.DAMAGE) | Q(trouble=Trouble.RETURN_REFUSED)
    if ticket := locked.tickets.unresolved().filter(about_items).last():
        notice = _("Thank you for the photo. It is now part of ticket %(ticket)s.")
        notice %= {"ticket": ticket.number}
    else:
        earlier = locked.handoff_summary if locked.needs_person or locked.owner_id else ""
        services.ask_for_person(locked, earlier or "The customer sent a photo.")
        notice = _(
            "Thank you for the photo. A person from our team will look at it and reply here."
        )
        if not locked.email:
            notice += " " + _(
                "If you can't wait here, type your email address so we can reach you."
            )
    last = locked.messages.exclude(author=Message.Author.CUSTOMER).last()
    if not locked.owner_id and not (last and last.text == notice):
        services.add_message(locked, Message.Author.AGENT, notice, is_aside=True)


def _pixels_only(image: Image.Image) -> bytes:
    """Copy the pixels to a new JPEG, which leaves out metadata such as the location."""
    image.thumbnail(KEPT_SIZE)
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    canvas, jpeg = Image.new("RGB", upright.size, "white"), BytesIO()
    canvas.paste(upright, mask=upright)
    canvas.save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()
