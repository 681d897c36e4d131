"""The mail reader and card masking, on generated and oversized input."""

import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.channels.email import mailbox
from agent.channels.email.intake import take_in_due
from agent.channels.terminal import ingest
from config.lib.card_numbers import mask, without_long_numbers
from tests.support.mail import compose
from tickets.mail import forms, incoming, masking, quotes
from tickets.mail.body_text import gist
from tickets.mail.parser import ParsedMail
from tickets.models import Conversation, IncomingMail, Ticket

HEAD = b"From: sam@example.com\nSubject: Lamp\n"
MIXED = b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n"


@pytest.mark.parametrize(
    ("rest", "limit"),
    [
        (b"".join(MIXED % (level, level) for level in range(400)), "more than 20 deep"),
        (b"Content-Type: message/rfc822\n\n" * 400, "more than 20 deep"),
        (MIXED % (0, 0) + b"\nx\n--0\n" * 10_000, "more than 200 parts"),
        (b"\n" + b"x\n" * 500_001, "more than 500,000 lines"),
    ],
    ids=["nested", "attached", "parts", "lines"],
)
def test_past_a_limit_a_persons_mail_is_not_read_but_gets_a_ticket(db, rest, limit, mailoutbox):
    result = ingest(HEAD + rest)
    assert limit in result.set_aside
    assert (result.ticket, mailoutbox) == (Ticket.objects.get(status="open").number, [])
    assert limit in Conversation.objects.get(contact_email="sam@example.com").handoff_summary


def test_a_mail_of_digits_is_masked_in_bounded_memory():
    raw = HEAD + b"\nHello\n" + b"4012 8888 8888 1881 0000 1111 2222 3333 4444 5555\n" * 10_000
    tracemalloc.start()
    stored = masking.without_cards(raw, None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * len(raw)
    assert ParsedMail(stored).whole_text.startswith("Hello\n****")
    assert "4012 8888 8888 1881" not in ParsedMail(stored).whole_text


def test_a_mail_that_cannot_be_stored_is_not_fetched_for_ever(db, monkeypatch):
    def fails_on_a_body(raw, customer_id):
        if b"Hello" in raw:
            raise MemoryError
        return raw

    monkeypatch.setattr(incoming, "without_cards", fails_on_a_body)
    assert [mailbox._store(HEAD + b"\nHello") for _ in range(4)] == [False, False, False, True]
    take_in_due()
    assert "Only its headers" in IncomingMail.objects.get().set_aside
    assert Ticket.objects.get().status == "open"


@st.composite
def cards(draw):
    digits = (
        draw(st.sampled_from(["41", "55", "22", "62"])) + f"{draw(st.integers(0, 10**13 - 1)):013}"
    )
    total = sum(sum(divmod(int(d) * (2 - place % 2), 10)) for place, d in enumerate(digits))
    number = digits + str(-total % 10)
    gap = draw(st.sampled_from(["", " ", "-", ".", "\xa0", " – "]))
    return number, gap.join(number[start : start + 4] for start in range(0, 16, 4))


prose = st.text("abé卡,!? \n", max_size=20)


@settings(max_examples=30)
@given(prose, cards(), prose, st.sampled_from(["8bit", "base64", "quoted-printable"]))
def test_any_card_is_masked_and_nothing_else_changes(before, card, after, encoding):
    number, written = card
    text, expected = (f"x{before} {each} {after}x" for each in (written, f"****{number[-4:]}"))
    assert mask(text) == expected
    assert without_long_numbers(text) == f"x{before} **** {after}x"
    mail = compose("")
    mail.set_content(text, cte=encoding)
    stored = ParsedMail(masking.without_cards(mail.as_bytes(), None))
    assert stored.text.split() == expected.split()


@settings(max_examples=100)
@given(st.text("0148 -\nx", max_size=60))
def test_masking_only_shortens_and_the_quick_way_leaves_no_card(text):
    assert len(mask(text)) <= len(text)
    assert mask(blanked := without_long_numbers(text)) == blanked


LINES = [
    *("", ">", "> Old", ">:", "From: a@b.example", "Sent: 20 May 2027 15:00", "Subject: x"),
    *("--- Forwarded message ---", "-----Original Message-----", "Shop wrote:", "Message:"),
    *("Email:", "<a@b.example", "----- End message -----", "Thanks,", "--", "Hi"),
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(LINES) | prose, max_size=12))
def test_whatever_follows_the_first_sentence_is_kept(lines):
    first = "The lamp is broken."
    text = ParsedMail(HEAD + "\n".join(["", first, *lines]).encode()).whole_text
    parts = quotes.split(text)
    assert parts.new.startswith(first)
    assert gist(parts.new, "Sam").startswith(first)
    pieces = [*quotes.headers_and_body(parts.earlier), forms.read(text).message, forms.framed(text)]
    assert all(len(piece) <= len(text) for piece in pieces)
