"""The tool that searches the shop's help articles."""

import threading
from datetime import datetime
from functools import lru_cache
from typing import Annotated

from django.utils.translation import gettext_lazy
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from agent.core.steps import Kind, Observation
from agent.search.articles import HelpIndex, ParsedArticle
from agent.search.encoder import encoder
from agent.tools.tool import Context, tool
from tickets.models import Article

LONGEST_QUESTION = 1000  # a longer one is cut and not refused: it may be a customer's whole email

Question = Annotated[str, Field(min_length=1, description="One question, in a few plain words")]
# What a short follow-up is about. Models are not told of it, since they can word a whole question.
Topic = Annotated[str, SkipJsonSchema()]

_BUILDING = threading.Lock()
_PARSED: dict[tuple[object, ...], ParsedArticle] = {}


@tool(progress=gettext_lazy("Searched our help articles"))
def search_help(context: Context, question: Question, topic: Topic = "") -> Observation:
    """Search the shop's help articles, for its policies and for any general question."""
    question, topic = question[:LONGEST_QUESTION], topic[:LONGEST_QUESTION]
    found = current_index().search(question, context.state.goal.language, encoder(), topic)
    if found is None:
        return Observation(Kind.EMPTY, "No help article covers this question.")
    quotes = " ".join(f'The article "{each.title}" says: {each.text}' for each in found.passages)
    quotes = " ".join(quotes.split())
    if found.is_sure:
        return Observation(Kind.FOUND, quotes, found)
    return Observation(
        Kind.EMPTY, f"These articles are nearest, and may not apply. {quotes}", found
    )


def current_index() -> HelpIndex:
    # Staff edit articles in another process, so every search asks what has changed.
    published = Article.objects.filter(published=True).order_by("pk")
    versions = tuple(published.values_list("pk", "updated_at"))
    with _BUILDING:
        return _index(versions)


@lru_cache(maxsize=1)
def _index(versions: tuple[tuple[int, datetime], ...]) -> HelpIndex:
    """Builds the index, and parses only the articles that changed since the last one."""
    earlier = dict(_PARSED)
    _PARSED.clear()
    for each in Article.objects.filter(published=True).defer("imported").order_by("is_demo", "pk"):
        key = (each.pk, each.title, each.body, each.url, each.other_ways_to_ask)
        _PARSED[key] = earlier.get(key) or ParsedArticle(each)
    return HelpIndex(_PARSED.values())
