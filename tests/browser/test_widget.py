"""Journeys with shop and widget on different sites, and third-party cookies blocked."""

import re
import threading

from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import log_in, say, serious_violations
from tests.support.servers import eventually
from tests.support.shop import ALEX, BLAKE, FINLEY
from tests.support.storefront import login_token


def test_a_guest_looks_up_an_order_and_the_chat_follows_them_through_the_shop(sites, page):
    chat = sites.open_chat(page)
    chat.get_by_role("button", name="Where is my order?").click()
    expect(chat.get_by_role("log")).to_contain_text("Please tell me your order number")
    say(chat, f"Order 124, {ALEX}")
    expect(chat.locator(".card").first).to_contain_text("Wool blanket")
    expect(chat.locator(".card li").first).to_contain_text("Louisville")

    page.goto(f"{sites.shop}/another-page")
    expect(chat.locator(".card").first).to_be_visible()
    denied = "() => { try { localStorage.length } catch (error) { return error.name } }"
    assert page.frames[1].evaluate(denied) == "SecurityError"
    assert not page.context.cookies()

    chat.get_by_role("button", name="It helped").click()
    chat.get_by_label("Anything to add?").fill("Quick!")
    chat.get_by_role("button", name="Add comment").click()
    expect(chat.get_by_text("Thank you for your feedback.")).to_be_visible()
    assert sites.backstage("chat.rating, chat.rating_comment") == "('good', 'Quick!')"

    chat.get_by_role("button", name="New chat").click()
    expect(chat.get_by_role("button", name="Where is my order?")).to_be_visible()
    expect(chat.get_by_role("log")).to_be_empty()


def test_a_signed_in_customer_cancels_an_order_and_the_next_visitor_sees_none_of_it(sites, page):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    chat = sites.open_chat(page, ALEX)
    chat.get_by_role("button", name="Cancel my order").click()
    chat.get_by_role("button", name="125 · Ceramic mug").click()
    chat.get_by_role("button", name="Yes, confirm").click()
    expect(chat.get_by_role("log")).to_contain_text("Order 125 is now cancelled.")
    assert sites.backstage("chat.customer.orders.get(number='125').status") == "cancelled"
    assert not [address for address in addresses if "eyJ" in address]  # how a JWT begins

    page.reload()
    expect(chat.get_by_role("log")).to_contain_text("Order 125 is now cancelled.")
    page.evaluate("token => Deskhand.login(token)", login_token(BLAKE))
    expect(chat.locator("header").first).to_contain_text("Blake Demo")
    say(chat, "Where is order 125?")
    expect(chat.get_by_role("log")).to_contain_text("I can't find order 125")
    expect(chat.locator("#log .message")).to_have_count(2)

    page.goto(sites.shop)
    say(chat, "Where is order 129?")
    expect(chat.get_by_role("log")).to_contain_text("I need the email, phone or postcode")
    expect(chat.locator("#log .message")).to_have_count(2)

    page.evaluate("Deskhand.reset()")
    expect(chat.get_by_role("log")).to_be_empty()
    assert page.evaluate("localStorage.length") == 0


def test_a_guest_proves_who_they_are_with_an_emailed_code(sites, page):
    chat = sites.open_chat(page)
    say(chat, "Cancel order 152")
    entry = chat.get_by_label("The 6-digit code")
    expect(entry).to_be_focused()
    expect(entry).to_have_attribute("autocomplete", "one-time-code")
    assert not serious_violations(page)
    mail = rf"To: {FINLEY}\n.*\n\nYour code is (\d{{6}})"
    entry.fill(eventually(lambda: re.search(mail, sites.server.printed))[1])
    entry.press("Enter")
    expect(chat.get_by_role("button", name="Yes, confirm")).to_be_visible()
    expect(entry).to_have_count(0)


def test_the_address_form_and_the_items_form_are_filled_in(sites, page):
    chat = sites.open_chat(page, ALEX)
    say(chat, "Change the address of order 128")
    expect(chat.get_by_label("Country")).to_have_value("United States")
    for label, value in {
        "Street and number": "9 Oak Road",
        "City": "Eugene",
        "Postcode": "974",
    }.items():
        chat.get_by_role("textbox", name=label).fill(value)
    assert not serious_violations(page)
    chat.get_by_role("button", name="Continue").click()
    expect(chat.get_by_role("log")).to_contain_text("Please check: Postcode.")
    postcode = chat.get_by_role("textbox", name="Postcode")  # the earlier form has gone
    postcode.fill("97401")
    postcode.press("Enter")
    expect(chat.get_by_role("log")).to_contain_text("9 Oak Road, Eugene, OR, 97401")

    sites.backstage("chat.customer.orders.get(number='126').items.update(quantity=3)")
    say(chat, "I want to return an item from order 126")
    chat.get_by_text("Choose several").click()
    chat.get_by_role("spinbutton", name="Wall clock").fill("2")
    assert not serious_violations(page)
    chat.get_by_role("button", name="Continue").click()
    chat.get_by_role("button", name="I changed my mind").click()
    expect(chat.get_by_role("log")).to_contain_text("return of 2 × Wall clock from order 126")


