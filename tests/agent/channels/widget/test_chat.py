import re
from datetime import timedelta

import pytest
import time_machine
from django.db import transaction
from django.utils import timezone

from agent.channels.widget.limits import MESSAGES_PER_VISITOR
from agent.models import Run
from agent.runtime import runs
from orders.models import Order, OrderChange
from tests.agent.channels.widget.visiting import Visit
from tests.support.shop import ALEX, add_order
from tickets.conversations import services
from tickets.inbox import actions
from tickets.limits import Limit
from tickets.models import Conversation, DeskSettings, Message

MARKUP = "<img src=x onerror=alert(1)>"


def test_opening_the_chat_stores_nothing(client):
    assert not any(client.get(path).cookies for path in ("/chat/", "/chat/frame", "/widget.js"))
    assert not Visit().cookies
    assert not Conversation.objects.exists()


def test_an_idle_poll_is_one_query_and_no_body(django_assert_num_queries):
    visit = Visit()
    cursor = re.search(r'name="after" value="(\d+)"', visit.say("Where is my order?"))[1]
    with django_assert_num_queries(1):
        assert visit.get("/chat/poll", {"after": cursor}).status_code == 204


def test_a_poll_reads_the_link_hosts_only_for_a_reply_with_a_link(model, django_assert_num_queries):
    visit = Visit(ALEX)
    model.script("Order 124 is on its way.")
    visit.say("my sister keeps asking about 124, what do I tell her")
    with django_assert_num_queries(5):
        assert "Order 124 is on its way." in visit.get("/chat/poll", {"after": 0}).text


def test_a_poll_between_two_commits_shows_the_steps_so_far_in_the_customers_language(
    model, interrupt, settings
):
    visit, polls = Visit(ALEX), []
    interrupt("after", 0, lambda: polls.append(visit.get("/chat/poll", {"after": 1})))
    model.script("Pesanan 124 sedang dalam perjalanan.")
    settings.DESKHAND_PLAYBOOKS = False
    visit.say("Pesanan saya 124 belum sampai.")
    [poll] = polls
    assert re.findall(r'class="(progress|working|message)', poll.text) == [
        "progress",
        "progress",
        "working",
    ]
    assert 'lang="id"' in poll.text
    assert "data-awaits-model" in poll.text
    assert (poll["Cache-Control"], poll["X-Content-Type-Options"]) == ("no-store", "nosniff")


def test_a_reply_is_shown_after_the_look_ups_that_were_stored_with_it():
    visit = Visit(ALEX)
    visit.say("Where is order 124?")
    shown = re.findall(
        r'class="(progress|working|message)', visit.get("/chat/poll", {"after": 1}).text
    )
    assert shown == ["progress", "progress", "message"]


@pytest.mark.parametrize("ending", ["resolved", "switched off"])
def test_the_page_hears_of_a_run_that_ends_with_no_reply(interrupt, admin_user, ending):
    visit, pages = Visit(ALEX), []

    def end_it():
        if ending == "resolved":
            actions.resolve(Conversation.objects.get(), admin_user)
        else:
            DeskSettings.objects.create(agent=DeskSettings.Mode.OFF)
        pages.append(visit.read())

    interrupt("after", 0, end_it)
    visit.say("I want to talk to a person")
    assert "Working on it" in pages[0]
    cursor = re.search(r'name="after" value="(\d+)"', pages[0])[1]
    for after in (cursor, 1):
        poll = visit.get("/chat/poll", {"after": after})
        assert (poll.status_code, "Working on it" in poll.text) == (200, False)


def test_a_bad_message_gets_its_cause_and_starts_no_conversation():
    refused = Visit().send("")
    assert refused.status_code == 422
    assert refused.text == "The message is empty. Please write something."
    assert not Conversation.objects.exists()


def test_markup_stays_text_for_customers_and_staff(settings, admin_client):
    settings.DESKHAND_DEMO = True
    add_order("900", items=[{"name": MARKUP}])
    pages = [Visit(ALEX).say(f"Where is order 900? {MARKUP}")]
    run = Run.objects.get()
    for path in (f"agent/run/{run.pk}/change", f"tickets/conversation/{run.conversation_id}"):
        pages.append(admin_client.get(f"/admin/{path}/").text)
    assert all("&lt;img src=x" in page and MARKUP not in page for page in pages)


def test_a_model_may_write_markdown_but_not_html_and_a_customer_neither(model):
    model.script("We are **happy** to help <script>alert()</script>")
    page = Visit(ALEX).say("Tell me a **story** about dragons")
    assert "<strong>happy</strong> to help &lt;script&gt;" in page
    assert "**story**" in page


def test_a_proposal_shows_exactly_what_will_be_confirmed():
    add_order("900", status="delivered", placed_at=timezone.now(), items=[{"name": "2*3*4 box"}])
    page = Visit(ALEX).say("I want to return order 900, it arrived damaged")
    assert "Shall I request a return of 1 × 2*3*4 box" in page


