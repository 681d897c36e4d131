"""Reads what a text says about a product: its name, its options, and what is asked about it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache, lru_cache
from itertools import pairwise

from rapidfuzz.distance import OSA

from agent.core.facts import ProductFact, VariantFact
from agent.languages import pack_file, with_english
from agent.languages.phrases import Phrases, spelled_out, words
from agent.search.terms import GROUP, is_unspaced, lexicon
from orders.catalogue.index import folded, index_words, split_words

LONGEST_TEXT = 1500
SHORTEST_TYPO = 5
SHORTEST_WRONG_LETTER = 7  # in a shorter word it may be another word, as "skirt" is to "shirt"
# The groups of help search that a question about a product may hold. Any other is an article's.
SHOPPING = {GROUP + name for name in ("order", "gift", "store")}


class Topic(StrEnum):
    """Something that can be asked about a product. Each pack lists its words under this name."""

    PRICE = auto()
    STOCK = auto()
    OPTIONS = auto()
    DETAILS = auto()


@dataclass(frozen=True)
class Word:
    typed: str  # in lower case, without accents
    spellings: frozenset[str]  # with the other words for the same thing
    keys: frozenset[str]  # the spellings and their stems
    is_stop: bool = False
    is_listed: bool = False  # a pack knows it, so it is not a typo
    is_own: bool = False  # it shows that the text is about something that the customer has
    topic: Topic | None = None

    @property
    def is_content(self) -> bool:
        return not (self.is_stop or self.topic)

    def is_typo_of(self, other: str, *, surely: bool = False) -> bool:
        typed = self.typed
        if self.is_listed or len(typed) < SHORTEST_TYPO or not typed.isalpha():
            return False
        for mine, its in ((typed, other), (typed.removesuffix("s"), other.removesuffix("s"))):
            if mine[0] == its[:1] and OSA.distance(mine, its, score_cutoff=1) == 1:
                has_wrong_letter = len(mine) == len(its) and sorted(mine) != sorted(its)
                return not (surely and has_wrong_letter and len(mine) < SHORTEST_WRONG_LETTER)
        return False


class ProductLexicon:
    """The words about products in a language's pack and in the English one."""

    def __init__(self, language: str) -> None:
        self.languages = with_english(language)
        packs = [pack_file(code, "search").get("products", {}) for code in self.languages]

        def listed(name: str) -> Phrases:
            return Phrases(*spelled_out("\n".join(pack.get(name, "") for pack in packs)))

        self.topics = {topic: listed(topic) for topic in Topic}
        self.fillers, self.own = listed("fillers"), listed("own")
        self.same: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for line in (line for pack in packs for line in pack.get("same", "").splitlines()):
            group = [tuple(index_words(phrase)) for phrase in spelled_out(line)]
            for phrase in group:
                self.same[phrase].update(map("".join, group))
        self.longest = max(map(len, self.same), default=0)

    def keys(self, *spellings: str) -> frozenset[str]:
        stems = (lexicon(code).stem(each) for code in self.languages for each in spellings)
        return frozenset([*spellings, *stems])


product_lexicon = cache(ProductLexicon)


@lru_cache(maxsize=512)
def read_words(text: str, language: str) -> tuple[Word, ...]:
    """Returns the text's words in order. A phrase such as "extra large" is one word."""
    pack, general = product_lexicon(language), lexicon(language)
    written = split_words(text[:LONGEST_TEXT])
    bare, said = list(map(folded, written)), ["".join(words(each)) or each for each in written]
    topics = {at: topic for topic, each in pack.topics.items() for at in each.places(said)}
    fillers = pack.fillers.places(said)
    stops = general.stop.places(said) | fillers
    own = (general.own_case.places(said) - fillers) | pack.own.places(said)
    found, at = [], 0
    while at < len(bare):
        phrases = (tuple(bare[at : at + size]) for size in range(pack.longest, 0, -1))
        phrase = next(filter(pack.same.__contains__, phrases), ())
        typed = "".join(phrase) or bare[at]
        spellings = pack.same[phrase] if phrase else {typed}
        found.append(
            Word(
                typed,
                frozenset(spellings),
                pack.keys(*spellings),
                is_stop=at in stops and not phrase,
                is_listed=bool(phrase) or said[at] in general.spellings,
                is_own=at in own and at not in topics,
                topic=None if phrase else topics.get(at),
            )
        )
        at += len(phrase) or 1
    return tuple(found)


def topics_of(text: str, language: str) -> frozenset[Topic]:
    return frozenset(word.topic for word in read_words(text, language) if word.topic)


def has_other_subject(text: str, language: str) -> bool:
    """Returns whether the text names a subject of the help articles, such as shipping."""
    said = [word.typed for word in read_words(text, language) if not word.topic]
    return any(key.startswith(GROUP) for key in lexicon(language).keys(said) - SHOPPING)


