"""The topics that a shop always wants a person to handle."""

from functools import lru_cache

from agent.languages import codes, pack_file
from agent.languages.dialogue import phrases
from agent.languages.phrases import Phrases, spelled_out, words


def raises_topic(text: str, topics: str, language: str) -> bool:
    said = phrases(language, "not_a_topic").removed_from(words(text))
    return _with_translations(topics).found_in(said)


@lru_cache(maxsize=1)
def _with_translations(topics: str) -> Phrases:
    """A pack translates a topic under one of its English words, while the shop lists that word."""
    own = Phrases(topics)
    translated = (pack_file(code, "dialogue").get("topics", {}) for code in codes())
    kept = [text for pack in translated for key, text in pack.items() if own.found_in([key])]
    return Phrases(topics, *spelled_out("\n".join(kept)))
