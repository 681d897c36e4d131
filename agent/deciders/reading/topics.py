"""The topics that a shop always wants a person to handle."""

import re

from orders.numbers import plain


def raises_topic(text: str, topics: str) -> bool:
    text = " ".join(plain(text).split())
    for topic in filter(None, map(str.strip, re.split(r"[,\n]", plain(topics)))):
        words = re.escape(topic).replace(r"\*", r"\w*")
        if re.search(rf"(?<![a-zà-ỹ]){words}(?![a-zà-ỹ])", text, re.IGNORECASE):
            return True
    return False