def is_shoppers_question(text: str, language: str) -> bool:
    return bool(topics_of(text, language)) and not has_other_subject(text, language)


def joined(said: Sequence[Word]) -> Iterator[tuple[int, str]]:
    """Yields each two neighbours as one word, such as "pillowcase", with the place of the first."""
    for at, (first, second) in enumerate(pairwise(said)):
        if first.is_content or second.is_content:
            yield at, first.typed + second.typed


@dataclass(frozen=True)
class ProductMention:
    """What a text says about one product."""

    product: ProductFact
    name_words: int  # how many words of the product's name it has
    has_whole_name: bool
    has_noun: bool  # the last word of the name, or enough others to leave no doubt
    options: Mapping[str, tuple[str, ...]]  # the values that it names, for each option
    topics: frozenset[Topic]
    described: int  # how many of its other words are in the description
    rest: tuple[str, ...]  # the words that none of this accounts for
    is_own: bool

    @property
    def strength(self) -> tuple[int, bool, int, bool]:
        """Orders the products that a text may be about."""
        return self.name_words, self.has_whole_name, -len(self.rest), self.has_noun


def read_about(product: ProductFact, text: str, language: str) -> ProductMention:
    said, name = read_words(text, language), read_words(product.name, language)
    hits = _hits(said, name, language)
    in_name, of_name = {at for at, _ in hits}, {at for _, at in hits}
    needed = {at for at, word in enumerate(name) if not word.is_stop}
    is_whole = bool(of_name) and needed <= of_name
    has_last = bool(needed) and max(needed) in of_name and not is_unspaced(name[-1].typed)
    options, used = _named_options(product, said, in_name, language)
    labels = read_words(" ".join(option_values(product.variants)), language)
    asks_for_options = {at for at, _ in _hits(said, labels, language)} - in_name
    topics = {word.topic for at, word in enumerate(said) if word.topic and at not in in_name}
    left = [at for at, word in enumerate(said) if word.is_content]
    left = [at for at in left if at not in in_name | used | asks_for_options]
    told = {key for word in read_words(product.description, language) for key in word.keys}
    rest = tuple(said[at].typed for at in left if told.isdisjoint(said[at].keys))
    return ProductMention(
        product=product,
        name_words=len(of_name),
        has_whole_name=is_whole,
        has_noun=is_whole or has_last or len(of_name) > 1,
        options=options,
        topics=frozenset(topics | ({Topic.OPTIONS} if asks_for_options else set())),
        described=len(left) - len(rest),
        rest=rest,
        is_own=any(word.is_own for at, word in enumerate(said) if at not in in_name),
    )


def option_values(variants: Iterable[VariantFact]) -> dict[str, list[str]]:
    """Returns each option's values, in the shop's order."""
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for variant in variants:
        for name, value in variant.options.items():
            values[name][value] = None
    return {name: list(each) for name, each in values.items()}


def differences(variant: VariantFact, options: Mapping[str, Sequence[str]]) -> int:
    """Counts the options in which the variant is not what was named."""
    return sum(variant.options.get(name) not in values for name, values in options.items())


def _named_options(
    product: ProductFact, said: Sequence[Word], in_name: set[int], language: str
) -> tuple[dict[str, tuple[str, ...]], set[int]]:
    """Returns the values named, and the places of their words. "Blue" may name "Sky Blue"."""
    options, used = {}, set[int]()
    for name, values in option_values(product.variants).items():
        whole, partly = {}, {}
        for value in values:
            its = read_words(value, language)
            hits = _hits(said, its, language)
            places = {at for at, _ in hits}
            if places and not places <= in_name:
                partly[value] = places
                if len({at for _, at in hits}) == len(its):
                    whole[value] = places
        found = whole or partly
        best = [v for v, places in found.items() if not any(places < p for p in found.values())]
        if best:
            options[name] = tuple(best)
            used.update(*found.values())
    return options, used


def _hits(said: Sequence[Word], target: Sequence[Word], language: str) -> set[tuple[int, int]]:
    """Returns the place in `said` and the place in `target` of each word that they share."""
    pack = product_lexicon(language)
    places: dict[str, set[int]] = defaultdict(set)
    for at, word in enumerate(target):
        for key in () if word.is_stop else word.keys:
            places[key].add(at)
    for at, pair in joined(target):
        for key in pack.keys(pair):
            places[key] |= {at, at + 1}
    hits = set()
    for at, word in enumerate(said):
        if word.is_content:
            same = {place for key in word.keys for place in places.get(key, ())}
            typos = (p for p, its in enumerate(target) if word.is_typo_of(its.typed, surely=True))
            hits |= {(at, place) for place in same or typos}
    for at, pair in joined(said):
        same = {place for key in pack.keys(pair) for place in places.get(key, ())}
        hits |= {(own, place) for own in (at, at + 1) for place in same}
    return hits
