"""Times a playbook's reply: until it is stored, and until Chromium shows it.

python -m benchmarks.reply_time [--messages 200] [--in-browser 50]

Exits with 1 if a target is missed.
"""

import argparse
import asyncio
import sys
from collections.abc import Iterator

from playwright.sync_api import sync_playwright

from benchmarks.stage.shop import (
    Customer,
    open_shop,
    percentile,
    rows,
    seconds_to_stored_reply,
    spread,
)
from benchmarks.stage.widget import FIRST_ADDRESS, Chat, Traffic
from tests.support.browser import OFFLINE, say
from tests.support.deployment import Deployment
from tests.support.servers import program

WARM_UP = 10  # messages that are not counted
NOT_BY_PLAYBOOK = """
    SELECT count(*) FROM agent_run
    WHERE outcome <> 'answered' OR route <> 'order_status' OR model <> '' OR order_key = ''"""
STOPWATCH = """() => {
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  window.shownAfter = new Promise((resolve) => {
    const afterPaint = () => setTimeout(() => resolve((performance.now() - pressed) / 1000));
    new MutationObserver(() => {
      if (document.querySelector(".message.customer ~ .message.agent")) {
        requestAnimationFrame(afterPaint);
      }
    }).observe(document.getElementById("log"), { childList: true });
    setTimeout(() => resolve(Infinity), 30_000);
  });
}"""


async def send_one_by_one(shop: Deployment, numbers: range) -> dict[str, float]:
    """As signed-in customers. Returns when each message was sent."""
    traffic = Traffic()
    for customer in map(Customer, numbers):
        with Chat(shop.port, customer.number, traffic) as chat:
            await chat.open(customer.login)
            await asyncio.wait_for(chat.ask(f"Where is order {customer.moving}?"), 30)
    assert not traffic.errors, traffic.errors
    return traffic.accepted


def seconds_until_shown(shop: Deployment, numbers: range) -> Iterator[float]:
    """As guests, each in a new browser profile: from the Enter key to the painted reply."""
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        for customer in map(Customer, numbers):
            address = str(FIRST_ADDRESS + customer.number)
            proxy = {"X-Forwarded-Proto": "https", "X-Forwarded-For": address}
            with browser.new_page(extra_http_headers=proxy) as page:
                page.goto(f"{shop.url}/chat/", wait_until="networkidle")
                page.evaluate(STOPWATCH)
                say(page, f"Where is order {customer.moving}? My email is {customer.email}")
                yield page.evaluate("shownAfter")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=200)
    parser.add_argument("--in-browser", type=int, default=50)
    options = parser.parse_args()
    if min(options.messages, options.in_browser) < 2:
        parser.error("a percentile takes 2 messages or more")
    numbers = range(WARM_UP + options.messages + options.in_browser)
    with open_shop(len(numbers), OPENAI_BASE_URL="") as shop:
        asyncio.run(send_one_by_one(shop, numbers[:WARM_UP]))
        sent_at = asyncio.run(send_one_by_one(shop, numbers[WARM_UP : -options.in_browser]))
        stored = seconds_to_stored_reply(shop, sent_at)
        shown = list(seconds_until_shown(shop, numbers[-options.in_browser :]))
        assert rows(shop, NOT_BY_PLAYBOOK) == [(0,)], "a reply was not the playbook's answer"
    print(f"Sent to stored: {spread(stored)}; the target is a p95 under 150 ms")
    print(f"Sent to shown: {spread(shown)}; the target is a p95 within 500 ms")
    sys.exit(not (percentile(stored, 95) < 0.15 and percentile(shown, 95) <= 0.5))


if __name__ == "__main__":
    main()
