"""Finds the order numbers, tracking numbers and items that a message mentions."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from agent.core.facts import ItemFact
from agent.languages.phrases import pattern, words
from agent.tools.identity import PHONE, POSTCODE
from orders.numbers import order_key, plain, tracking_key

LONGEST_TRACKING_NUMBER = 40

TOKEN = re.compile(r"[A-Za-z0-9]+(?:[-/_.][A-Za-z0-9]+)*")
WORD = re.compile(r"[A-Za-z0-9]+")
JOINED_LABEL = re.compile(r"^(?:order|no\.)(?=\d)", re.IGNORECASE)
_NUMBER = rf"(?:\s*{pattern('number_words')}\.?){{0,3}}[\s:]*"
ORDER_CUE = re.compile(rf"(?:#\s*|{pattern('order_words')}{_NUMBER})$", re.IGNORECASE)
TRACKING_CUE = re.compile(rf"{pattern('tracking_words')}{_NUMBER}#?$", re.IGNORECASE)
# A number beside these is an amount, a length of time, a date or a way to reach someone.
NOT_BEFORE = re.compile(
    rf"(?:[$€£¥₫+]\s*|\d:|{pattern('currencies', 'detail_words')}[:.]?\s*"
    r"|(?<![\d#])\d\d?,|\*{4})$",
    re.IGNORECASE,
)
NOT_AFTER = re.compile(
    r"[,:]\d\d\d?(?!\d)(?<!,\d\d\d)|[a-z0-9._+-]{0,64}@"
    rf"|\s*(?:[%$€£₫]|{pattern('currencies', 'units')})",
    re.IGNORECASE,
)
DETAIL = re.compile(  # a postcode or a phone number that is called one
    rf"{pattern('detail_words')}[:\s]*(?:{PHONE.pattern}|{POSTCODE.pattern})", re.IGNORECASE
)
NOT_A_NUMBER = re.compile(
    r"\d{1,4}[-/.]\d{1,2}(?:[-/.]\d{1,4})?|\d+(?:st|nd|rd|th|am|pm|x|k|kg|cm|ml|days?)|T-\d+", re.I
)
SPACED = re.compile(r"(?<![A-Za-z0-9])(?:(?:[A-Z]{1,4}|[A-Z0-9]*\d[A-Z0-9]*)(?![a-z]) *){2,}")


Found = Iterator[tuple[int, int, str]]  # start, end, number


@dataclass(frozen=True)
class OwnRecords:
    """The customer's order and tracking numbers as the shop spells them, by lookup key."""

    orders: Mapping[str, str]
    parcels: Mapping[str, str]
    item_names: Callable[[], Iterable[str]] = tuple
    is_guest: bool = False
    # A cache, since several parsers ask about the same message.
    mentions: dict[str, "Mentions"] = field(default_factory=dict, init=False, compare=False)


@dataclass(frozen=True)
class Mentions:
    orders: tuple[str, ...]
    parcels: tuple[str, ...]
    labelled: tuple[str, ...]  # the orders that are plainly called orders, or known to be
    rest: str  # the text without them
    typed: tuple[str, ...]  # each, as it stands in the text


def find_mentions(text: str, own: OwnRecords) -> Mentions:
    """Finds the numbers in a text. The customer's own are returned in the shop's spelling."""
    if text not in own.mentions:
        own.mentions[text] = _find(text, own)
    return own.mentions[text]


def _find(text: str, own: OwnRecords) -> Mentions:
    text = rest = plain(text)
    if own.is_guest:
        rest = DETAIL.sub(lambda found: " " * len(found[0]), text)
    orders: dict[int, str] = {}
    parcels: dict[int, str] = {}
    typed = []
    # The surest finders go first, and each hides what it found from the later ones.
    for finder, found in (
        (_own_parcels, parcels),
        (_own_orders_with_odd_characters, orders),
        (_spaced_parcels, parcels),
        (_labelled_parcels, parcels),
        (_orders, orders),
        (_long_codes, parcels),
    ):
        characters = list(rest)
        for start, end, number in finder(rest, own):
            if "".join(characters[start:end]) == text[start:end]:
                found[start] = number
                typed.append(text[start:end])
                characters[start:end] = " " * (end - start)
        rest = "".join(characters)
    labelled = {
        start: number
        for start, number in orders.items()
        if order_key(number) in own.orders or ORDER_CUE.search(text[max(0, start - 30) : start])
    }
    return Mentions(_in_order(orders), _in_order(parcels), _in_order(labelled), rest, tuple(typed))


def _own_parcels(text: str, own: OwnRecords) -> Found:
    """Finds runs of words that together spell one of the customer's tracking numbers."""
    words = list(WORD.finditer(text)) if own.parcels else []
    beginnings = {key[:end] for key in own.parcels for end in range(1, len(key) + 1)}
    for index, first in enumerate(words):
        key = ""
        for last in words[index : index + LONGEST_TRACKING_NUMBER]:
            key += last[0].upper()
            if key not in beginnings:
                break
            if key in own.parcels and key not in own.orders:
                yield first.start(), last.end(), own.parcels[key]


