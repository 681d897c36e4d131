import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.mail import compose
from tickets.conversations.services import UNSTORABLE
from tickets.mail.authors import why_automatic
from tickets.mail.body_text import gist
from tickets.mail.parser import ParsedMail
from tickets.mail.quotes import without_quotes

US = "Shop <help@shop.example>"


@pytest.mark.parametrize(
    "quoted",
    [
        f"On Thu, May 20, 2027 at 3:00 PM {US} wrote:\n\n> Old",
        "On Thu, May 20, 2027 at 3:00 PM The Lamp Shop <\nhelp@shop.example> wrote:\n> Old",
        f"On Thursday, May 20, 2027 at 3:00 PM {US}\nwrote:\n> Old",
        f"> On 20 May 2027, at 15:00, {US} wrote:\n>\n> Old",
        f"Am 20.05.2027 um 15:00 schrieb {US}:\n> Old",
        f"Le jeu. 20 mai 2027 à 15:00, {US} a écrit :\n> Old",
        f"чт, 20 мая 2027 г. в 15:00, {US}:\n> Old",
        f"Pada tanggal Kam, 20 Mei 2027 pukul 15.00 {US} menulis:\n> Old",
        f"Vào Th 5, 20 thg 5, 2027 lúc 15:00 {US} đã viết:\n> Old",
        f"{US} 于2027年5月20日周四 15:00写道：\n> Old",
        f"2027/5/20 {US}\n\n> Old",
        "Shop wrote:\n> Old",
        f"--- On Thu, 5/20/27, {US} wrote:\nOld",
        f"---- On Thu, 20 May 2027 15:00:00 {US} wrote ----\nOld",
        "On Thursday, May 20, 2027, 3:00 PM, Shop wrote:\nOld",
        "-----Original Message-----\nOld",
        "----- Oprindelig meddelelse -----\nOld",
        "Date: Thu, 20 May 2027 15:00:00 +0000\nTo: alex@demo.example\n\nOld",
        "From: help@shop.example Date: Thu, 20 May 2027 15:00:00 +0000\nOld",
        "Shop wrote:\n> Track it (https://shop.example/track\n?parcel=1)\n> Old",
        "Shop wrote:\n> Track it\n (https://shop.example/track) >\n> Old",
        "> Older On Thu, May 20, 2027, Shop wrote:\n> Old",
        "------------------ 原始邮件 ------------------\nOld",
        f"________________________________\nFrom: {US}\nSent: Thursday\nTo: Alex\n\nOld",
        "*Von:* Shop\n*Gesendet:* Donnerstag\n*An:* Alex\n*Betreff:* Lampe\n\nOld",
        "From: Shop\nSent: 20 May 2027 15:00\nTo: Alex\n\nOld",
        "Subject: Lamp\nFrom: help@shop.example\nTo: alex@demo.example\n\nOld",
        f"发件人：{US}\n发送时间：2027年5月20日\n收件人：Alex\n\nOld",
    ],
)
def test_the_quoted_part_goes(quoted):
    assert without_quotes(f"New\n{quoted}") == without_quotes(f"New\n\n{quoted}") == "New"


@pytest.mark.parametrize(
    "rest",
    [
        f" On Thu, May 20, 2027 at 3:00 PM, {US} wrote:\n> Old",
        f"--- On 20 May 2027, {US} wrote:\nOld",
        "\nShop wrote:\n> Old",
        "\n\nSent from my iPhone\n\n> Old",
        "\nSent from my Samsung Galaxy smartphone.",
        "\n\nGet Outlook for Android<https://aka.ms/x>",
    ],
)
def test_new_text_that_touches_a_quotation_or_a_programs_footer(rest):
    new = "I ordered the lamp on 3 May 2027 and it is still not here."
    assert ParsedMail(raw(f"{new}{rest}".encode())).text == new


def test_answers_between_and_below_quotations_stay():
    text = f"On 20 May 2027 at 15:00, {US} wrote:\n> Which?\n124\n> Why?\nToo small"
    assert without_quotes(text) == "124\nToo small"


@pytest.mark.parametrize(
    "text",
    [
        "Change it\nFrom: 1 Old Road\nTo: 2 New Road\nDate: Friday",
        "On Monday the courier wrote:\nNobody home",
        "I ordered on 20 May 2027 at 15:00:\n- a lamp\n- a mug",
        "Order: 123\nEmail: alex@demo.example\nSubject: lamp",
    ],
)
def test_what_only_looks_like_a_quotation_stays(text):
    assert without_quotes(text) == text


def raw(content, kind="text/plain", subject=b"Hi"):
    return b"From: a@b.example\nSubject: %b\nContent-Type: %b\n\n%b" % (
        subject,
        kind.encode(),
        content,
    )


def test_a_mail_that_is_all_quotation_is_kept_whole():
    assert ParsedMail(raw(b"> Where is it?")).text == "> Where is it?"


@pytest.mark.parametrize(
    ("text", "used", "declared"),
    [
        ("It’s 5 €", "cp1252", "iso-8859-1"),
        ("朱镕基的订单", "gbk", "gb2312"),
        ("訂單在哪裡", "big5", "big5"),
        ("注文はどこ", "iso-2022-jp", "ISO-2022-JP"),
        ("Где заказ", "koi8-r", "koi8-r"),
        ("Where is it", "utf-16", "utf-16"),
        ("Đơn hàng", "utf-8", "us-ascii"),
        ("Café", "utf-8", "no-such-charset"),
    ],
)
def test_any_charset(text, used, declared):
    assert ParsedMail(raw(text.encode(used), f"text/plain; charset={declared}")).text == text


