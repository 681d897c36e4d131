"""When two spellings are the same order number or tracking number."""

import re
import unicodedata

_DASHES = re.compile("[\u2010-\u2015\u2212]")
_LABEL = re.compile(
    r"^(?:order(?=[\s#])\s*)?(?:(?:no|nr|number)\b[.:]?\s+|no\.)?[#\s]*", re.IGNORECASE
)


def plain(text: str) -> str:
    """Full-width characters, other scripts' digits and typographic dashes, as ASCII."""
    if text.isascii():
        return text
    text = _DASHES.sub("-", unicodedata.normalize("NFKC", text))
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)


def order_key(number: str) -> str:
    """Letter case and a leading `#` do not tell orders apart."""
    return plain(number).strip().lstrip("#").strip().upper()


def without_label(number: str) -> str:
    """`order no. 123` as `123`."""
    return _LABEL.sub("", plain(number).strip())


def tracking_key(number: str) -> str:
    """Carriers print their numbers in groups, so only letters and digits count."""
    return re.sub(r"[\W_]", "", plain(number)).upper()


def item_label(name: str, quantity: int | None) -> str:
    """`2 × Mug`, or only the name when the quantity is unknown."""
    return name if quantity is None else f"{quantity} × {name}"