def _own_orders_with_odd_characters(text: str, own: OwnRecords) -> Found:
    for key, number in own.orders.items():
        if not TOKEN.fullmatch(key):
            for match in re.finditer(rf"(?i)(?<![a-z0-9]){re.escape(key)}(?![a-z0-9])", text):
                yield *match.span(), number


def _spaced_parcels(text: str, own: OwnRecords) -> Found:
    for match in SPACED.finditer(text):
        groups, before = match[0].split(), _before(text, match)
        if len(groups) < 2 or len(re.findall(r"\d", match[0])) < 8:
            continue
        lists_orders = ORDER_CUE.search(before) or any(group in own.orders for group in groups)
        if not lists_orders and not NOT_BEFORE.search(before):
            yield *match.span(), "".join(groups)


def _labelled_parcels(text: str, own: OwnRecords) -> Found:
    for token in TOKEN.finditer(text):
        is_labelled = _is_long_code(token[0], 8) and TRACKING_CUE.search(_before(text, token))
        if is_labelled and order_key(token[0]) not in own.orders:
            yield *token.span(), token[0]


def _orders(text: str, own: OwnRecords) -> Found:
    is_shouted, bare = text.isupper(), text.strip(" .?!")
    for token in TOKEN.finditer(text):
        if number := _order_number(token, own, is_shouted, bare):
            yield *token.span(), number


def _long_codes(text: str, own: OwnRecords) -> Found:
    for token in TOKEN.finditer(text):
        if _is_long_code(token[0], 10) and _stands_alone(text, token):
            yield *token.span(), token[0]


def _order_number(token: re.Match[str], own: OwnRecords, is_shouted: bool, bare: str) -> str | None:
    """Returns the order number that a token is. `bare` is the text without end punctuation.

    The text around the token is the slowest to check, so it is checked last.
    """
    text, typed = token.string, JOINED_LABEL.sub("", token[0])
    known = own.orders.get(order_key(token[0])) or own.orders.get(order_key(typed))
    has_digit = any(map(str.isdigit, typed))
    is_code = has_digit or (len(typed) > 5 and typed.isupper() and not is_shouted)
    if known:
        is_clear = (len(typed) >= 3 and (has_digit or typed == known)) or bare == typed
    else:
        looks_like_one = re.search(r"\d{3}", typed) and not _is_long_code(typed, 10)
        is_clear = bool(looks_like_one or re.fullmatch(r"[A-Za-z]+-[-/\d]{3,}", typed))
    if not (known or is_code or is_clear) or len(typed) > 64 or NOT_AFTER.match(text, token.end()):
        return None
    if typed != token[0] or ORDER_CUE.search(_before(text, token)):
        return known or (typed if is_code else None)
    return (known or typed) if is_clear and _stands_alone(text, token) else None


def _stands_alone(text: str, token: re.Match[str]) -> bool:
    return not (
        NOT_BEFORE.search(_before(text, token))
        or NOT_AFTER.match(text, token.end())
        or NOT_A_NUMBER.fullmatch(token[0])
    )


def _is_long_code(token: str, length: int) -> bool:
    if len(token) < length or "/" in token:
        return False
    return len(re.findall(r"\d", token)) >= 5 and length <= len(tracking_key(token)) <= 100


def _before(text: str, match: re.Match[str]) -> str:
    return text[max(0, match.start() - 30) : match.start()]


def _in_order(found: Mapping[int, str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(number for _, number in sorted(found.items())))


def item_phrases(names: Iterable[str]) -> list[str]:
    """Returns every phrase for these items that `named_items` understands."""
    whole = [words(name) for name in names]
    parts = {form for name in whole for word in _significant_words(name) for form in _forms(word)}
    return [*map(" ".join, whole), *parts]


def named_items(text: str, items: Sequence[ItemFact]) -> list[ItemFact]:
    """Returns the items named. Of two shirts, "the blue shirt" names one, "the shirt" neither."""
    hits = [_hits(words(text), item) for item in items]
    return [
        item
        for place, (item, own) in enumerate(zip(items, hits, strict=True))
        if own and not any(own <= other for other in hits[:place] + hits[place + 1 :])
    ]


def mentions_any(text: str, items: Sequence[ItemFact]) -> int:
    """Returns the most words that the text shares with the name of one of these items."""
    return max((len(_hits(words(text), item)) for item in items), default=0)


def _hits(said: list[str], item: ItemFact) -> set[str]:
    name = words(item.name)
    if f" {' '.join(name)} " in f" {' '.join(said)} ":
        return set(name)
    return {word for word in _significant_words(name) if not _forms(word).isdisjoint(said)}


def _significant_words(name: list[str]) -> list[str]:
    """Drops a name's short words, which are sizes and joiners. Chinese characters are kept."""
    return [w for w in name if w.isalpha() and (len(w) > 3 or w == name[-1] or not w.isascii())]


def _forms(word: str) -> set[str]:
    return {word, f"{word}s", f"{word}es", word.removesuffix("s") or word}
