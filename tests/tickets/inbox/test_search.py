import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orders.models import Order
from tests.support.shop import CASEY, DEVON, STALLED, Chat
from tests.support.staff import hire, inbox_url, logged_in
from tickets import ticketing
from tickets.conversations import services
from tickets.inbox import actions, search
from tickets.models import Ticket

pytestmark = [pytest.mark.both_databases, pytest.mark.usefixtures("shop")]


def wrote(text, email=DEVON):
    conversation = Chat(email).conversation
    services.add_message(conversation, "customer", text)
    return conversation


def found(staff, words):
    both = search.Search(words, staff)
    return [hit.row for hit in both.tickets() + both.conversations()]


def test_search_finds_by_number_name_address_and_text(staff):
    (casey := Chat(CASEY)).say("Where is order 131?")
    casey, devon, guest = casey.conversation, wrote("A wobbly leg for Émile"), wrote("Hi", "")
    guest.looked_up.add(Order.objects.get(number="123"))
    guest.store(contact_email="guest@mail.example")
    Order.objects.filter(number="137").update(ship_line1="9 Quince Row", ship_city="Bath")
    ticket = Ticket.objects.get()
    ticketing.note(ticket, staff, "commented", text="Rang the depot")
    actions.add_note(guest, staff, "Sounded hoarse")
    for rows, searches in [
        ([ticket, casey], ["casey demo", CASEY, ticket.number, ticket.number[2:]]),
        ([ticket], ["depot"]),
        ([devon], ["WOBBLY", "leg wobbly", "émile", "#137", "order 137", "quince row bath"]),
        ([guest], ["123", STALLED, "guest@mail", "hoarse"]),
        ([], ["%", "_", "wobbly depot", "9" * 200]),
    ]:
        for words in searches:
            assert found(staff, words) == rows, words


def test_each_role_finds_only_what_it_may_read(desk, staff):
    wrote("<b>The</b> llama bit me")
    ticketing.create(Ticket(issue="A llama saddle"), staff)
    url, reader = inbox_url("search") + "?q=llama", hire("reader", role=None)
    assert "&lt;b&gt;The&lt;/b&gt; <mark>llama</mark> bit me" in desk.get(url).text
    assert logged_in(reader).get(url).status_code == 403
    for model, expected in [("ticket", (True, False)), ("conversation", (False, True))]:
        reader.user_permissions.set(Permission.objects.filter(codename=f"view_{model}"))
        page = logged_in(reader).get(url).text
        assert ("saddle" in page, "bit me" in page) == expected
    for words in ("", "x\0y"):
        assert desk.get(inbox_url("search"), {"q": words}).status_code == 200


def test_many_matches_are_cut_short_and_take_no_more_queries(desk, staff, monkeypatch):
    def page_and_queries():
        wrote("llama").tickets.create(issue="llama", owner=staff)
        with CaptureQueriesContext(connection) as captured:
            page = desk.get(inbox_url("search"), {"q": "llama"}).text
        return page.count("<mark>"), "Only the newest" in page, len(captured)

    monkeypatch.setattr(search, "SHOWN", 2)
    page_and_queries()
    *shown, queries = page_and_queries()
    assert (shown, page_and_queries()) == ([4, False], (4, True, queries))
