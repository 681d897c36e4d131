import json
from dataclasses import replace

import pytest
from django.core.management import CommandError, call_command

from agent.channels.email.intake import take_in, take_in_due
from agent.channels.terminal import ingest
from agent.models import Run
from agent.runtime.runner import work
from orders.models import Customer, Order
from tests.support.mail import SHOP, compose, write
from tests.support.shop import ALEX, BLAKE, STALLED, Chat
from tests.support.staff import hire, inbox_url, logged_in
from tickets import from_conversations
from tickets.conversations import services
from tickets.inbox import actions
from tickets.mail import incoming, outbox, outgoing
from tickets.models import Conversation, DeskSettings, IncomingMail, Mail, Message, Ticket

STRANGER = "sam@elsewhere.example"
SIGNATURE = "\n\nKind regards,\nAlex Demo\nReturns Manager\n400 Market Street\nPhone 503 555 0129"


def test_the_command_reports_one_ticket_for_a_whole_thread(tmp_path, capsys, mailoutbox):
    def ingested(mail):
        (tmp_path / "mail.eml").write_bytes(mail.as_bytes())
        call_command("ingest_email", tmp_path / "mail.eml", "--json")
        result = json.loads(capsys.readouterr().out)
        return result["ticket"], result["text"], result["replied"]

    first = compose("where is it?", "Order 124")
    assert ingested(first) == (Ticket.objects.get().number, "where is it?", True)
    ticket = Ticket.objects.get()
    assert (ticket.status, ingested(first)) == ("resolved", (ticket.number, "where is it?", False))
    later = compose("And order 123?\n\n> On its way", answering=mailoutbox[0])
    assert ingested(later) == (ticket.number, "And order 123?", True)
    assert len(mailoutbox) == 2
    with pytest.raises(CommandError, match="No such file"):
        call_command("ingest_email", tmp_path / "missing.eml")


