"""The widget's size, its reach, and how it holds up in an unkind browser."""

from playwright.sync_api import expect

from tests.support.browser import say, serious_violations
from tests.support.shop import ALEX, BLAKE

NO_STORAGE = """for (const name of ["localStorage", "sessionStorage"])
  Object.defineProperty(window, name, {get() { throw new DOMException("", "SecurityError") }})"""
SET_HIDDEN = """hidden => {
  Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
  document.dispatchEvent(new Event("visibilitychange"));
}"""
LOSE_ONE_ANSWER = """() => {
  const real = fetch;
  window.fetch = async (...request) => {
    window.fetch = real;
    await real(...request);
    throw new TypeError("Failed to fetch");
  };
}"""
ROWS = "[model.objects.count() for model in (Conversation, Allowance)]"


def test_a_page_view_costs_one_small_script_and_the_open_chat_stays_light(sites, page):
    rows, requests = sites.backstage(ROWS), []
    page.on("request", lambda request: sites.desk in request.url and requests.append(request))
    page.goto(f"{sites.shop}/?as={ALEX}", wait_until="networkidle")
    assert [request.url for request in requests] == [f"{sites.desk}/widget.js"]
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0
    assert (page.context.cookies(), sites.backstage(ROWS)) == ([], rows)

    page.evaluate("Deskhand.open()")
    expect(page.frame_locator("iframe").get_by_text("Alex Demo")).to_be_visible()
    sizes = [request.sizes() for request in requests]
    loader = sizes[0]["responseBodySize"]
    total = sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes)
    print(f"Loader: {loader:,} bytes. Opened, with headers: {total:,} in {len(sizes)} requests.")
    assert 1000 < loader < 3000
    assert 20_000 < total < 40_000


def test_a_site_that_is_not_allowed_gets_neither_launcher_nor_frame(sites, page):
    page.goto(sites.shop.replace("shop.test", "other.test"))
    assert page.locator("#deskhand").count() == 0
    with page.expect_console_message(lambda line: "frame-ancestors" in line.text):
        add = "src => document.body.append(Object.assign(document.createElement('iframe'), {src}))"
        page.evaluate(add, f"{sites.desk}/chat/frame")


def test_the_chat_works_when_storage_throws_and_enter_in_an_ime_sends_nothing(sites, page):
    page.add_init_script(NO_STORAGE)
    chat = sites.open_chat(page, BLAKE)
    box = chat.get_by_label("Your message")
    expect(box).to_be_focused()
    box.fill("ni hao")
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    say(chat, "Where is order 129?")
    expect(chat.get_by_role("log")).to_contain_text("is out for delivery")
    expect(chat.locator(".customer .bubble")).to_have_text(["Where is order 129?"])


def test_a_send_whose_answer_is_lost_is_retried_and_never_doubled(sites, page):
    chat = sites.open_chat(page, BLAKE)
    expect(chat.get_by_text("Blake Demo")).to_be_visible()
    page.frames[1].evaluate(SET_HIDDEN, True)  # or a poll would show that it did arrive
    page.frames[1].evaluate(LOSE_ONE_ANSWER)
    say(chat, "Where is order 129?")
    expect(chat.get_by_role("alert")).to_contain_text("That was not sent")
    expect(chat.get_by_label("Your message")).to_have_value("Where is order 129?")
    assert sites.backstage("chat.messages.first().text") == "Where is order 129?"
    chat.get_by_role("button", name="Try again").click()
    expect(chat.get_by_label("Your message")).to_have_value("")
    page.frames[1].evaluate(SET_HIDDEN, False)
    expect(chat.get_by_role("log")).to_contain_text("is out for delivery")
    expect(chat.locator(".message.customer")).to_have_count(1)

    page.frames[1].evaluate(LOSE_ONE_ANSWER)
    say(chat, "Thanks")
    expect(chat.locator(".message.customer")).to_have_count(2)
    expect(chat.get_by_label("Your message")).to_have_value("")
    expect(chat.locator("#problem")).to_be_empty()

    held = []  # a slow line: the box is free for the next message before any answer comes
    page.route("**/chat/send", lambda route: held.append(route), times=1)
    for text in ("Hello", "Bye"):
        chat.get_by_label("Your message").press_sequentially(f"{text}\n")
    expect(chat.locator("#sending .bubble")).to_have_text(["Hello", "Bye"])
    held[0].continue_()
    expect(chat.locator("#log .customer .bubble").last).to_have_text("Bye")


def test_a_sleeping_tab_stops_polling_and_then_shows_each_reply_once(sites, page):
    chat = sites.open_chat(page, BLAKE)
    say(chat, "Hello")
    expect(chat.locator("#log .agent")).to_be_visible()
    page.frames[1].evaluate(SET_HIDDEN, True)
    sites.reply("First")
    sites.reply("Second")
    page.wait_for_timeout(2500)
    assert chat.locator(".staff").count() == 0
    page.frames[1].evaluate(SET_HIDDEN, False)
    expect(chat.locator(".staff .bubble")).to_have_text(["First", "Second"])


def test_the_demo_storefront_is_accessible_by_keyboard_in_the_dark_and_on_a_phone(sites, page):
    page.goto(sites.server.url)
    page.get_by_role("link", name="Alex Demo").click()
    launcher = page.get_by_role("button", name="Help with your order")
    launcher.press("Enter")
    chat = page.frame_locator("iframe")
    expect(chat.get_by_label("Your message")).to_be_focused()
    page.keyboard.type("Where is order 124?\n")
    expect(chat.get_by_role("button", name="It helped")).to_be_in_viewport()
    assert not serious_violations(page)

    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 375, "height": 667})
    assert page.locator("iframe").bounding_box() == {"x": 0, "y": 0, "width": 375, "height": 667}
    assert not serious_violations(page)
    page.keyboard.press("Escape")
    expect(launcher).to_be_focused()
    expect(page.locator("iframe")).to_be_hidden()
