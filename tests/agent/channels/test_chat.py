import re

import pytest
from django.test import Client

from agent import runner, runs
from agent.models import Run
from tests.support.shop import ALEX, add_order
from tickets.models import Conversation

pytestmark = pytest.mark.usefixtures("shop")


def visit(query=""):
    token = re.search(r'data-token="(.*?)"', Client().get(f"/chat/{query}").text)[1]
    return Client(headers={"X-Deskhand-Token": token}, enforce_csrf_checks=True)


def say(visitor, text, **fields):
    assert visitor.post("/chat/send", {"text": text, **fields}).status_code == 204
    runner.work(runs.unheld().get().pk)
    return visitor.get("/chat/poll").text


def test_opening_the_page_stores_nothing(client):
    assert not client.get("/chat/").cookies
    assert not Conversation.objects.exists()


def test_outside_the_demo_nobody_can_pose_as_a_customer_or_see_the_trace():
    page = say(visit(f"?as={ALEX}"), "Where is order 124?", model_decides="on")
    assert "blanket" not in page
    assert "Reasoning" not in page
    assert Run.objects.get().playbooks


def test_the_demo_signs_in_only_demo_customers(settings):
    settings.DESKHAND_DEMO = True
    add_order("900", "real@example.com", items=[{"name": "Secret gift"}])
    assert "Secret gift" not in say(visit("?as=real@example.com"), "Where is order 900?")


def test_a_demo_token_is_worthless_once_the_demo_is_off(settings):
    settings.DESKHAND_DEMO = True
    visitor = visit(f"?as={ALEX}")
    settings.DESKHAND_DEMO = False
    assert visitor.get("/chat/poll").status_code == 403


def test_a_forged_token_is_refused(client):
    assert client.get("/chat/poll", headers={"X-Deskhand-Token": "a:b:c"}).status_code == 403
    assert client.post("/chat/send", {"text": "Hi"}).status_code == 403


def test_an_idle_poll_is_one_query_and_no_body(django_assert_num_queries):
    visitor = visit()
    cursor = re.search(r'name="after" value="(\d+)"', say(visitor, "Where is my order?"))[1]
    with django_assert_num_queries(1):
        assert visitor.get("/chat/poll", {"after": cursor}).status_code == 204


def test_a_bad_message_gets_its_cause_and_starts_no_conversation():
    refused = visit().post("/chat/send", {"text": ""})
    assert (refused.status_code, refused.text) == (
        422,
        "The message is empty. Please write something.",
    )
    assert not Conversation.objects.exists()


def test_markup_stays_text_for_customers_and_staff(settings, admin_client):
    settings.DESKHAND_DEMO = True
    markup = "<img src=x onerror=alert(1)>"
    add_order("900", items=[{"name": markup}])
    pages = [say(visit(f"?as={ALEX}"), f"Where is order 900? {markup}")]
    run = Run.objects.get()
    for path in (f"agent/run/{run.pk}", f"tickets/conversation/{run.conversation_id}"):
        pages.append(admin_client.get(f"/admin/{path}/change/").text)
    assert all("&lt;img src=x" in page and markup not in page for page in pages)
