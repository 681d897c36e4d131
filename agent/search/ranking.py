"""Searches all of the shop's articles, and prefers those in the customer's language."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from agent.core.facts import Passage, Passages
from agent.languages import DEFAULT
from agent.search.encoder import Encoder
from agent.search.entries import Entry, entries
from agent.search.language_index import Found, LanguageIndex, Query, distinct
from agent.search.terms import language_of
from tickets.models import Article, title_key

OWN_LANGUAGE_LEAD = 0.2  # how much more an article in another language must score


class ReadArticle:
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
    def __init__(self, articles: Iterable[Article | ReadArticle]) -> None:
        """Where two articles match equally well, the earlier one wins."""
        read = [each if isinstance(each, ReadArticle) else ReadArticle(each) for each in articles]
        counts = Counter(each.language for each in read if each.language)
        self._main_language = max(counts, key=counts.__getitem__, default=DEFAULT)
        by_language: dict[str, list[Entry]] = defaultdict(list)
        self._by_label: dict[str, Passage] = {}
        for article in read:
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
        """The nearest passages, or None if nothing is near. `language` is the customer's."""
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
