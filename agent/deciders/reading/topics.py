"""The topics that a shop always wants a person to handle."""

import re
from functools import lru_cache

from orders.numbers import plain


def raises_topic(text: str, topics: str) -> bool:
    pattern = _any_of(topics)
    return bool(pattern and pattern.search(" ".join(plain(text).split())))


@lru_cache(maxsize=1)
def _any_of(topics: str) -> re.Pattern[str] | None:
    listed = filter(None, map(str.strip, re.split(r"[,\n]", plain(topics))))
    words = "|".join(re.escape(topic).replace(r"\*", r"\w*") for topic in listed)
    return re.compile(rf"(?i)(?<![a-zà-ỹ])(?:{words})(?![a-zà-ỹ])") if words else None
