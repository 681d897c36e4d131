import re
import time

import jwt
import pytest
import time_machine

from agent.models import Run
from tests.agent.channels.widget.visiting import Visit
from tests.support.servers import ROOT
from tests.support.shop import ALEX, BLAKE, add_order
from tests.support.storefront import SECRET, login_token
from tickets.models import Conversation

LATER = int(time.time()) + 86_400
WORTHLESS = {
    "a typed email": ALEX,
    "a wrong signature": login_token(ALEX, secret="another secret of at least 32 bytes"),
    "expired": login_token(ALEX, seconds=-5),
    "no expiry": jwt.encode({"email": ALEX}, SECRET),
    "no email": jwt.encode({"exp": LATER}, SECRET),
    "an empty email": jwt.encode({"email": "", "exp": LATER}, SECRET),
    "a list of emails": jwt.encode({"email": [ALEX], "exp": LATER}, SECRET),
    "unsigned": jwt.encode({"email": ALEX, "exp": LATER}, None, "none"),
}


def demo_login(client, path, email):
    found = re.search(r'data-login(?:-token)?="(.*?)"', client.get(path, {"as": email}).text)
    return found[1] if found else ""


@pytest.mark.parametrize("fault", WORTHLESS)
def test_a_bad_login_reveals_and_merges_nothing(fault):
    alex = Visit(ALEX)
    assert "blanket" in alex.say("Where is order 124?")
    visit = Visit(login=WORTHLESS[fault], token=alex.token)
    assert "couldn't sign you in" in visit.opened["notice"]
    assert "blanket" not in visit.say("Where is order 124?")


def test_login_is_closed_without_a_secret(settings, caplog):
    settings.DESKHAND_LOGIN_SECRET = ""
    assert "blanket" not in Visit(ALEX).say("Where is order 124?")
    assert "DESKHAND_LOGIN_SECRET is not set" in caplog.text


@pytest.mark.parametrize(
    ("first", "then", "goes_on"),
    [
        (ALEX, ALEX.upper(), True),
        ("", "", True),
        (ALEX, BLAKE, False),
        (ALEX, "", False),
        ("", ALEX, False),
    ],
)
def test_a_conversation_goes_on_only_for_whoever_began_it(first, then, goes_on):
    before = Visit(first)
    before.send("My secret")
    assert ("My secret" in Visit(then, token=before.token).read()) is goes_on


def test_an_emailed_code_verifies_only_its_own_token(mailoutbox):
    visit = Visit()
    assert 'autocomplete="one-time-code"' in visit.say("Cancel order 125")
    assert "one-time-code" not in visit.say(re.search(r"\d{6}", mailoutbox[0].body)[0])
    assert "blanket" in Visit(token=visit.token).say("Where is order 124?")
    assert "blanket" not in Visit().say("Where is order 124?")
    assert not Visit(BLAKE, token=visit.token).read()


def test_outside_the_demo_nobody_can_pose_as_a_customer_or_see_the_trace(client, admin_user):
    assert client.get("/").url == "/chat/"
    assert not demo_login(client, "/chat/", ALEX)
    assert "Reasoning" not in Visit().say("Where is order 124?", model_decides="on")
    assert Run.objects.get().playbooks


@pytest.mark.parametrize("path", ["/", "/chat/"])
def test_the_demo_signs_in_only_demo_customers_and_only_while_it_is_on(client, settings, path):
    settings.DESKHAND_DEMO, settings.DESKHAND_LOGIN_SECRET = True, ""
    add_order("900", "real@example.com")
    assert not demo_login(client, path, "real@example.com")
    login = demo_login(client, path, ALEX)
    visit = Visit(login=login)
    assert visit.opened["name"] == "Alex Demo"
    settings.DESKHAND_DEMO = False
    assert visit.get("/chat/poll").status_code == 403
    assert Visit(login=login).opened["notice"]


def test_a_forged_or_old_token_is_refused(client):
    assert client.get("/chat/poll", headers={"X-Deskhand-Token": "a:b:c"}).status_code == 403
    for path in ("send", "upload", "rate"):
        assert client.post(f"/chat/{path}", {"text": "Hi"}).status_code == 403
    visit = Visit()
    with time_machine.travel(time.time() + 31 * 86_400):
        assert visit.send("Hi").status_code == 403
        assert not Visit(token=visit.token).opened["resumed"]
    assert not Conversation.objects.exists()


def test_the_manuals_python_example_signs_a_customer_in(monkeypatch):
    monkeypatch.setenv("DESKHAND_LOGIN_SECRET", SECRET)
    manual, names = (ROOT / "docs/widget.md").read_text("utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    assert Visit(login=names["login_token"](ALEX)).opened["name"] == "Alex Demo"
