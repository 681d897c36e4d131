import re

from playwright.sync_api import expect

from tests.support.browser import say, serious_violations
from tests.support.servers import deskhand
from tests.support.website import Site
from tests.support.website import page as web_page

ORDERS = b"""Order,Email,Status,Item,Quantity,Total,Currency
K-2041,robin@example.com,processing,Box kite,1,48.00,EUR
K-2042,sasha@example.com,cancelled,Kite line,2,12.00,EUR
"""
POLICY = "You can return any kite within 45 days of delivery, as long as it has not been flown."


def test_an_empty_install_answers_a_customer_with_no_terminal_after_serve(tmp_path, page):
    with (
        Site() as shop,
        deskhand(tmp_path, demo=False, DESKHAND_PRIVATE_HOSTS=shop.host) as server,
    ):
        shop.pages["/returns"] = web_page("Return policy", POLICY)
        make_the_first_login(page, server)
        upload_orders(page)
        page.get_by_role("link", name="Import from your website").click()
        page.get_by_label("Your website's address").fill(f"{shop.url}/returns")
        assert serious_violations(page) == []
        page.get_by_role("button", name="Read the website").click()
        page.get_by_role("link", name="Back to the checklist").click()
        expect(page.locator("#articles")).to_contain_text("answers from 1 article")
        expect(page.locator("#setup-count")).to_have_text("7")
        expect(page.get_by_text("No worker is running")).to_have_count(0)
        assert serious_violations(page) == []
        try_a_cancellation(page)

        storefront = shop.url.replace("127.0.0.1", "shop.test")
        shop.pages["/"] = web_page("Kites", footer=copy_the_tag(page, f"{storefront}/kites?a=1"))
        customer = page.context.new_page()
        customer.goto(storefront)
        expect(page.get_by_role("status")).to_contain_text(f"has been loaded on {storefront}")
        assert customer.evaluate("[document.cookie, localStorage.length]") == ["", 0]
        assert serious_violations(page) == []

        customer.locator("#deskhand").get_by_role("button").click()
        chat = customer.frame_locator("iframe")
        say(chat, "Where is order K-2041? My email is robin@example.com")
        expect(chat.locator(".agent .bubble").last).to_contain_text("being prepared")
        expect(chat.locator(".card")).to_contain_text("Box kite")
        say(chat, "What is your return policy?")
        expect(chat.get_by_role("log")).to_contain_text(POLICY)
        assert server.printed.count(server.first_login_link.partition("#")[2]) == 1

        for name in ("shopbasics", "modelsettings", "mailsettings", "topic"):
            assert page.goto(f"{server.url}/admin/agent/{name}/").ok
            assert serious_violations(page) == []


def make_the_first_login(page, server):
    addresses = []
    page.on("request", lambda sent: addresses.append(sent.url + sent.headers.get("referer", "")))
    page.goto(server.url)
    expect(page.get_by_text("in the terminal where you ran")).to_be_visible()
    expect(page.get_by_label("Username")).to_be_hidden()
    page.goto(server.first_login_link)
    page.get_by_label("Username").fill("owner")
    for box in page.get_by_label("Password").all():
        box.fill("a kite on a long line")
    assert serious_violations(page) == []
    page.get_by_role("button", name="Make my login").click()
    expect(page.get_by_role("heading", name="Set up your shop")).to_be_visible()
    assert server.first_login_link.partition("#")[2] not in str(addresses)


def upload_orders(page):
    page.get_by_role("link", name="Upload an order file").click()
    file = {"name": "orders.csv", "mimeType": "text/csv", "buffer": ORDERS}
    page.get_by_label("Choose a file").set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_label("Order", exact=True)).to_contain_text("Order number")
    assert serious_violations(page) == []
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("link", name="Back to the checklist").click()
    expect(page.locator("#orders")).to_contain_text("Deskhand has 2 orders.")


def try_a_cancellation(page):
    """The storefront's chat later finds this order still being prepared."""
    page.get_by_role("link", name="Chat as a customer").click()
    expect(page.get_by_role("heading", name="Newest customers")).to_be_visible()
    assert serious_violations(page) == []
    page.get_by_role("button", name="Chat as robin@example.com").click()
    say(page, "Cancel order K-2041")
    expect(page.get_by_role("log")).to_contain_text("Shall I cancel")
    say(page, "yes")
    expect(page.locator(".receipt")).to_contain_text("K-2041")
    assert serious_violations(page) == []
    page.get_by_role("link", name="Back to the staff area").click()
    page.get_by_role("link", name="Back to the checklist").click()
    expect(page.locator("#trial")).to_contain_text("has replied")


def copy_the_tag(page, storefront):
    page.get_by_role("link", name="Get the tag").click()
    page.get_by_label("Your storefront's address").fill(storefront)
    page.get_by_role("button", name="Allow this site").click()
    expect(page.get_by_role("status")).to_contain_text("has not been loaded")
    expect(page.get_by_text("Customers cannot reach")).to_be_visible()
    return page.locator("#snippet").inner_text()


def test_the_demo_on_postgresql_and_redis(database_url, redis_url, tmp_path, page):
    with deskhand(tmp_path, DATABASE_URL=database_url, REDIS_URL=redis_url) as server:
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
