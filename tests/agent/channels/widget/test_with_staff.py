"""The chat while staff are involved."""

from io import BytesIO

from django.test import Client
from PIL import Image

from orders.models import Order
from tests.agent.channels.widget.test_photos import image, upload
from tests.agent.channels.widget.visiting import Visit
from tests.support.shop import ALEX, BLAKE
from tests.support.storefront import login_token
from tickets.inbox import actions
from tickets.models import Conversation, Photo


def test_staffs_reply_is_shown_as_typed_and_can_be_rated(admin_user):
    visit = Visit()
    assert "Did this help?" not in visit.say("I want a person")
    actions.reply(Conversation.objects.get(), admin_user, "80*30*20 cm\n# 1 <b> a\\_b")
    assert "80*30*20 cm\n# 1 &lt;b&gt; a\\_b" in visit.read()
    assert "Did this help?" in visit.read()
    visit.send("And the weight?")
    assert "Did this help?" not in visit.read()


def test_a_guest_who_sends_only_a_photo_is_asked_for_an_email():
    upload(visit := Visit(), image())
    assert "type your email address" in visit.read()
    visit.say("ada@example.com")
    assert Conversation.objects.get().contact_email == "ada@example.com"


def test_a_48_megapixel_photo_is_scaled():
    assert upload(Visit(), image(size=(8000, 6000), mode="L")).status_code == 204
    with Photo.objects.get().file.open() as stored:
        assert Image.open(BytesIO(stored.read())).size == (2000, 1500)


def test_a_proposals_button_outlasts_a_photo():
    (visit := Visit(ALEX)).say("Cancel order 125")
    proposal = visit.last_message
    upload(visit, image())
    visit.say("yes", answers=proposal)
    assert Order.objects.get(number="125").status == "cancelled"


def test_a_guests_chat_with_a_ticket_is_marked_so_that_new_chat_asks_first(clock):
    assert "data-awaits-reply" in Visit().say("Where is order 123? zip 97201")


def test_a_new_tab_resumes_only_the_customers_own_recent_chat(clock):
    def new_tab(email):
        form = {"login": email and login_token(email), "resume": "true"}
        return Client().post("/chat/session", form).json()

    Visit(ALEX).say("Where is order 124?")
    assert "order 124?" in Visit(ALEX, token=new_tab(ALEX)["token"]).read()
    assert not new_tab(BLAKE)["resumed"]
    assert not new_tab("")["resumed"]
    clock(days=2)
    assert not new_tab(ALEX)["resumed"]
