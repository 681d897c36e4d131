import threading
from datetime import datetime
from functools import lru_cache
from typing import Annotated

from django.utils.translation import gettext_lazy
from pydantic import Field

from agent.core.facts import Passages
from agent.core.steps import Kind, Observation
from agent.encoder import encoder
from agent.tools.ranking import Ranking
from agent.tools.tool import Context, tool
from tickets.models import Article

LONGEST_QUESTION = 1000  # a longer one is cut and not refused: it may be a customer's whole email

Question = Annotated[str, Field(min_length=1, description="One question, in a few plain words")]

_BUILDING = threading.Lock()


@tool(progress=gettext_lazy("Searched our help articles"))
def search_help(context: Context, question: Question) -> Observation:
    """Search the shop's help articles, for its policies and for any general question."""
    passages = _current_ranking().best(question[:LONGEST_QUESTION], encoder())
    if not passages:
        return Observation(Kind.EMPTY, "No help article covers this question.")
    summary = " ".join(f'The article "{each.title}" says: {each.text}' for each in passages)
    return Observation(Kind.FOUND, " ".join(summary.split()), Passages(passages=tuple(passages)))


def _current_ranking() -> Ranking:
    # Staff edit articles in another process, so every search asks what has changed.
    published = Article.objects.filter(published=True).order_by("pk")
    versions = tuple(published.values_list("pk", "updated_at"))
    with _BUILDING:
        return _ranking(versions)


@lru_cache(maxsize=1)
def _ranking(versions: tuple[tuple[int, datetime], ...]) -> Ranking:
    return Ranking(Article.objects.filter(published=True).order_by("is_demo", "pk"))
