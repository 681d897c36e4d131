import pytest
from django.core.management import call_command
from django.core.management.base import SystemCheckError

from agent.core.steps import Kind
from tests.agent.tools.dispatching import Visit
from tickets.models import Article


@pytest.fixture(autouse=True)
def switched_on(db, settings):
    settings.DESKHAND_TOOLS = ["agent.tools.extras.web.search_web"]
    settings.DESKHAND_SEARCH_DOMAINS = ["Carrier.example"]


def results(*urls):
    return {"results": [{"url": url, "title": "Customs", "content": "Two days."} for url in urls]}


def search(query="customs"):
    visit = Visit()
    visit.call("search_help", question=query)
    return visit.call("search_web", query=query)


def test_it_is_offered_only_after_the_articles_came_up_empty(service):
    Article.objects.create(title="Warranty", body="Two years.")
    visit = Visit()
    visit.call("search_help", question="warranty")
    assert "search_web" not in visit.offered
    assert visit.call("search_web", query="customs").kind is Kind.DENIED
    assert not service.asked
    visit.call("search_help", question="customs")
    assert "search_web" in visit.offered


def test_allowed_sites_and_their_subdomains_are_returned(service):
    urls = ["https://carrier.example/a", "https://help.carrier.example/b"]
    service.answers["/search"] = results("https://other.example/", *urls)
    assert [passage.url for passage in search("!!g customs").fact.passages] == urls
    assert service.asked["/search"] == {"q": "g customs site:carrier.example", "format": "json"}


def test_lookalike_addresses_are_dropped(service):
    service.answers["/search"] = results(
        "https://notcarrier.example/",
        "https://carrier.example.other.example/",
        "https://other.example/carrier.example",
        "https://carrier.example@other.example/",
        "https://other.example\\@carrier.example/",
        "javascript://carrier.example/",
        None,
    )
    assert search().kind is Kind.EMPTY


def test_engines_that_did_not_answer_are_an_error(service):
    service.answers["/search"] = {"results": [], "unresponsive_engines": [["brave", "timeout"]]}
    assert search().kind is Kind.ERROR


def test_a_failing_service_is_an_error(failing_service):
    assert search().kind is Kind.ERROR


@pytest.mark.parametrize("domains", [[], ["https://carrier.example"]])
def test_it_does_not_start_without_usable_domains(settings, domains):
    settings.DESKHAND_SEARCH_DOMAINS = domains
    with pytest.raises(SystemCheckError, match="DESKHAND_SEARCH_DOMAINS"):
        call_command("check")
