"""A return from the customer's first message to the refund, on a phone."""

from playwright.sync_api import expect

from tests.support.browser import log_in, say
from tests.support.shop import BLAKE


def test_a_return_is_made_and_moved_to_refunded_on_a_phone(sites, page):
    page.set_viewport_size({"width": 390, "height": 844})
    chat = sites.open_chat(page, BLAKE)
    log = chat.get_by_role("log")
    say(chat, "I want to return the bathrobe from order 154 because it is too small")
    chat.get_by_role("button", name="Yes, confirm").click()
    expect(log).to_contain_text("You get $61.20 back")
    expect(log.get_by_role("link", name="returns.demo.example/label?order=154")).to_be_visible()

    staff = page.context.new_page()
    staff.set_viewport_size(page.viewport_size)
    log_in(staff, sites.desk, sites.server.password)
    ticket = sites.backstage("Ticket.objects.get(order__number='154').pk")
    staff.goto(f"{sites.desk}/admin/tickets/ticket/{ticket}/change/")
    stage = staff.locator("[aria-current=step]")
    expect(stage).to_contain_text("Approved")
    expect(staff.get_by_role("heading", name="Return of order 154", exact=True)).to_be_visible()
    assert staff.evaluate("document.documentElement.scrollWidth") == 390
    staff.get_by_role("button", name="I have refunded it").click()
    expect(stage).to_contain_text("Refunded")
    staff.close()
    expect(log).to_contain_text("Your refund for order 154 was issued")
