"""Turns the language packs' mail words into regular expressions."""

import re

from django.conf import settings

# Where a word may begin or end. Chinese and Japanese put no spaces between words.
EDGE = r"(?:(?<![^\W\u3040-\u9fff])|(?![^\W\u3040-\u9fff]))"


def any_of(*lists: str) -> str:
    """Build a pattern for these lists' phrases, in which * is any ending and … is a few words."""
    phrases = {phrase for name in lists for phrase in settings.MAIL_WORDS[name]}
    longest_first = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
    either = "|".join(map(re.escape, longest_first))
    return "(?i:" + either.replace(r"\*", r"\w*").replace("…", "[^\n?!？]{0,80}?") + ")"
