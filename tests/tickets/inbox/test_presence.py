import json

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from tests.support.staff import hire, inbox_url, logged_in
from tickets.inbox import presence
from tickets.models import Conversation, Presence, Ticket

pytestmark = [pytest.mark.both_databases, pytest.mark.django_db]


def poll(desk, url):
    """The colleagues who are named, and the statements that wrote."""
    with CaptureQueriesContext(connection) as captured:
        names = json.loads(desk.get(url, {"seen": 0})["HX-Trigger"])["present"]["names"]
    return names, [each["sql"] for each in captured if not each["sql"].startswith("SELECT")]


def age(by):
    Presence.objects.update(seen_at=F("seen_at") - by)


def test_colleagues_see_each_other_until_one_leaves_and_most_polls_write_nothing(desk):
    kim = logged_in(hire("kim"))
    here, there = (inbox_url("updates", Conversation.objects.create().pk) for _ in range(2))
    ticket = f"/admin/tickets/ticket/{Ticket.objects.create().pk}/presence/"
    for url in (here, ticket):
        assert (poll(desk, url)[0], poll(kim, url)[0]) == ([], ["support"])
        assert poll(desk, url) == (["kim"], [])
    assert poll(kim, there)[0] == []
    age(presence.RENEWED_AFTER)
    names, [write] = poll(desk, here)
    assert (names, "tickets_presence" in write) == (["kim"], True)
    age(presence.SHOWN_FOR - presence.RENEWED_AFTER)
    assert poll(desk, here) == ([], [])
    poll(desk, there)
    assert Presence.objects.count() == 2
    assert logged_in(hire("new", role=None)).get(ticket).status_code == 403
