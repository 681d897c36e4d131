import uuid

import pytest
from playwright.sync_api import expect

from tests.support.api import answered, api, send
from tests.support.browser import log_in, serious_violations
from tests.support.servers import deskhand


@pytest.fixture(scope="module")
def server(migrated_folder):
    with deskhand(migrated_folder(), DESKHAND_API_KEY="key") as running:
        yield running


@pytest.fixture
def staff(page, server):
    log_in(page, server.url, server.password)
    return page


def write(server, path, text):
    api(server, f"{path}/messages", text=text, client_id=str(uuid.uuid4()))


def visit(page, server, path):
    page.goto(f"{server.url}/admin/tickets/conversation{path}/")
    return page.get_by_role("log"), page.get_by_label("Your reply or note")


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_from_the_queue_to_a_takeover_and_back_to_the_agent(staff, server):
    mine = staff.get_by_role("link", name="Mine")
    mine.focus()
    path = send(server, "I want to talk to a person")
    row = staff.get_by_role("link", name="I want to talk to a person")
    expect(row).to_be_visible()
    expect(mine).to_be_focused()
    row.click()

    log, box = staff.get_by_role("log"), staff.get_by_label("Your reply or note")
    box.fill("Check the carrier first")
    press(staff, "Add private note")
    expect(log.locator(".note .bubble")).to_have_text("Check the carrier first")
    box.fill("<b>Hello</b>")
    box.press("Control+Enter")
    expect(log.locator(".staff .bubble")).to_have_text("<b>Hello</b>")
    expect(box).to_have_value("")
    expect(staff.get_by_text("With you")).to_be_visible()
    assert "carrier first" not in str(api(server, path))

    box.fill("Half a thought")
    write(server, path, "Where is order 124?")
    expect(log).to_contain_text("Where is order 124?")
    expect(box).to_be_focused()
    press(staff, "Hand back")
    expect(log.locator(".agent .bubble").last).to_contain_text("order 124")
    expect(log.locator(".agent .bubble").last).to_be_in_viewport()
    staff.reload()
    expect(box).to_have_value("Half a thought")


def test_a_reply_that_is_held_or_fails_keeps_its_text(staff, server):
    path = send(server, "Hello")
    answered(server, path)
    polls = []
    staff.route("**/updates/*", lambda route: polls.append(route))
    log, box = visit(staff, server, path)
    write(server, path, "One more thing")
    box.fill("Goodbye")
    press(staff, "Send reply")
    expect(staff.get_by_role("status")).to_contain_text("Not sent: the customer has just written")
    staff.unroute("**/updates/*")
    expect(log).to_contain_text("One more thing")
    expect(box).to_have_value("Goodbye")

    staff.route("**/act/", lambda route: (route.fetch(), route.abort()), times=1)
    press(staff, "Send reply")
    expect(staff.get_by_role("status")).to_contain_text("may not have gone through")
    press(staff, "Send reply")
    expect(box).to_have_value("")
    expect(log.locator(".staff .bubble")).to_have_text(["Goodbye"])


def test_a_saved_reply_an_approval_and_no_serious_violation(staff, server):
    staff.goto(f"{server.url}/admin/tickets/savedreply/add/")
    staff.get_by_label("Title").fill("Thanks")
    staff.get_by_label("Text").fill("Thank you for waiting.")
    staff.locator("[name=_save]").click()
    path = send(server, "I'd like to cancel order 128")
    answered(server, path)
    write(server, path, "Yes please")
    answered(server, path)

    for scheme, width in [("dark", 390), ("light", 1280)]:
        staff.emulate_media(color_scheme=scheme)
        staff.set_viewport_size({"width": width, "height": 800})
        pages = [f"tickets/conversation{url}" for url in ("/?view=all", "/search/?q=order")]
        pages += [f"orders/skill/1/{name}/" for name in ("change", "test") if scheme == "dark"]
        for url in (*pages, f"tickets/conversation{path}/"):
            staff.goto(f"{server.url}/admin/{url}")
            assert serious_violations(staff) == []
            assert staff.evaluate("document.documentElement.scrollWidth") <= width

    staff.get_by_label("Insert a saved reply").select_option(label="Thanks")
    expect(staff.get_by_label("Your reply or note")).to_have_value("Thank you for waiting.")
    staff.get_by_label("A note to the customer").fill("Sorry to see it go")
    write(server, path, "Where is order 124?")
    expect(staff.get_by_role("log")).to_contain_text("Where is order 124?")
    expect(staff.get_by_label("A note to the customer")).to_have_value("Sorry to see it go")
    press(staff, "Approve")
    expect(staff.get_by_role("status")).to_contain_text("Approved and made")
    expect(staff.get_by_role("log")).to_contain_text("Sorry to see it go")

    staff.goto(f"{server.url}/admin/tickets/ticket/add/")
    expect(staff.get_by_role("searchbox", name="Tags")).to_be_attached()