@pytest.mark.parametrize(
    ("subject", "text", "said", "status"),
    [
        ("Order 123", f"Hi there,\n\nwhere is it?{SIGNATURE}", STALLED, "open"),
        ("Where is order 124?", "Sent from my iPhone", "124 is on its way", "resolved"),
        ("Cancel order 125", "I ordered it by mistake.", "Shall I cancel order 125", "waiting"),
        ("Cancellation", "Where is order 124?", "124 is on its way", "resolved"),
        ("Order 124", "Where is it? " + "It is a gift. " * 900, "124 is on its way", "waiting"),
        ("A question", "Hello", "I can track", "resolved"),
        ("订单124", "您好：\n\n我的包裹到哪里了？\n\n谢谢！\nAlex", "运输途中", "resolved"),
        ("Order 124", "My lawyer will be in touch.", "a person on our team", "open"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mail_is_read_with_its_subject(subject, text, said, status, mailoutbox):
    write(text, subject)
    assert said in mailoutbox[0].body
    assert Ticket.objects.get().status == status


def test_the_answer_goes_to_the_stored_address_alone(mailoutbox):
    write("Where is order 124?", sender=f"A <{ALEX.upper()}>", Reply_To=STRANGER, Cc=STRANGER)
    assert [mail.recipients() for mail in mailoutbox] == [[ALEX]]


def test_a_stranger_learns_nothing_whatever_they_know(mailoutbox):
    postcode = Order.objects.get(number="123").ship_postal_code
    write(f"Where is order 123? My email is {ALEX}, postcode {postcode}", sender=STRANGER)
    write(f"Cancel order 125. My email is {ALEX}", sender=STRANGER)
    write("Where is order 999?", sender=STRANGER)
    outbox.deliver_due()
    assert [mail.to for mail in mailoutbox] == [[STRANGER]] * 3
    [same] = {mail.body for mail in mailoutbox}
    assert "the email address that it was placed with" in same
    assert not Customer.objects.filter(email=STRANGER).exists()


@pytest.mark.parametrize("sender", [STRANGER, BLAKE])
def test_another_sender_gets_nothing_of_a_thread(sender, mailoutbox):
    own = write("Where is order 123?")
    other = write("Where is it?", sender=sender, answering=mailoutbox[0])
    assert (other.ticket not in (own.ticket, None), other.replied) == (True, False)
    assert Conversation.objects.get(customer__email=ALEX).messages.count() == 2


@pytest.mark.both_databases
def test_any_one_mark_finds_the_thread_and_a_subject_does_not(settings, mailoutbox):
    first = compose("Where is order 124?")
    ticket = ingest(first.as_bytes()).ticket
    ours = mailoutbox[0].message()
    Mail.objects.update(provider_id="0100-abc")
    for mark in (
        {"To": ours["Reply-To"]},
        {"References": f"<lost@x> {ours['Message-ID']}"},
        {"In_Reply_To": "<0100-abc@email.amazonses.com>"},
        {"In_Reply_To": first["Message-ID"]},
    ):
        assert write("Thanks", **mark).ticket == ticket
    assert write("Thanks", ours["Subject"]).ticket != ticket


def test_a_thread_can_begin_with_our_notice_and_leaves_its_ticket_open(mailoutbox):
    order = Order.objects.get(number="123")
    notice = Conversation.objects.create(
        channel="email", customer=order.customer, subject="Order 123 is delayed"
    )
    ticket, _ = from_conversations.open_ticket(notice, "Stalled", Ticket.Category.DELIVERY, order)
    services.add_message(notice, Message.Author.AGENT, "Your parcel is delayed.")
    outbox.deliver_due()
    assert mailoutbox[0].subject == "Order 123 is delayed"
    assert write("So where is it?", answering=mailoutbox[0]).ticket == ticket.number
    assert STALLED in mailoutbox[1].body
    assert Ticket.objects.get().status == "open"


@pytest.mark.parametrize("mode", ["off", "draft"])
def test_mail_gets_a_ticket_when_the_agent_does_not_answer(mode, mailoutbox):
    DeskSettings.objects.create(pk=1, agent=mode)
    assert write("Where is order 124?").ticket == Ticket.objects.get(status="open").number
    assert ["a person on our team" in mail.body for mail in mailoutbox] == [True]


def test_after_a_takeover_mid_run_there_is_a_ticket_and_only_staff_write(mailoutbox):
    run, staff = take_in(incoming.store(compose("Where is 124?").as_bytes(), "file")), hire("kim")
    actions.reply(run.conversation, staff, "I'll look.")
    work(run.pk)
    outbox.deliver_due()
    result = write("Thanks", answering=mailoutbox[0])
    assert (result.ticket, result.replied) == (Ticket.objects.get(status="open").number, False)
    assert [mail.body.splitlines()[0] for mail in mailoutbox] == ["I'll look."]
    assert "Auto-Submitted" not in mailoutbox[0].extra_headers


def test_our_own_mail_an_out_of_office_and_a_bounce_get_no_reply(mailoutbox):
    write("Where is order 124?")
    results = [
        ingest(mailoutbox[0].message().as_bytes()),
        write("I am away.", answering=mailoutbox[0], Auto_Submitted="auto-replied"),
        write("No such user.", sender="MAILER-DAEMON@demo.example", answering=mailoutbox[0]),
    ]
    assert {(result.ticket, result.replied) for result in results} == {(None, False)}
    assert (len(mailoutbox), Run.objects.count()) == (1, 1)


def test_a_cap_stops_a_responder_with_no_automation_headers(mailoutbox):
    replied = [write("Hello", "").replied]
    replied += [write("Thank you", answering=mailoutbox[-1]).replied for _ in range(6)]
    assert (replied, len(mailoutbox)) == ([True] * 6 + [False], 6)
    conversation = Conversation.objects.get(needs_person=True)
    assert Ticket.objects.get().status == "open"
    staff = hire("kim")
    assert (
        "Not emailed: The limit" in logged_in(staff).get(inbox_url("change", conversation.pk)).text
    )
    actions.reply(conversation, staff, "Are you a person?")
    outbox.deliver_due()
    assert len(mailoutbox) == 7


def test_caps_hold_for_a_sender_and_for_the_installation(settings, monkeypatch):
    settings.DESKHAND_MAILS_PER_HOUR = 3
    monkeypatch.setattr(outgoing, "PER_ADDRESS", replace(outgoing.PER_ADDRESS, times=2))
    assert [write("Hello", "").replied for _ in range(3)] == [True, True, False]
    assert [write("Hello", "", f"{name}@x.example").replied for name in "ab"] == [True, False]


def test_attachments_reach_a_person_and_download_as_files(client):
    mail = compose("", "")
    mail.add_attachment("<script>x</script>", subtype="html", filename='../é"<b>.html')
    assert ingest(mail.as_bytes()).replied
    conversation, staff = Conversation.objects.get(needs_person=True), logged_in(hire("kim"))
    url = f"/admin/tickets/incomingmail/{IncomingMail.objects.get().pk}/attachments/0/"
    page = staff.get(inbox_url("change", conversation.pk)).text
    assert f'{url}">é&quot;&lt;b&gt;.html' in page
    file = staff.get(url)
    assert file["Content-Type"] == "application/octet-stream"
    assert file["Content-Disposition"].startswith("attachment")
    assert file.getvalue() == b"<script>x</script>\n"
    assert staff.get(url.replace("/0/", "/1/")).status_code == 404
    assert client.get(url).status_code == 302
    assert logged_in(hire("lee", role="")).get(url).status_code == 403


@pytest.mark.both_databases
def test_what_is_set_aside_says_why_and_can_be_moved_to_the_inbox(monkeypatch, mailoutbox):
    monkeypatch.setattr(incoming, "MAX_BYTES", 2000)
    mails = {
        "larger than": compose("x " * 2000, sender="noreply@x.example").as_bytes(),
        "no headers": b"\0\xff" * 50,
        "no address": b"Subject: a\0b\n\nHello",
        "empty": compose("", "").as_bytes(),
        "mailing list": compose("<b>Where\0 is 124?", List_Id="<all.shop.example>").as_bytes(),
        "our own": compose("Hello", sender=SHOP).as_bytes(),
    }
    staff, url = logged_in(hire("kim")), "/admin/tickets/incomingmail/"
    assert all(reason in ingest(raw).set_aside for reason, raw in mails.items())
    listing = staff.get(url, {"aside": "yes"}).text
    assert all(reason in listing for reason in mails)
    listed = IncomingMail.objects.get(set_aside__contains="list").pk
    assert "&lt;b&gt;Where is 124?" in staff.get(f"{url}{listed}/change/").text
    assert staff.get(f"{url}{listed}/original/").getvalue() == mails["mailing list"]

    staff.post(url, {"action": "move_to_inbox", "_selected_action": [listed]})
    assert Ticket.objects.get().conversations.get().needs_person
    assert not Mail.objects.exists()


def test_a_crash_while_taking_a_mail_in_loses_nothing(monkeypatch, clock):
    incoming.store(compose("Where is order 124?").as_bytes(), "IMAP")
    with monkeypatch.context() as broken:
        broken.setattr("agent.runtime.runs.start", lambda *args, **options: 1 / 0)
        take_in_due()
    assert not Conversation.objects.exists()
    clock.shift(120)
    take_in_due()
    assert (Message.objects.count(), Mail.objects.count()) == (2, 1)


def test_a_reply_that_cannot_be_sent_ends_with_a_person(settings, clock):
    settings.EMAIL_BACKEND = "anymail.backends.postmark.EmailBackend"  # and no token for it
    write("Where is order 124?")
    for _ in Mail.RETRY_MINUTES:
        clock.shift(24 * 3600)
        outbox.deliver_due()
    assert "POSTMARK_SERVER_TOKEN" in Conversation.objects.get(needs_person=True).handoff_summary


def test_a_chat_worker_sends_only_its_own_code(mailoutbox):
    outbox.queue(BLAKE, "News", "Later will do.")
    Chat("").say("Cancel order 125")
    assert [mail.to for mail in mailoutbox] == [[ALEX]]
