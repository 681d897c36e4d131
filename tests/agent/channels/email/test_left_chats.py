import pytest

from orders.models import Order
from tests.agent.channels.widget.visiting import Visit
from tests.support.mail import write
from tests.support.shop import ALEX, STALLED
from tests.support.staff import hire
from tests.support.storefront import SECRET
from tickets.conversations import services
from tickets.inbox import actions
from tickets.mail import outbox
from tickets.models import Conversation, Message

TYPED = "sam@elsewhere.example"


@pytest.fixture(autouse=True)
def worker(settings):
    """None: a `Visit` does its runs itself."""
    settings.DESKHAND_LOGIN_SECRET = SECRET


@pytest.fixture
def later(clock):
    def deliver():
        clock.shift(180)
        outbox.deliver_due()

    return deliver


def staff_reply(text="We found it."):
    conversation, staff = Conversation.objects.get(), hire("kim")
    actions.reply(conversation, staff, text)
    actions.hand_back(conversation, staff)


def test_what_the_chat_has_shown_is_not_mailed(later, mailoutbox, django_assert_num_queries):
    visit = Visit(ALEX)
    visit.say("I want a person")
    staff_reply()
    outbox.deliver_due()
    assert "We found it." in visit.read()
    later()
    assert not mailoutbox
    after = Conversation.objects.get().sequence
    with django_assert_num_queries(1):
        assert visit.get("/chat/poll", {"after": after}).status_code == 204


def test_an_unseen_reply_is_mailed_and_the_answer_returns_under_the_mail_rules(later, mailoutbox):
    visit = Visit(ALEX)
    visit.say("I want a person")
    staff_reply()
    later()
    assert [(mail.to, "We found it." in mail.body) for mail in mailoutbox] == [([ALEX], True)]
    assert write("Cancel order 125", answering=mailoutbox[0]).replied
    write("Yes", answering=mailoutbox[1])
    assert "/email/confirm/" in mailoutbox[2].body
    assert Order.objects.get(number="125").status == "processing"

    assert "Order 125 is now cancelled" in visit.say("Yes")
    later()
    assert (len(mailoutbox), Conversation.objects.count()) == (3, 1)


def test_an_unseen_notice_is_mailed(later, mailoutbox):
    Visit(ALEX).say("Where is order 123?")
    services.add_message(Conversation.objects.get(), Message.Author.AGENT, "It has moved.")
    later()
    assert ["It has moved." in mail.body for mail in mailoutbox] == [True]


def test_an_order_that_a_guest_looked_up_is_not_mailed_to_the_address_they_typed(later, mailoutbox):
    assert STALLED in Visit().say(f"Where is order 123? My email is {ALEX}")
    Conversation.objects.update(contact_email=TYPED)
    services.add_message(Conversation.objects.get(), Message.Author.AGENT, "Order 123 has moved.")
    staff_reply()
    later()
    write("Where is order 123?", sender=TYPED, answering=mailoutbox[0])
    assert ["123" in mail.body for mail in mailoutbox] == [False, False]


def test_a_guest_who_types_a_customers_address_sees_none_of_their_mail(later, mailoutbox):
    visit = Visit()
    visit.say("I want a person")
    visit.say(ALEX)
    staff_reply()
    later()
    write("Where is order 123? I live on Secret Lane.", answering=mailoutbox[0])
    assert Conversation.objects.get().customer is None
    assert STALLED not in visit.read()
    assert "Secret Lane" not in visit.read()
