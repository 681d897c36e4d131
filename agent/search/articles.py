"""Ranks the help articles' sections, and decides whether the best can be quoted as the answer.

`HelpIndex` searches one `LanguageIndex` for each language, and prefers the customer's.
benchmarks/help_search.py measures the thresholds.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from agent.core.facts import Passage, Passages
from agent.languages import DEFAULT
from agent.languages.phrases import Words, has_question_mark, words
from agent.search.encoder import LANGUAGE, Encoder
from agent.search.meaning_index import MeaningIndex
from agent.search.terms import GROUP, language_of, lexicon
from agent.search.word_index import ASPECTS, Entry, Scores, WordIndex, WordScores, entries
from tickets.models import Article, title_key

MOST_PASSAGES = 4
MOST_CLAUSES = 6  # each costs the encoder some milliseconds

WEIGHT_OF_FIT = 0.25
WEIGHT_OF_MEANING = 0.55
NEAR = 0.22  # the least score of a candidate
NEAR_THE_BEST = 0.5  # and its least share of the best score
ANSWERS_A_CLAUSE = 0.5

SURE_LEAD = 0.1  # over the next passage
SURE_HELD = 0.9
SURE_FIT = 0.5
SURE_FIT_OF_ONE_TERM = 0.6  # "warranty" is the article's whole subject, and "address" is not
LEAST_CLOSENESS = 0.35  # below it, the words agree by chance
CLOSE, CLOSE_HELD = 0.65, 0.6  # a passage so close in meaning may lack a word
MOST_KEYWORDS = 3  # with no stop word among them, they are a search and need not be a question

CLAUSE_END = re.compile(r"[!?;\n。！？；，]|[.,]\s")
ORDER_NUMBER = re.compile(r"(?<![\d$£€.,])\d{3,}")

OWN_LANGUAGE_LEAD = 0.2  # how much more an article in another language must score


@dataclass(frozen=True)
class Query:
    text: str
    topic: str
    typed_in: str  # the language that the text is read as
    spoken: str  # the conversation's language


@dataclass(frozen=True)
class Found:
    passages: tuple[Passage, ...] = ()
    score: float = 0.0  # of the best, from 0 to 1
    is_sure: bool = False


@dataclass(frozen=True)
class Match:
    """How well each section matches some words."""

    keys: frozenset[str]
    scores: Scores
    by_words: WordScores
    closeness: Scores | None  # by meaning

    @property
    def best(self) -> int:
        return int(self.scores.argmax())

    @property
    def score(self) -> float:
        return float(self.scores.max())

    @property
    def is_whole(self) -> bool:
        """Whether the best section holds all that was asked, and is about that."""
        held, fit = self.by_words.held[self.best], self.by_words.fit[self.best]
        closeness = None if self.closeness is None else self.closeness[self.best]
        if self.keys <= ASPECTS or (closeness is not None and closeness < LEAST_CLOSENESS):
            return False
        if len(self.keys) == 1:
            return bool(fit >= SURE_FIT_OF_ONE_TERM)
        if held >= SURE_HELD:
            return bool(fit >= SURE_FIT or (fit > 0 and len(self.keys) > 2))
        return bool(closeness and closeness >= CLOSE and held >= CLOSE_HELD and fit >= SURE_FIT)


class LanguageIndex:
    def __init__(self, entries: Sequence[Entry], language: str) -> None:
        self._language = language
        self._entries = entries
        self._passages = [entry.passage for entry in entries]
        self._words = WordIndex(entries, lexicon(language))
        self._named: dict[tuple[str, ...], set[tuple[str, str]]] = defaultdict(set)
        for entry in entries:
            for name in entry.names:
                self._named[tuple(words(name))].add(_identity(entry.passage))
        texts = [(*entry.names, f"{entry.passage.title}. {entry.text}") for entry in entries]
        self._meanings = MeaningIndex(texts if language == LANGUAGE else [])

    def search(self, query: Query, encoder: Encoder | None) -> Found:
        encoder = encoder if query.typed_in == self._language else None
        said = self._read(query.text, query)
        whole = self._with_topic(said, query, encoder)
        ranked = [
            (whole.scores[place], self._passages[place])
            for place in np.argsort(-whole.scores, kind="stable")
        ]
        near = [each for score, each in ranked if score >= max(NEAR, NEAR_THE_BEST * whole.score)]
        # A message may hold two questions, or one among much else.
        parts = [self._match(_keys(c, query.typed_in), c, encoder) for c in self._clauses(query)]
        parts = sorted((p for p in parts if p.score >= ANSWERS_A_CLAUSE), key=lambda p: -p.score)
        answers = [self._passages[part.best] for part in parts]
        passages = distinct([*near[:1], *answers, *near])
        if not passages:
            return Found()

        best = _identity(passages[0])
        rival = next((score for score, each in ranked if _identity(each) != best), 0)
        is_sure = self._named.get(tuple(said)) == {best} or (
            whole.is_whole
            and whole.score - rival >= SURE_LEAD
            and all(_identity(answer) == best for answer in answers)
            and _is_general_question(query, said)
        )
        return Found(passages, max(match.score for match in [whole, *parts]), bool(is_sure))

    def _read(self, text: str, query: Query) -> Words:
        said = words(text)
        return self._words.respelt(said) if query.typed_in == self._language else said

    def _with_topic(self, said: Words, query: Query, encoder: Encoder | None) -> Match:
        """Matches the question, adding the topic if it has no subject or one section holds both."""
        keys, about = _keys(said, query.typed_in), _topic_keys(query)
        if about and (keys <= ASPECTS or self._words.score(keys | about).held.max() >= SURE_HELD):
            return self._match(keys | about, [*said, *words(query.topic)], encoder)
        return self._match(keys, said, encoder)

    def _match(self, keys: frozenset[str], said: Words, encoder: Encoder | None) -> Match:
        by_words = self._words.score(keys)
        scores = by_words.coverage * (1 - WEIGHT_OF_FIT + WEIGHT_OF_FIT * by_words.fit)
        closeness = self._meanings.score(" ".join(said), encoder) if encoder and keys else None
        if closeness is not None:
            scores = WEIGHT_OF_MEANING * closeness + (1 - WEIGHT_OF_MEANING) * scores
        match = Match(keys, scores, by_words, closeness)
        return self._rule_first(match) if len(keys) == 1 and not keys <= ASPECTS else match

    def _rule_first(self, match: Match) -> Match:
        """Prefers an article's first section on a subject, when the question names only that.

        A policy gives its rule and then its exceptions, which often repeat the subject more.
        """
        title = self._passages[match.best].title
        holding: list[int] = np.flatnonzero(match.by_words.held).tolist()
        places = [place for place in holding if self._passages[place].title == title]
        if len(places) < 2:
            return match
        headed = (p for p in places if self._is_headed(self._entries[p], match.keys))
        first, scores = next(headed, places[0]), match.scores.copy()
        scores[places] = np.minimum(scores[places], match.score - 2 * SURE_LEAD)
        scores[first] = match.score
        return replace(match, scores=scores)

    def _is_headed(self, entry: Entry, keys: frozenset[str]) -> bool:
        """Returns whether the heading is the subject alone: "Returns" is, "No returns" is not."""
        said = words(entry.heading.rpartition(": ")[2])
        pack = lexicon(self._language)
        return pack.keys(said) == keys and not pack.stop.found_in(said)

    def _clauses(self, query: Query) -> list[Words]:
        """Returns the message's clauses that name a subject, or none if it is a single clause."""
        clauses = list(self._split(query))
        if len(clauses) < 2:
            return []
        subjects = [clause for clause in clauses if _keys(clause, query.typed_in) - ASPECTS]
        # In a long message, the questions come before the story.
        subjects.sort(key=lambda clause: not lexicon(query.typed_in).asking.found_in(clause))
        return subjects[:MOST_CLAUSES]

    def _split(self, query: Query) -> Iterator[Words]:
        for piece in CLAUSE_END.split(query.text):
            said = self._read(piece, query)
            joiners = (start for start, _ in lexicon(query.typed_in).joiners.spans(said))
            cuts = sorted({0, *joiners, len(said)})
            yield from (said[start:end] for start, end in pairwise(cuts))


