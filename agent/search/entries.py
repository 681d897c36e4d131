"""Cuts an article into the sections that are matched and the passages that are returned."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from agent.core.facts import Passage
from tickets.articles.sections import LONGEST, sections
from tickets.models import Article


@dataclass(frozen=True)
class Entry:
    """One section of an article."""

    passage: Passage  # what a match returns: the section, or all of a short article
    text: str
    names: tuple[str, ...]  # the title, the heading and the other ways to ask

    @property
    def label(self) -> str:
        return ": ".join(filter(None, [self.passage.title, self.passage.heading]))

    @property
    def opening(self) -> Passage:
        """What the article's title alone returns, if this is its first section."""
        return self.passage if self.passage.text == self.text else replace(self.passage, heading="")


def entries(article: Article) -> Iterator[Entry]:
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
        yield Entry(passage, section.text, tuple(names))
