import smtplib
from email import message_from_bytes, policy
from urllib.parse import quote

import pytest
from time_machine import escape_hatch

from agent.channels.email import intake, mailbox
from orders.models import Outage
from tests.support.mail import PASSWORD, SHOP, compose, imap_server, mailbox_of, smtp_server
from tests.support.servers import free_port
from tests.support.shop import ALEX, BLAKE
from tickets.mail import outbox
from tickets.models import Conversation, IncomingMail, Message


@pytest.fixture(scope="module")
def ports():
    with imap_server() as imap, smtp_server(imap) as smtp:
        yield imap, smtp


@pytest.fixture(autouse=True)
def connected(ports, settings, clock):
    clock.move_to(escape_hatch.time.time())  # the servers go by the real time
    settings.IMAP_URL = f"imap://{quote(SHOP)}:{quote(PASSWORD, safe='')}@127.0.0.1:{ports[0]}"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", ports[1]


def post(mail, ports):
    with smtplib.SMTP("127.0.0.1", ports[1], "localhost") as server:
        server.send_message(mail)


def run_each_task_twice():
    for task in (mailbox.fetch, intake.take_in_due, outbox.deliver_due):
        task()
        task()


def unread(address, ports):
    with mailbox_of(address, ports[0]) as mailbox:
        found = [mail.obj.as_bytes() for mail in mailbox.fetch("UNSEEN")]
    return [message_from_bytes(raw, policy=policy.default) for raw in found]


def test_mail_goes_out_and_comes_back(ports):
    question = compose("Hi,\n\nwhere is my parcel?\n\nThanks,\nAlex", "Café order")
    post(question, ports)
    run_each_task_twice()
    [which] = unread(ALEX, ports)
    assert "Which order do you mean" in which.get_content()
    assert (which["Subject"], which["In-Reply-To"]) == ("Re: Café order", question["Message-ID"])
    assert which["Auto-Submitted"] == "auto-replied"

    quoted = "".join(f"> {line}\n" for line in which.get_content().splitlines())
    post(
        compose(f"124\n\nOn 20 May 2027 at 15:00, {SHOP} wrote:\n{quoted}", answering=which), ports
    )
    run_each_task_twice()
    [answer] = unread(ALEX, ports)
    assert "1ZDEMO124" in answer.get_content()
    assert which["Message-ID"] in answer["References"]
    assert Conversation.objects.get().messages.filter(author="customer").last().text == "124"


def test_a_broken_mail_between_two_good_ones_is_set_aside(ports):
    broken = b"From: sam@example.com\nContent-Type: multipart/mixed; boundary=a\n\n\xff\xfe--b"
    good = [compose(text, sender=BLAKE).as_bytes() for text in ("Where is 129?", "Thank you")]
    with mailbox_of(SHOP, ports[0]) as mailbox:
        for raw in (good[0], broken, good[1], good[0]):
            mailbox.append(raw)
    run_each_task_twice()
    assert "broken" in IncomingMail.objects.get(message=None).set_aside
    assert Message.objects.filter(author="customer").count() == len(unread(BLAKE, ports)) == 2


def test_a_failing_mailbox_or_mail_server_is_an_outage_until_it_works(ports, settings, clock):
    working = settings.IMAP_URL
    settings.IMAP_URL = f"imap://someone:wrong@127.0.0.1:{ports[0]}"
    settings.EMAIL_PORT = free_port()
    outbox.queue("sam@example.com", "Hello", "Hello")
    mailbox.fetch()
    outbox.deliver_due()
    causes = dict(Outage.objects.values_list("source", "cause"))
    assert "Authentication failed" in causes["Mailbox"]
    assert "refused" in causes["Outgoing mail"]

    settings.IMAP_URL, settings.EMAIL_PORT = working, ports[1]
    clock.shift(120)
    run_each_task_twice()
    assert not Outage.objects.exists()
