"""Cuts an article into the sections that are matched and the passages that are returned."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from agent.core.facts import Passage
from agent.languages.phrases import words
from agent.search.terms import GROUP, lexicon
from tickets.articles.sections import LONGEST, sections
from tickets.models import Article

# What a term counts for, by where it is found. In a title or a heading it counts for 1.
IN_TEXT = 0.7
ELSEWHERE_IN_PASSAGE = 0.4
COST = GROUP + "cost"
HYPHENATED = re.compile(r"\b([^\W\d]{2,4})-([^\W\d]+)")  # after a prefix


@dataclass(frozen=True)
class Terms:
    strengths: dict[str, float]
    names: list[frozenset[str]]
    spellings: set[str]


@dataclass(frozen=True)
class Entry:
    """One section of an article."""

    passage: Passage  # what a match returns: the section, or all of a short article
    text: str
    names: tuple[str, ...]  # the title, the heading and the other ways to ask
    heading: str
    language: str

    @cached_property
    def terms(self) -> Terms:
        spellings: set[str] = set()

        def keys(text: str) -> frozenset[str]:
            # "Pre-order" is also found as "preorder".
            said = words(" ".join([text, *(a + b for a, b in HYPHENATED.findall(text))]))
            spellings.update(said)
            # "Gift wrap is $5" says what it costs.
            has_price = any(unicodedata.category(character) == "Sc" for character in text)
            return lexicon(self.language).keys(said) | ({COST} if has_price else set())

        names = [keys(name) for name in self.names]
        # In every language, many shops call their return policy a refund policy.
        title = {term.key for term in lexicon(self.language).terms(words(self.passage.title))}
        if {GROUP + "refund", GROUP + "policy"} <= title:
            names.append(names[0] - {GROUP + "refund"} | {GROUP + "return"})
        around = () if self.passage.text == self.text else keys(self.passage.text)
        strengths = dict.fromkeys(around, ELSEWHERE_IN_PASSAGE)
        strengths |= dict.fromkeys(keys(self.text), IN_TEXT)
        strengths |= {key: 1.0 for name in names for key in name}
        return Terms(strengths, names, spellings)

    @cached_property
    def spoken_names(self) -> list[tuple[str, ...]]:
        return [tuple(words(name)) for name in self.names]

    @property
    def label(self) -> str:
        return ": ".join(filter(None, [self.passage.title, self.passage.heading]))

    @property
    def opening(self) -> Passage:
        """What the article's title alone returns, if this is its first section."""
        return self.passage if self.passage.text == self.text else replace(self.passage, heading="")


def entries(article: Article, language: str) -> Iterator[Entry]:
    found = sections(article.body)
    whole = "\n\n".join(section.text for section in found)
    parts: Counter[str] = Counter()
    for section in found:
        # The parts of a long section are numbered, so that a button can name each.
        parts[section.heading] += 1
        number = f" ({parts[section.heading]})" if parts[section.heading] > 1 else ""
        passage = Passage(
            title=article.title,
            text=whole if len(whole) <= LONGEST else section.text,
            url=article.url,
            article=article.pk,
            heading=f"{section.heading}{number}".strip(),
        )
        names = filter(None, [article.title, section.heading, *article.questions])
        yield Entry(passage, section.text, tuple(names), section.heading, language)
