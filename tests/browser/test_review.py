"""From a bad rating to a test that passes, as a member of the support team."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core import mail
from django.db import connection
from playwright.sync_api import expect

from agent.channels.widget.receiving import Sender
from agent.channels.widget.sessions import Visitor
from agent.evaluation.cases import replaying
from agent.models import Play, Replay
from agent.review.dashboard import summaries
from tests.support.browser import log_in
from tests.support.records import every_row
from tests.support.shop import Chat
from tests.support.staff import hire
from tickets.models import Article

POLICY = "You can return any item within {} days of delivery. Returns are free."
TALLEST_BAR = """canvas => Math.max(
    ...Chart.getChart(canvas).getSortedVisibleDatasetMetas().flatMap(m => m.data.map(b => b.height))
)"""


@pytest.fixture
def elsewhere(transactional_db):
    """Runs a function in another thread, since Playwright's own may not use the database."""
    with ThreadPoolExecutor(1) as thread:
        yield lambda function: thread.submit(function).result()
        thread.submit(lambda: connection.close()).result()


@pytest.fixture
def bad_rating(transactional_db, shop):
    Article.objects.create(title="Return policy", body=POLICY.format(30))
    hire("demo")
    chat = Chat()
    chat.say("Where is order 123?")  # opens a ticket, which a replay must not do again
    chat.say("What is your return policy?")
    Sender(Visitor(chat.id, chat.conversation.customer_id), "127.0.0.1").rate("bad", "")
    summaries.refresh()


def test_from_a_bad_rating_to_a_replay_that_passes(live_server, bad_rating, elsewhere, page):
    def replay():
        before = elsewhere(lambda: every_row(but=[Replay, Play]))
        page.get_by_role("button", name="Save and replay").click()
        expect(page.get_by_text("Waiting for a worker")).to_be_visible()
        elsewhere(replaying.work_on_due)
        expect(page.get_by_text("of 1 passed")).to_be_visible()
        assert elsewhere(lambda: every_row(but=[Replay, Play])) == before
        assert not mail.outbox

    log_in(page, f"http://127.0.0.1:{live_server.thread.port}", "a long password")
    page.get_by_role("button", name="Settings").press("Enter")
    expect(page.get_by_role("link", name="Router examples")).to_be_visible()
    page.get_by_role("link", name="Dashboard").click()
    expect(page.get_by_text("Top reasons")).to_be_visible()
    chart = page.get_by_role("img", name="Conversations per day").first
    assert chart.evaluate(TALLEST_BAR) > 50
    page.get_by_role("link", name="Review").click()
    expect(page.get_by_role("main").last).to_contain_text("Rated bad")
    page.get_by_role("link", name="What is your return policy?").click()
    page.locator("input[name=grade][value=bad]").check()
    page.locator("[name=step_index]").select_option("0")
    page.locator("[name=part]").select_option("observation")
    page.locator("[name=corrected_answer]").fill("You have 45 days.")
    page.get_by_role("button", name="Save verdict").click()
    expect(page.locator("#verdict .banner")).to_contain_text("Also affected")
    page.get_by_role("button", name="Save as a test case").click()
    expect(page.get_by_label("The reply must say")).to_have_value("45")
    expect(page.get_by_label("The reply must not say")).to_have_value("30")
    case_page = page.url

    replay()
    expect(page.get_by_text("0 of 1 passed")).to_be_visible()
    expect(page.get_by_text("the reply does not say “45”")).to_be_visible()

    page.get_by_role("link", name="Help articles").click()
    page.get_by_role("link", name="Return policy").click()
    page.get_by_label("Body").fill(POLICY.format(45))
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was changed successfully")).to_be_visible()

    page.goto(case_page)
    replay()
    expect(page.get_by_text("1 of 1 passed")).to_be_visible()
    expect(page.locator(".play .pair > div")).to_contain_text([POLICY.format(n) for n in (30, 45)])
