"""An example of `@tool`: a search through SearXNG, kept to the sites that the shop allows."""

from typing import Annotated

from django.conf import settings
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy
from pydantic import BaseModel, Field, HttpUrl, ValidationError

from agent.core.facts import Passage, Passages
from agent.core.state import State
from agent.core.steps import Kind, Observation
from agent.search.articles import MOST_PASSAGES
from agent.tools.extras import fetch
from agent.tools.help import search_help
from agent.tools.tool import Context, tool
from tickets.articles.sections import LONGEST

Query = Annotated[
    str, Field(min_length=1, max_length=300, description="A few words, with no personal details")
]


class Result(BaseModel):
    url: str | None = None
    title: str = ""
    content: str | None = None


class Results(BaseModel):
    results: list[Result]
    unresponsive_engines: list[object] = []


def articles_come_first(state: State) -> str | None:
    if any(result.kind is Kind.EMPTY for result in state.results_from(search_help.name)):
        return None
    return "The web is searched only after search_help has found nothing."


@tool(progress=gettext_lazy("Searched the web"), objection=articles_come_first)
def search_web(context: Context, query: Query) -> Observation:
    """Search the websites that the shop trusts. Use it only after search_help found nothing."""
    domains = [HttpUrl(f"https://{name}").host or "" for name in settings.DESKHAND_SEARCH_DOMAINS]
    # To SearXNG, a word that starts with one of these picks an engine or asks for a redirect.
    words = " ".join(word.lstrip("!:<") for word in query.split())
    sites = " OR ".join(f"site:{domain}" for domain in domains)
    url = settings.DESKHAND_SEARXNG_URL
    answer = fetch(Results, url, "/search", q=f"{words} {sites}", format="json")
    # Not every engine honours `site:`, so each result is checked.
    allowed = [passage for result in answer.results if (passage := _passage(result, domains))]
    if passages := tuple(allowed[:MOST_PASSAGES]):
        summary = " ".join(f'The page "{p.title}" ({p.url}) says: {p.text}' for p in passages)
        return Observation(Kind.FOUND, summary, Passages(passages=passages))
    if answer.unresponsive_engines and not answer.results:
        return Observation(Kind.ERROR, "The search engines did not answer.")
    return Observation(Kind.EMPTY, "The websites that the shop allows have nothing on this.")


def _passage(result: Result, domains: list[str]) -> Passage | None:
    try:
        url = HttpUrl(result.url or "")  # parsed as a browser would, so the host is the real one
    except ValidationError:
        return None
    if not result.content or not any(f".{url.host}".endswith(f".{name}") for name in domains):
        return None
    title, text = Truncator(result.title).chars(200), Truncator(result.content).chars(LONGEST)
    return Passage(title=title, text=text, url=str(url))
