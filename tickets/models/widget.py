import re
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, RegexValidator
from django.db import models
from django.utils.translation import gettext, gettext_noop

from config.lib.one_row import OneRow
from orders.models import ShopPolicy
from tickets.models.articles import Article

HOST = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*", re.IGNORECASE | re.ASCII)
ORIGIN = re.compile(rf"https?://{HOST.pattern}(:\d{{1,5}})?/?", HOST.flags)
DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")
LONGEST_ORIGIN = 300
USUAL_QUESTIONS = (
    gettext_noop("Where is my order?"),
    gettext_noop("I want to return an item"),
    gettext_noop("Cancel my order"),
)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _site(origin: str) -> str:
    return (urlsplit(origin).hostname or "").removeprefix("www.")


def as_browsers_send(origin: str) -> str:
    return DEFAULT_PORT.sub(r"\1\2", origin.lower().rstrip("/"))


def validate_origins(text: str) -> None:
    for line in _lines(text):
        if not ORIGIN.fullmatch(line):
            raise ValidationError(
                f"“{line}” is not an origin. Write it as https://shop.example, with no path or *."
            )


def validate_hosts(text: str) -> None:
    for line in _lines(text):
        if not HOST.fullmatch(line):
            raise ValidationError(f"“{line}” is not a host name. Write it as www.carrier.example.")


class WidgetSettings(OneRow):
    """The chat widget's settings. Texts left at their defaults are translated for the customer."""

    name = models.CharField(max_length=40, default=gettext_noop("Help with your order"))
    colour = models.CharField(
        max_length=7,
        default="#0f6b5c",
        validators=[RegexValidator(r"^#[0-9a-fA-F]{6}\Z", "Write a colour such as #0f6b5c.")],
        help_text="Text on it is black or white, whichever is easier to read.",
    )
    greeting = models.TextField(
        default=gettext_noop("Hello! Ask me where your order is."),
        validators=[MaxLengthValidator(500)],
    )
    suggested_questions = models.TextField(
        blank=True,
        default="\n".join(USUAL_QUESTIONS),
        validators=[MaxLengthValidator(500)],
        help_text="One on each line. They are buttons under the greeting.",
    )
    allowed_origins = models.TextField(
        blank=True,
        validators=[MaxLengthValidator(2000), validate_origins],
        help_text="The sites that may show the widget, one on each line: https://shop.example",
    )
    allowed_link_hosts = models.TextField(
        blank=True,
        validators=[validate_hosts],
        help_text="Replies link to the sites above and to these hosts, one on each line. "
        "Any other address stays plain text.",
    )

    loaded_on = models.CharField(max_length=LONGEST_ORIGIN, blank=True, editable=False)
    refused_on = models.CharField(max_length=LONGEST_ORIGIN, blank=True, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = "chat widget"

    @property
    def questions(self) -> list[str]:
        return [gettext(line) for line in _lines(self.suggested_questions)]

    @property
    def origins(self) -> list[str]:
        """The allowed origins, written as browsers send them."""
        return [as_browsers_send(line) for line in _lines(self.allowed_origins)]

    @property
    def is_loaded(self) -> bool:
        return self.loaded_on in self.origins

    def note_load(self, origin: str) -> None:
        """Record the first load on an allowed site, or on one that differs from it only slightly.

        Anyone can claim a load, so no stranger's address is stored and nothing is written twice.
        """
        row = WidgetSettings.objects.filter(pk=self.pk)
        if self.is_loaded or len(origin) > LONGEST_ORIGIN or not ORIGIN.fullmatch(origin):
            return
        if origin in self.origins:
            row.update(loaded_on=origin, refused_on="")
        elif not self.refused_on and _site(origin) in map(_site, self.origins):
            row.update(refused_on=origin)

    @property
    def link_hosts(self) -> set[str]:
        sites = filter(None, [*self.origins, ShopPolicy.current().return_url])
        shops = {urlsplit(site).hostname or "" for site in sites}
        return shops | Article.web_hosts() | set(_lines(self.allowed_link_hosts.lower()))

    @property
    def text_colour(self) -> str:
        """Black or white, whichever reaches WCAG's contrast of 4.5 to 1 on the widget's colour."""
        red, green, blue = (
            part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
            for part in (byte / 255 for byte in bytes.fromhex(self.colour[1:]))
        )
        luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue
        return "#fff" if 1.05 / (luminance + 0.05) >= 4.5 else "#000"