def test_a_person_takes_over_and_hands_back(sites, page, tmp_path):
    chat = sites.open_chat(page, BLAKE)
    chat.get_by_role("button", name="Talk to a person").click()
    expect(chat.get_by_text("Waiting for a person")).to_be_visible()
    staff = page.context.new_page()
    log_in(staff, sites.desk, sites.server.password)
    staff.get_by_role("link", name="Blake Demo").first.click()
    staff.get_by_role("button", name="Take over").click()
    expect(chat.locator("#presence")).to_have_text("A person from our team has joined")

    Image.new("RGB", (300, 200), "teal").save(tmp_path / "dent.png")
    chat.locator("#photo").set_input_files(tmp_path / "dent.png")
    expect(chat.get_by_alt_text("Your photo")).to_have_js_property("naturalWidth", 300)

    chat.get_by_role("button", name="Close the chat").click()
    expect(staff.get_by_alt_text("Photo from the customer")).to_have_js_property(
        "naturalWidth", 300
    )
    staff.get_by_label("Your reply or note").fill("I see the **dent**.")
    staff.get_by_role("button", name="Send reply").click()
    expect(page.get_by_role("button", name="Unread messages: 1")).to_have_text("1")
    page.reload()
    page.get_by_role("button", name="Unread messages: 1").click()
    expect(chat.locator(".staff .bubble")).to_have_text("I see the **dent**.")
    expect(page.locator("#deskhand button")).to_have_text("")

    staff.get_by_role("button", name="Hand back").click()
    expect(chat.locator("#presence")).to_have_text("Automated assistant")
    say(chat, "Where is order 129?")
    expect(chat.get_by_role("log")).to_contain_text("is out for delivery")


def test_a_reload_in_mid_run_loses_and_doubles_nothing(sites, page):
    reloaded = threading.Event()
    sites.model.script(lambda _: reloaded.wait(60) and "Not shipped yet.")
    chat = sites.open_chat(page, ALEX)
    say(chat, "Would the chair in order 128 suit a tall man who likes poetry?")
    eventually(lambda: not sites.model.lines)  # code has fetched all that it will
    expect(chat.locator(".progress")).to_have_text(["Looked up the order"])
    page.reload()
    expect(chat.locator(".working")).to_be_visible()
    reloaded.set()
    expect(chat.locator("#log .bubble")).to_contain_text(["tall man", "Not shipped yet."])
    expect(chat.locator("#log > *")).to_have_count(3)


def test_the_page_follows_the_language_of_the_browser_and_then_of_the_conversation(sites, page):
    page.set_extra_http_headers({"Accept-Language": "pt-BR"})
    chat = sites.open_chat(page, ALEX)
    expect(chat.locator("html")).to_have_attribute("lang", "pt")
    say(chat, "Pesanan 124 saya di mana?")
    expect(chat.locator("html")).to_have_attribute("lang", "id")
    page.reload()
    expect(chat.locator("html")).to_have_attribute("lang", "id")


def test_the_switch_hands_everything_to_the_model_and_steps_show_as_they_happen(sites, page):
    seen = threading.Event()
    sites.model.script(lambda _: seen.wait(60) and "You can collect it.")
    page.goto(f"{sites.desk}/chat/?as=casey@demo.example")  # who has no earlier chat
    page.get_by_role("switch").check()
    say(page, "Where is order 133?")
    expect(page.locator(".progress")).to_have_text(["Looked up the order", "Tracked the parcel"])
    expect(page.locator(".working")).to_be_visible()
    seen.set()
    expect(page.locator("#log .agent .bubble")).to_have_text("You can collect it.")
    expect(page.locator(".decider")).to_contain_text(["Code: fetched in advance", "Model: "])


def test_a_return_is_made_and_moved_to_refunded_on_a_phone(sites, page):
    page.set_viewport_size({"width": 390, "height": 844})
    chat = sites.open_chat(page, BLAKE)
    log = chat.get_by_role("log")
    say(chat, "I want to return order 154")
    chat.get_by_role("button", name="Cotton bathrobe - White / M").click()
    chat.get_by_role("button", name="It doesn't fit").click()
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
