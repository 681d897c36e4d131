import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import say
from tests.support.servers import deskhand


@pytest.fixture(params=["embedded", "redis-and-postgresql"])
def services(request):
    if request.param == "embedded":
        return {}
    return {name: request.getfixturevalue(name.lower()) for name in ("DATABASE_URL", "REDIS_URL")}


def test_the_newcomers_path(services, tmp_path, page):
    with deskhand(tmp_path, **services) as server:
        page.goto(f"{server.url}/chat/")
        page.get_by_role("link", name="Alex Demo").click()
        say(page, "Order 123 hasn't arrived.")
        log = page.get_by_role("log")
        # The parcel watch may have opened the ticket first.
        expect(log.locator(".receipt")).to_contain_text(["T-10", "Our team will answer by"])
        ticket = re.search(r"T-\d+", log.inner_text())[0]
        steps = ["Looked up the order", "Tracked the parcel", "Passed it to our team"]
        expect(log.locator(".progress")).to_have_text(steps)
        expect(log.locator(".agent .bubble")).to_contain_text("no scan for 13 days")
        expect(log.locator(".agent .bubble")).to_contain_text("in Louisville")
        expect(log).not_to_contain_text("get_order")
        expect(page.locator("#trace .step")).to_have_count(4)

        page.reload()
        say(page, "Order 123 belum sampai.")
        expect(log.locator(".receipt", has_text=ticket)).to_have_count(2)
        expect(log.locator(".progress")).to_have_count(6)

        say(page, "x" * 4001)
        expect(page.get_by_role("alert")).not_to_be_empty()

        page.get_by_role("link", name="Staff area").click()
        page.get_by_label("Username").fill("demo")
        page.get_by_label("Password").fill(server.password)
        page.get_by_role("button", name="Log in").click()
        page.get_by_role(
            "link", name="Order 123 hasn't arrived."
        ).last.click()  # above it, triage's
        expect(page.locator(".step .action")).to_contain_text(
            ["get_order", "track_shipping", "create_ticket", "Reply"]
        )
