"""Finds an order's items in a message, by the words of their names."""

from collections.abc import Iterable, Sequence

from agent.core.facts import ItemFact
from agent.languages.phrases import words


def item_phrases(names: Iterable[str]) -> list[str]:
    """Every way to refer to these items that `named_items` understands."""
    whole = [words(name) for name in names]
    parts = {form for name in whole for word in _telling(name) for form in _forms(word)}
    return [*map(" ".join, whole), *parts]


def named_items(text: str, items: Sequence[ItemFact]) -> list[ItemFact]:
    """Of two shirts, "the blue shirt" names one, and "the shirt" neither."""
    hits = [_hits(words(text), item) for item in items]
    return [
        item
        for place, (item, own) in enumerate(zip(items, hits, strict=True))
        if own and not any(own <= other for other in hits[:place] + hits[place + 1 :])
    ]


def mentions_any(text: str, items: Sequence[ItemFact]) -> int:
    """The most words that the text shares with the name of one of these items."""
    return max((len(_hits(words(text), item)) for item in items), default=0)


def _hits(said: list[str], item: ItemFact) -> set[str]:
    name = words(item.name)
    if f" {' '.join(name)} " in f" {' '.join(said)} ":
        return set(name)
    return {word for word in _telling(name) if not _forms(word).isdisjoint(said)}


def _telling(name: list[str]) -> list[str]:
    """Short words are sizes and joining words. In Chinese every word is one character."""
    return [w for w in name if w.isalpha() and (len(w) > 3 or w == name[-1] or not w.isascii())]


def _forms(word: str) -> set[str]:
    return {word, f"{word}s", f"{word}es", word.removesuffix("s") or word}
