import re

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission

from tests.support.shop import BLAKE, CASEY, Chat
from tests.support.staff import hire, inbox_url, logged_in
from tickets.models import Conversation, Ticket

pytestmark = pytest.mark.usefixtures("shop")
LIST = "/admin/tickets/ticket/"


@pytest.fixture
def chats():
    both = Chat(BLAKE), Chat(CASEY)
    for chat in both:
        chat.write("Hello")
    return both


def ticks(desk):
    page = desk.get(inbox_url("changelist"), {"view": "all"}).text
    return re.findall(r'type="checkbox" value="([^"]+)"', page)


def test_a_conversation_that_was_written_in_since_the_list_is_not_resolved(desk, chats):
    form = {"action": "resolve", "ticked": ticks(desk)}
    chats[1].write("And another thing")
    for _ in range(2):
        result = desk.post(inbox_url("bulk"), form).text
    assert "Resolved 1 conversation." in result
    assert re.search("Casey Demo.*Not resolved: the customer has just written", result)
    assert Conversation.objects.get(resolved_at=None).pk == chats[1].id
    assert LogEntry.objects.count() == 1


def test_conversations_go_only_to_a_colleague_who_can_answer_them(desk, chats):
    kim, reader = hire("kim"), hire("reader", role=None)
    reader.user_permissions.add(Permission.objects.get(codename="view_conversation"))
    url, form = inbox_url("bulk"), {"action": "assign", "ticked": ticks(desk), "to": kim.pk}
    for edit, status in [({"to": reader.pk}, 422), ({"ticked": []}, 422), ({"ticked": "x"}, 400)]:
        assert desk.post(url, form | edit).status_code == status
    assert (ticks(logged_in(reader)), logged_in(reader).post(url, form).status_code) == ([], 403)
    assert not Conversation.objects.exclude(owner=None).exists()
    assert "Assigned 2 conversations to kim." in desk.post(url, form).text
    assert Conversation.objects.filter(owner=kim).count() == 2


def test_tickets_are_assigned_and_resolved_unless_their_customer_wrote(desk, chats):
    kim = hire("kim")
    tickets = [chat.conversation.tickets.create(issue="Hello") for chat in chats]
    [seen] = re.findall(r'name="seen" value="(\d+)"', desk.get(LIST).text)
    form = {"_selected_action": [each.pk for each in tickets], "seen": seen}
    chats[1].write("And another thing")
    desk.post(LIST, form | {"action": f"assign_{kim.pk}"})
    page = desk.post(LIST, form | {"action": "resolve"}, follow=True).text
    assert f"{tickets[1]} was left as it is: the customer has written" in page
    after = Ticket.objects.order_by("pk").values_list("owner", "status")
    assert list(after) == [(kim.pk, "resolved"), (kim.pk, "open")]
