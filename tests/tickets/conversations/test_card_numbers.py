import email
from email.message import EmailMessage

import pytest
from django.core.management import call_command

from agent.analyst import questions
from agent.channels.terminal import ingest
from config.roles import MANAGER
from tests.agent.channels.widget.visiting import Visit
from tests.support import mail
from tests.support.full_shop import everything_stored
from tests.support.shop import ALEX, BLAKE, Chat, add_order, ask, tools
from tests.support.staff import hire, logged_in
from tickets.automation import notices
from tickets.conversations.card_numbers import mask
from tickets.inbox import actions
from tickets.mail.masking import without_cards
from tickets.models import Conversation, Message, OriginalMail, Ticket

CARD, BARE = "4012 8888 8888 1881", "4012888888881881"


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        (f"My card is {CARD}.", "My card is ****1881."),
        ("5555-5555-5555-4444 12/29 123", "****4444 12/29 123"),
        ("order 1042 4012.8888.8888.1881 1229", "order 1042 ****1881 1229"),
        (f"{CARD} 2223 0031 2200 3222", "****1881 ****3222"),
        ("3782 822463 10005, 3056 930902 5904", "****0005, ****5904"),
        ("卡号６２００　００００　００００　０００５。", "卡号****0005。"),
        ("6205 5000 0000 0000 004", "****0004"),
        ("4012 – 8888\xa08888\n1881", "****1881"),
        (" ".join(BARE), "****1881"),
        (f"visa{BARE} for order 7", "visa****1881 for order 7"),
        (f"the card for my order: {BARE}", "the card for my order: ****1881"),
        (f"For my order: {CARD}, exp 12/29", "For my order: ****1881, exp 12/29"),
        (f"order 7001 {CARD} 12/29 CVV 123", "order 7001 ****1881 12/29 CVV 123"),
    ],
)
def test_a_card_keeps_only_its_last_four(written, stored):
    assert mask(written) == stored


@pytest.mark.parametrize(
    "text",
    [
        "4012 8888 8888 1882",  # fails Luhn
        "1012 8888 8888 1887",  # no issuer
        "4222222222222",  # as long as a Shopify id
        f"{BARE}00",
        f"YT{BARE}",
        f"9400 {CARD} 00",
        f"DE89 {CARD} 00",
        "+30 569 309 025 904 or +3056 930902 5904",
        f"Where is order #{BARE}?",
        f"My tracking number is {CARD}",
        f"Order {BARE}, expected today by express",
    ],
)
def test_other_numbers_stay(text):
    assert mask(text) == text


def test_only_ones_own_number_is_spared_so_a_stranger_learns_nothing(db):
    add_order("1", shipments=[{"tracking_number": BARE}])
    for sender, stored in ((ALEX, BARE), (BLAKE, "****1881"), ("", "****1881")):
        Chat(sender).write(BARE)
        assert Message.objects.latest("pk").text == stored


def test_the_last_four_are_not_taken_for_an_order(shop):
    run = ask(f"Where is order 124? I paid with {CARD}")
    assert tools(run).count("get_order") == 1
    assert "1881" not in run["reply"]


def test_no_channel_stores_one_or_sends_one_to_the_model(shop, model):
    model.script(*["Please keep that to yourself."] * 3)
    text, staff, visit = f"Charge {CARD} please", hire("manager", MANAGER), Visit()
    visit.say(text)
    visit.post("/chat/rate", {"rating": "bad", "comment": text})
    chat, client = Conversation.objects.get(), logged_in(staff)
    call_command("ask", text)
    mail.write(text, subject=text)
    actions.reply(chat, staff, text)
    actions.add_note(chat, staff, text)
    questions.ask(staff, text)
    form = {"issue": text, "comment": text, "status": "open", "priority": 2, "category": "other"}
    client.post("/admin/tickets/ticket/add/", form)
    ticket = Ticket.objects.get(issue__startswith="Charge", source="staff")
    ticket.conversations.add(chat)
    ticket.origin = chat
    ticket.save()
    reply = {"text": text, "send": "open", "client_id": "1", "seen": 10**6}
    reply["recipient"] = notices.recipient(ticket)
    page = {"status": "open", "priority": 2, "category": "other", "issue": ticket.issue}
    for fields in (reply, {"text": text}):  # the second is not sent, and is kept for the next page
        client.post(f"/admin/tickets/ticket/{ticket.pk}/change/", page | fields)
    assert ticket.history.filter(text="Charge ****1881 please").count() == 2
    assert Conversation.objects.get(pk=chat.pk).rating_comment == "Charge ****1881 please"
    assert "****1881" in str(model.requests)
    assert "4012 8888" not in str([everything_stored(), model.requests, dict(client.session)])


@pytest.mark.parametrize(
    ("encoding", "charset"),
    [("base64", "big5"), ("quoted-printable", "gb18030"), ("8bit", "utf-8")],
)
def test_a_mails_original_is_masked_in_every_text_part(db, encoding, charset):
    letter, how = mail.compose("", f"卡 {CARD}"), {"cte": encoding, "charset": charset}
    quoted = "> 4012 8888\n> 8888 1881"
    letter.set_content(f"{'好' * 20} {CARD}\n{quoted}\nThanks", **how)
    letter.add_alternative("<p>4012&nbsp;8888 <b>8888</b> 1881</p>", subtype="html", **how)
    letter.add_attachment(f"card,{BARE}", subtype="csv", filename="a.csv", **how)
    letter.add_attachment(mail.compose(CARD, CARD))
    letter.add_attachment(b"%PDF\0\xff", "application", "pdf", filename="a.pdf")
    ingest(letter.as_bytes())
    original = bytes(OriginalMail.objects.get().content)
    stored = email.message_from_bytes(original, EmailMessage, policy=email.policy.default)
    *texts, pdf = [part for part in stored.walk() if not part.is_multipart()]
    assert [part.get_content().count("****1881") for part in texts] == [2, 1, 1, 1]
    assert (stored["Subject"], texts[-1]["Subject"]) == ("卡 ****1881", "****1881")
    assert pdf.get_content() == b"%PDF\0\xff"
    assert Message.objects.first().text.startswith(f"{'好' * 20} ****1881")
    assert Conversation.objects.get().subject == "卡 ****1881"


def test_a_mail_with_no_card_is_untouched_and_a_broken_one_is_masked():
    raw = b"From: a@b.example\r\nSubject: caf\xe9\r\n\r\n4012 8888 8888 1882\r\n"
    assert without_cards(raw, None) is raw
    broken = f"Content-Type: multipart/mixed; boundary=x\n\nno parts {CARD}".encode()
    stored = email.message_from_bytes(without_cards(broken, None))
    assert stored.get_payload(decode=True).strip() == b"no parts ****1881"