def test_a_stale_button_cannot_confirm_a_newer_proposal():
    visit = Visit(ALEX)
    visit.say("Cancel order 128")
    in_the_other_tab = visit.last_message
    visit.say("Cancel order 125")
    refused = visit.send("Yes, confirm", answers=in_the_other_tab)
    assert (refused.status_code, "out of date" in refused.text) == (409, True)
    assert not Run.objects.filter(outcome="running").exists()

    press = {"answers": visit.last_message, "client_id": "press"}
    visit.say("Yes, confirm", **press)
    assert Order.objects.get(number="125").status == "cancelled"
    assert visit.send("Yes, confirm", **press).status_code == 204  # a retry is not stale


def test_a_visitor_over_the_limit_is_told_and_a_retry_is_free():
    visit = Visit()
    for number in range(MESSAGES_PER_VISITOR.times):
        assert visit.send("Hello", client_id=number).status_code == 204
    refused = visit.send("Hello")
    assert (refused.status_code, "too many messages" in refused.text) == (429, True)
    assert visit.send("Hello", client_id=0).status_code == 204
    assert Message.objects.count() == MESSAGES_PER_VISITOR.times
    assert Visit().send("Hello").status_code == 204


@pytest.mark.parametrize(
    ("proxies", "first", "second", "is_one_address"),
    [
        (0, "192.0.2.1", "192.0.2.2", True),
        (1, "192.0.2.1", "192.0.2.2", False),
        (1, "192.0.2.1", "198.51.100.7, 192.0.2.1", True),
        (2, "192.0.2.1, 10.0.0.1", "192.0.2.2, 10.0.0.1", False),
        (1, "2001:db8::1", "2001:db8::2", True),
        (1, "nonsense", "", True),
    ],
)
def test_an_address_is_limited_as_our_own_proxies_report_it(
    settings, monkeypatch, proxies, first, second, is_one_address
):
    settings.DESKHAND_PROXIES = proxies
    once = Limit("once", 1, MESSAGES_PER_VISITOR.per)
    monkeypatch.setattr("agent.channels.widget.limits.MESSAGES_PER_ADDRESS", once)
    sent = [Visit(HTTP_X_FORWARDED_FOR=each).send("Hi").status_code for each in (first, second)]
    assert sent == [204, 429 if is_one_address else 204]
    hashes = Conversation.objects.values_list("visitor", flat=True)
    assert len(hashes) == len(set(hashes)) == sent.count(204)
    assert all(re.fullmatch("[0-9a-f]{64}", each) for each in hashes)


def test_a_rating_is_offered_only_at_the_end():
    visit = Visit(ALEX)
    assert visit.post("/chat/rate", {"rating": "good"}).status_code == 422
    assert "Did this help?" not in visit.say("Where is my order?")
    assert "Did this help?" in visit.say("#124")
    assert "Did this help?" not in visit.say("Talk to a person")
    services.lock(Conversation.objects.get().pk).advance(resolved_at=timezone.now())
    assert "Did this help?" in visit.read()
    for bad in ({"rating": "great"}, {"rating": "bad", "comment": "\0"}):
        assert visit.post("/chat/rate", bad).status_code == 422
    assert visit.post("/chat/rate", {"rating": "bad", "comment": "Slow"}).status_code == 204
    assert Conversation.objects.values_list("rating", "rating_comment").get() == ("bad", "Slow")
    assert Conversation.objects.get().runs.get(rating="bad").asked == "Talk to a person"


def test_staff_are_never_named_by_their_login(admin_user):
    visit = Visit()
    visit.send("Hello")
    locked = services.lock(Conversation.objects.get().pk)
    locked.advance(owner=admin_user)
    services.add_message(locked, "staff", "Hi", staff=admin_user)
    page = visit.read()
    assert "A person from our team has joined" in page
    assert admin_user.username not in page
    assert "Working on it" not in page


def test_with_every_worker_stopped_the_poll_itself_tells_the_customer():
    visit = Visit(ALEX)
    visit.send("Where is order 124?")
    assert "passed this to a person" not in visit.read()
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        assert visit.read().count("passed this to a person") == 1
    assert Conversation.objects.get().needs_person


def test_a_chat_that_a_code_opened_is_closed_to_the_next_person_at_the_browser(mailoutbox):
    visit = Visit()
    visit.say("Cancel order 125")
    assert "Shall I cancel" in visit.say(re.search(r"\d{6}", mailoutbox[0].body)[0])
    with time_machine.travel(timezone.now() + timedelta(minutes=61)):
        assert (visit.read(), visit.send("yes").status_code) == ("", 403)
        newcomer = Visit(token=visit.token)
        assert "125" not in newcomer.say("Hello")


def test_a_staff_decision_that_no_worker_reports_does_not_leave_the_page_working():
    visit = Visit(ALEX)
    visit.say("Cancel order 128")
    visit.say("yes")
    with transaction.atomic():
        locked = services.lock(Conversation.objects.get().pk)
        runs.start(locked, "approval", change=OrderChange.objects.get())
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        assert "passed this to a person" in visit.read()