def _is_general_question(query: Query, said: Words) -> bool:
    """Returns False for a statement, and for a question about the customer's own records."""
    pack = lexicon(query.typed_in)
    if (
        ORDER_NUMBER.search(query.text)
        or pack.own_case.found_in(said)
        or lexicon(query.spoken).own_case.found_in(words(query.text))
    ):
        return False
    is_search = len(pack.terms(said)) <= MOST_KEYWORDS and not pack.stop.found_in(said)
    return is_search or pack.asking.found_in(said) or has_question_mark(query.text)


def _keys(said: Words, language: str) -> frozenset[str]:
    return lexicon(language).keys(said)


def _topic_keys(query: Query) -> frozenset[str]:
    """Returns the topic's terms. Code may name it in English, whatever the customer's language."""
    said = words(query.topic)
    english = _keys(said, DEFAULT)
    return english if all(key[0] == GROUP for key in english) else _keys(said, query.typed_in)


def _identity(passage: Passage) -> tuple[str, str]:
    """Returns a key that is equal for a short article's sections, as each returns all of it."""
    return passage.title, passage.text


def distinct(passages: Iterable[Passage]) -> tuple[Passage, ...]:
    first: dict[tuple[str, str], Passage] = {}
    for passage in passages:
        first.setdefault(_identity(passage), passage)
    return tuple(first.values())[:MOST_PASSAGES]


