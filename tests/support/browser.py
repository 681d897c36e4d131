"""What browser tests share."""

import sys
from pathlib import Path

from tests.support.servers import give_up

AXE = Path(sys.prefix, "axe/node_modules/axe-core/axe.min.js")
ONLY_VIOLATIONS = "{iframes: false, preload: false, resultTypes: ['violations']}"
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def say(chat, text):
    """`chat` is the chat page, or the widget's frame."""
    box = chat.locator("#composer textarea")
    box.fill(text)
    box.press("Enter")


def serious_violations(page):
    """What axe-core rates serious or critical, in each of the page's frames."""
    if not AXE.exists():
        give_up(f"axe-core is not installed: npm install --prefix {AXE.parents[2]} axe-core")
    found = []
    for frame in page.frames:
        frame.evaluate(AXE.read_text("utf-8"))  # a script tag would be stopped by the page's CSP
        report = frame.evaluate(f"axe.run({ONLY_VIOLATIONS})")
        found += [
            f"{violation['id']}: {node['html']} {node['failureSummary']}"
            for violation in report["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
    return found


def log_in(page, url, password):
    page.goto(f"{url}/admin/")
    page.get_by_label("Username").fill("demo")
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()
    page.get_by_role("navigation", name="Queues").wait_for()
