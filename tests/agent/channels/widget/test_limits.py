"""One address cannot stall or bankrupt the desk, and whoever meets a limit is told."""

from io import BytesIO

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from agent.channels.widget import limits
from agent.models import Run
from agent.runtime import runner, runs
from tests.agent.channels.widget.test_photos import image, upload
from tests.agent.channels.widget.visiting import Visit
from tests.support.automation import work_off
from tests.support.shop import ALEX
from tickets.conversations import photos, services
from tickets.limits import Limit
from tickets.models import Conversation, Message, Photo, Ticket

PERSON = "I want to talk to a person"
ELSEWHERE = {"REMOTE_ADDR": "192.0.2.7"}


def test_an_address_opens_only_so_many_tickets_in_a_day(settings, clock):
    settings.DESKHAND_ADDRESS_TICKETS = 2
    first, second, early = Visit(), Visit(), Visit()
    for visit, text in [(early, "Hello"), (first, PERSON), (second, PERSON)]:
        visit.say(text)
    for visit in (Visit(), early):
        refusal = visit.send(PERSON)
        assert (refusal.status_code, "try again tomorrow" in refusal.text) == (429, True)
    assert (Ticket.objects.count(), Conversation.objects.count()) == (2, 3)
    others = [first, Visit(ALEX), Visit(**ELSEWHERE)]
    assert [visit.send("Hello").status_code for visit in others] == [204] * 3
    work_off()
    clock(hours=25)
    assert Visit().send(PERSON).status_code == 204


def test_a_burst_cannot_pass_the_ticket_limit_before_the_workers_catch_up(settings):
    settings.DESKHAND_ADDRESS_TICKETS = 2
    sent = [Visit().send(PERSON) for _ in range(3)]
    assert [each.status_code for each in sent] == [204, 204, 429]
    assert "wait a few minutes" in sent[-1].text


def test_an_address_sends_only_so_many_messages_in_a_day(monkeypatch, clock):
    monkeypatch.setattr(limits, "DAILY_MESSAGES", Limit("once", 1, limits.DAY))
    assert Visit().send("Hello").status_code == 204
    clock(hours=5)
    assert Visit().send("Hello").status_code == 429


def test_an_address_past_its_tokens_is_answered_without_the_model(model, settings):
    settings.DESKHAND_ADDRESS_TOKENS, settings.DESKHAND_CLAIM_CHECK = 1, False
    model.script("Gladly.", "Of course.")
    assert "Gladly." in Visit().say("Tell me a joke")
    assert 'class="card' in Visit(ALEX).say("Where is order 125?")
    Visit().say(PERSON)
    work_off()  # its ticket's triage
    assert (len(model.requests), Run.objects.exclude(ticket=None).exists()) == (1, True)
    assert "Of course." in Visit(**ELSEWHERE).say("Tell me a joke")


def test_tokens_count_although_a_newer_message_ends_their_run(model, settings, monkeypatch):
    settings.DESKHAND_ADDRESS_TOKENS, settings.DESKHAND_CLAIM_CHECK = 1, False
    model.script("Gladly.")
    visit = Visit()
    visit.send("Tell me a joke")

    def check_while_they_write(*_, **__):
        visit.send("Another")
        return []

    monkeypatch.setattr("agent.deciders.chain.check_reply", check_while_they_write)
    for _run in range(2):
        runner.work(runs.unheld().get().pk)
    assert (len(model.requests), Run.objects.first().input_tokens) == (1, 0)
    assert Message.objects.filter(author="agent").count() == 1


def test_photos_count_by_the_bytes_that_are_stored(settings, monkeypatch):
    settings.DESKHAND_ADDRESS_MEGABYTES = 1
    monkeypatch.setattr(photos, "check_photo", lambda upload: bytes(400_000))
    sent = [upload(Visit(), image("WEBP")) for _ in range(3)]
    assert ([each.status_code for each in sent], Photo.objects.count()) == ([204, 204, 429], 2)
    assert "more photos" in sent[-1].text
    assert Visit().send("It is dented").status_code == 204


def test_ratings_are_limited():
    visit = Visit()
    visit.send("Hello")
    tries = limits.RATINGS_PER_VISITOR.times + 1
    sent = [visit.post("/chat/rate", {"rating": "good"}).status_code for _ in range(tries)]
    assert sent[-2:] == [204, 429]


def post_large(client, path):
    """The status, and how much of the body was read."""
    body = BytesIO(b"--x\r\n" * 1000)
    client.cookies["csrftoken"] = "a" * 32  # with which the CSRF check would read the form
    large = {"wsgi.input": body, "CONTENT_LENGTH": str(150 * 2**20)}
    large["CONTENT_TYPE"] = "multipart/form-data; boundary=x"
    return client.generic("POST", path, **large).status_code, body.tell()


def test_a_large_body_is_refused_unread_on_every_public_route():
    paths = (
        "/ /healthz /widget.js /chat/ /chat/session /chat/send /chat/rate /chat/poll /admin/ "
        "/admin/login/ /api/v1/docs /api/v1/orders /email/confirm/x/ /webhooks/easypost "
        "/chat/upload /email/postmark/inbound/ /email/nothing /nothing"
    )
    visit = Visit()
    refusals = {path: post_large(visit, path) for path in paths.split()}
    assert refusals == dict.fromkeys(refusals, (413, 0))
    assert post_large(Client(HTTP_HOST="elsewhere.example"), "/chat/") == (413, 0)


def test_a_mail_providers_route_reads_nothing_from_a_stranger(settings):
    settings.ANYMAIL = {"WEBHOOK_SECRET": "user:secret"}
    assert post_large(Client(), "/email/postmark/inbound/") == (401, 0)


def test_staff_may_send_a_large_file(admin_user):
    staff = Client()
    staff.force_login(admin_user)
    assert post_large(staff, "/admin/login/")[0] != 413


@pytest.mark.parametrize("reader", ["widget", "api"])
def test_a_long_conversation_takes_no_more_queries_to_read(reader, settings):
    settings.DESKHAND_API_KEY = "key"
    visit, counts = Visit(ALEX, HTTP_AUTHORIZATION="Bearer key"), []
    for _round in range(3):
        visit.say("Where is order 125?")
        conversation = Conversation.objects.get()
        services.add_message(conversation, Message.Author.AGENT, "A notice", is_aside=True)
        path = f"/api/v1/conversations/{conversation.pk}" if reader == "api" else "/chat/poll"
        with CaptureQueriesContext(connection) as queries:
            assert "A notice" in visit.get(path).text
        counts.append(len(queries))
    assert counts[1] == counts[2]