@pytest.mark.parametrize(
    "subject", [b"=?iso-8859-1?q?Caf=E9?=\n =?utf-8?b?IDE=?=", "Café 1".encode()]
)
def test_a_subject_encoded_or_not(subject):
    assert ParsedMail(raw(b"", subject=subject)).subject == "Café 1"


def test_html_alone():
    html = (
        b"<head><title>T</title><style>p {}</style></head><div>Is 1 < 2\n&amp; <b>so</b>&nbsp;on?"
        b"<br>Yes</div><script>x()</script><div>On 20 May 2027, 15:00, <a>Shop</a> wrote:</div>"
        b"<blockquote><p>Old</p><blockquote>Older</blockquote>Old</blockquote>Below"
    )
    assert ParsedMail(raw(html, "text/html")).text == "Is 1 < 2 & so on?\nYes\nBelow"


def test_flowed_lines_are_joined():
    flowed = raw(b"Where \r\nis it?\r\n-- \r\nAlex", "text/plain; format=flowed")
    assert ParsedMail(flowed).text == "Where is it?\n--\nAlex"


def test_parts_a_blank_alternative_a_logo_and_an_attached_mail():
    mail = compose("")
    mail.add_alternative("<p>Look</p>", subtype="html")
    mail.get_payload(1).add_related(b"GIF", "image", "gif", cid="<logo>")
    mail.add_attachment(compose("Inner"))
    parsed = ParsedMail(mail.as_bytes())
    assert parsed.text == "Look"
    files = [(each.name, each.is_decoration) for each in parsed.attachments]
    assert files == [("attachment.gif", True), ("attachment.eml", False)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dear Sir or Madam,\n\nWhere?\n\nBest regards\nA. Demo\nManager", "Where?"),
        ("Where?\n\nAlex Demo\n1 Return Road", "Where?"),
        ("Yes\n\nThanks, Alex", "Yes"),
        ("Yes\n-- \nAlex", "Yes"),
        ("Where?\nThanks,\nAlex\nOrder #123\nP.S. Hurry", "Where?\nOrder #123\nHurry"),
        ("Thanks!\nAlex", "Thanks!"),
        ("Hello\n\nSent from my iPhone", "Hello"),
        ("Hi cancel 125", None),
        ("Wrong parcel.\nSent from my old address by mistake", None),
        ("Hi cancel it", None),
        ("It came.\nThanks!\nCan I return it?", None),
        ("It came.\nThanks!\nPlease cancel the other", None),
        ("Send it to:\nAlex Demo\n2 New Road", None),
    ],
)
def test_the_gist(text, expected):
    assert gist(text, "Alex Demo") == (expected or text)


@pytest.mark.parametrize(
    "marks",
    [
        {"Auto_Submitted": "auto-generated"},
        {"Return_Path": "<>"},
        {"Precedence": "bulk"},
        {"List_Unsubscribe": "<mailto:x@y.example>"},
        {"X_Autoreply": "yes"},
        {"X_Spam_Flag": "YES"},
        {"sender": "orders-no_reply@y.example"},
        {"sender": "Postmaster <staff@y.example>"},
        {"sender": f"deskhand+{'a' * 32}@localhost"},
        {"subject": "自动回复：订单"},
        {"subject": "Out of Office: Order 123"},
        {"subject": "Undeliverable: Order 123"},
        {"subject": "Re: Order 123 (Automatic Response)"},
        {"X_Apple_Unsubscribe": "true"},
        {"text": "The server said:\n550 5.1.1 No such user"},
    ],
    ids=str,
)
def test_automatic_mail(db, marks):
    assert why_automatic(ParsedMail(compose(**{"text": "Hello", **marks}).as_bytes()))


@pytest.mark.parametrize(
    "marks",
    [
        {"Auto_Submitted": "no"},
        {"X_Spam_Status": "No, score=0"},
        {"sender": "bouncer@y.example"},
        {"subject": "Delivery failed for my undelivered order"},
        {"text": "I was out of office. Call 503 555 0129."},
    ],
    ids=str,
)
def test_a_person(db, marks):
    assert not why_automatic(ParsedMail(compose(**{"text": "Hello", **marks}).as_bytes()))


PIECES = [
    b"=?utf-8?b?",
    b"=?utf-7?q?+2AA-",
    b"?=",
    b"<",
    b">",
    b'"',
    b"\r",
    b"\0",
    b"&#0;",
    b"a@b.c",
]
noise = st.lists(st.sampled_from(PIECES) | st.binary(max_size=4), max_size=8).map(b"".join)


@settings(max_examples=100)
@given(noise, noise, st.sampled_from(["text/plain", "text/html; charset=utf-7"]))
def test_whatever_is_read_can_be_stored(head, body, kind):
    parsed = ParsedMail(b"From: %b\nMessage-ID: %b\n%b" % (head, head, raw(body, kind, head)))
    read = [parsed.sender, parsed.subject, parsed.header_id, gist(parsed.text, parsed.sender_name)]
    assert not UNSTORABLE.search("".join([*read, parsed.text]))
