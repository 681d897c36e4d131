"""Normalises order numbers, tracking numbers and names, so that their spellings compare equal."""

import re
import unicodedata

_DASHES = re.compile("[\u2010-\u2015\u2212]")
_LABEL = re.compile(
    r"^(?:order(?=[\s#])\s*)?(?:(?:no|nr|number)\b[.:]?\s+|no\.)?[#\s]*", re.IGNORECASE
)


def plain(text: str) -> str:
    """Converts full-width characters, other scripts' digits and typographic dashes to ASCII."""
    if text.isascii():
        return text
    text = _DASHES.sub("-", unicodedata.normalize("NFKC", text))
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)


def order_key(number: str) -> str:
    """Returns an order number's look-up key, which ignores letter case and a leading `#`."""
    return plain(number).strip().lstrip("#").strip().upper()


def without_label(number: str) -> str:
    """Turns `order no. 123` into `123`."""
    return _LABEL.sub("", plain(number).strip())


def tracking_key(number: str) -> str:
    """Keeps only letters and digits, since carriers print their numbers in groups."""
    return re.sub(r"[\W_]", "", plain(number)).upper()


def name_key(name: str) -> str:
    """Keeps only the words of a product's name, since stores join its options differently."""
    return " ".join(re.findall(r"[^\W_]+", plain(name).casefold()))[:500]


def item_label(name: str, quantity: int | None) -> str:
    """Returns `2 × Mug`, or only the name when the quantity is unknown."""
    return name if quantity is None else f"{quantity} × {name}"