class ParsedArticle:
    """An article's language and sections. Working these out is most of the cost of an index."""

    def __init__(self, article: Article) -> None:
        self.article = article
        self.language = language_of("\n".join([article.title, *article.questions, article.body]))
        self._entries: dict[str, list[Entry]] = {}

    def entries(self, main_language: str) -> list[Entry]:
        language = self.language or main_language
        if language not in self._entries:
            self._entries[language] = list(entries(self.article, language))
        return self._entries[language]


class HelpIndex:
    def __init__(self, articles: Iterable[Article | ParsedArticle]) -> None:
        """Indexes the articles. If two match equally well, the earlier one wins."""
        parsed = [a if isinstance(a, ParsedArticle) else ParsedArticle(a) for a in articles]
        counts = Counter(each.language for each in parsed if each.language)
        self._main_language = max(counts, key=counts.__getitem__, default=DEFAULT)
        by_language: dict[str, list[Entry]] = defaultdict(list)
        self._by_label: dict[str, Passage] = {}
        for article in parsed:
            for place, entry in enumerate(article.entries(self._main_language)):
                by_language[entry.language].append(entry)
                if place == 0:
                    self._by_label[title_key(entry.passage.title)] = entry.opening
                self._by_label.setdefault(
                    title_key(entry.label), replace(entry.passage, text=entry.text)
                )
        self._indexes = {code: LanguageIndex(each, code) for code, each in by_language.items()}

    def search(
        self, question: str, language: str, encoder: Encoder | None, topic: str = ""
    ) -> Passages | None:
        """Returns the nearest passages, or None if none is near. `language` is the customer's."""
        if named := self._by_label.get(title_key(question)):
            return Passages(passages=(named,))
        query = Query(question, topic, typed_in=language, spoken=language)
        own = self._indexes.get(language)
        found = own.search(query, encoder) if own else Found()
        if not found.is_sure:
            other = self._in_other_languages(query, encoder)
            # With articles in the customer's language, only a sure answer is worth another.
            is_of_use = other.is_sure or own is None or language != self._main_language
            if is_of_use and other.score > found.score + OWN_LANGUAGE_LEAD:
                if found.passages and not other.is_sure:
                    passages = [found.passages[0], other.passages[0], *found.passages]
                    other = replace(other, passages=distinct([*passages, *other.passages]))
                found = other
        return Passages(passages=found.passages, is_sure=found.is_sure) if found.passages else None

    def _in_other_languages(self, query: Query, encoder: Encoder | None) -> Found:
        # People often type in another language than their conversation's.
        found = [
            index.search(replace(query, typed_in=code), encoder)
            for code, index in self._indexes.items()
            if code != query.spoken
        ]
        # The packs' synonyms link the customer's words to the articles of the shop's main language.
        if self._main_language != query.spoken and (main := self._indexes.get(self._main_language)):
            linked = main.search(query, encoder)
            is_sure = linked.is_sure and query.spoken not in self._indexes
            found.append(replace(linked, is_sure=is_sure))
        return max(found, key=lambda each: each.score, default=Found())
