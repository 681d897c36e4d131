"""Mail services, each against a stand-in that refuses what the real one is known to refuse."""

import base64
import hmac
import json
import socketserver
import threading
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.core.exceptions import ImproperlyConfigured

from agent.channels.email import mailbox
from config import mail as mail_settings
from orders.models import Outage
from tests.support.mail import SHOP, compose, write
from tests.support.remote import Remote
from tests.support.servers import free_port
from tests.support.shop import ALEX
from tests.support.staff import hire, inbox_url, logged_in
from tickets.inbox import ticket_replies
from tickets.mail import microsoft, outbox
from tickets.models import Conversation, IncomingMail, Mail, Ticket

ASKED, TOKEN = "Where is order 124?", "t" * 300
PROOF = base64.b64encode(f"user={SHOP}\1auth=Bearer {TOKEN}\1\1".encode())
HOOK = {"Authorization": f"Basic {base64.b64encode(b'hook:secret').decode()}"}


class Entra(Remote):
    def answer(self, call):
        expected = {"grant_type": "client_credentials", "client_id": "app", "client_secret": "s&1"}
        expected["scope"] = "https://outlook.office365.com/.default"
        form = dict(parse_qsl(call.body.decode()))
        if (call.path, form) == ("/shop/oauth2/v2.0/token", expected):
            return 200, {"token_type": "Bearer", "expires_in": 3599, "access_token": TOKEN}
        return 401, {"error_description": "AADSTS7000215: Invalid client secret.\r\nTrace ID: 1"}


class ExchangeImap(socketserver.StreamRequestHandler):
    """It holds one mail, and takes no password."""

    def handle(self):
        say, raw = self.wfile.write, compose(ASKED).as_bytes()
        say(b"* OK Ready\r\n")
        for line in self.rfile:
            tag, command = line.split(maxsplit=1)
            status = b"NO" if command.startswith(b"LOGIN") else b"OK"
            if command.startswith(b"CAPABILITY"):
                say(b"* CAPABILITY IMAP4rev1 AUTH=XOAUTH2\r\n")
            elif command.startswith(b"AUTHENTICATE XOAUTH2"):
                say(b"+ \r\n")
                status = b"OK" if self.rfile.readline().strip() == PROOF else b"NO"
            elif command.startswith(b"UID SEARCH"):
                say(b"* SEARCH 1\r\n")
            elif command.startswith(b"UID FETCH"):
                say(b"* 1 FETCH (BODY[]<0> {%d}\r\n%b UID 1)\r\n" % (len(raw), raw))
            elif command.startswith(b"LOGOUT"):
                say(b"* BYE\r\n")
            say(b"%b %b Done\r\n" % (tag, status))


class Smtp:
    refusal = ""

    async def auth_XOAUTH2(self, server, arguments):
        return AuthResult(success=arguments[-1].encode() == PROOF, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refusal or "250 OK"


@contextmanager
def smtp(settings, backend, **options):
    only_oauth = {"auth_require_tls": False, "auth_exclude_mechanism": ["LOGIN", "PLAIN"]}
    server = Controller(
        Smtp(), "127.0.0.1", free_port(), server_hostname="x", **only_oauth, **options
    )
    server.start()
    settings.EMAIL_BACKEND = f"{backend}.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    try:
        yield server.handler
    finally:
        server.stop()


@pytest.fixture
def entra(settings, monkeypatch):
    monkeypatch.setattr(microsoft, "_tokens", {})
    with Entra() as login:
        given = {"TENANT": "shop", "CLIENT_ID": "app", "CLIENT_SECRET": "s&1"}
        for name, value in (given | {"LOGIN_URL": login.url}).items():
            monkeypatch.setenv(f"DESKHAND_MICROSOFT_{name}", value)
        settings.DESKHAND_MICROSOFT_APP = mail_settings.microsoft_app()
        yield login


def test_a_microsoft_365_mailbox_is_read_with_a_token(entra, settings, clock):
    with socketserver.TCPServer(("127.0.0.1", 0), ExchangeImap) as imap:
        threading.Thread(target=imap.serve_forever, args=[0.01], daemon=True).start()
        settings.IMAP_URL = f"imap://help%40shop.example@127.0.0.1:{imap.server_address[1]}"
        mailbox.fetch()
        mailbox.fetch()
        assert {mail.sender for mail in IncomingMail.objects.all()} == {ALEX}
        assert (len(entra.calls), Outage.objects.count()) == (1, 0)

        settings.DESKHAND_MICROSOFT_APP["client_secret"] = "expired"
        clock.shift(3600)
        mailbox.fetch()
        imap.shutdown()
    assert Outage.objects.get().cause.endswith("AADSTS7000215: Invalid client secret.")


@pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS")
def test_microsoft_365_sends_with_a_token(entra, settings, clock):
    with smtp(settings, "tickets.mail.microsoft", auth_required=True):
        settings.EMAIL_HOST_USER = "other@shop.example"
        outbox.queue(ALEX, "Hello", "Hello")
        outbox.deliver_due()
        assert "refused our sign-in" in Outage.objects.get().cause
        settings.EMAIL_HOST_USER = SHOP
        clock.shift(120)
        outbox.deliver_due()
    assert (Mail.objects.get().state, len(entra.calls)) == ("Done", 2)


def test_a_missing_microsoft_setting_is_named(monkeypatch):
    monkeypatch.setenv("DESKHAND_MICROSOFT_TENANT", "shop")
    with pytest.raises(ImproperlyConfigured, match="DESKHAND_MICROSOFT_CLIENT_ID"):
        mail_settings.microsoft_app()


def test_a_refused_reply_says_why_and_opens_its_ticket_again(settings, clock):
    write(ASKED, Auto_Submitted="auto-generated")
    staff, ticket, conversation = hire("kim"), Ticket.objects.get(), Conversation.objects.get()
    ticket_replies.reply(ticket, staff, "It is near.", status="resolved", client_id="1", seen=10**6)
    client, seen = logged_in(staff), Conversation.objects.get().sequence
    assert "Waiting to be emailed" in client.get(inbox_url("change", conversation.pk)).text
    with smtp(settings, "django.core.mail.backends.smtp") as server:
        server.refusal = "450 4.2.0 Try later"
        outbox.deliver_due()
        assert Mail.objects.get().state == "Waiting"
        server.refusal = "550 5.1.1 No such user"
        clock.shift(120)
        outbox.deliver_due()
    said = f"The mail server refused the address {ALEX}. It said: 550 5.1.1 No such user."
    update = client.get(inbox_url("updates", conversation.pk), {"seen": seen}).text
    assert f"Not emailed: {said}</span>" in update
    assert (Mail.objects.get().state, Ticket.objects.get().status) == ("Given up", "open")
    assert ticket.history.filter(text__endswith=said).exists()
    assert (Conversation.objects.get().needs_person, Outage.objects.count()) == (True, 0)


class Mailjet(Remote):
    def answer(self, call):
        if "Message-ID" in json.loads(call.body)["Globals"]["Headers"]:
            return 400, {"Messages": [{"Status": "error", "Errors": [{"ErrorCode": "send-0011"}]}]}
        sent = {"Status": "success", "To": [{"Email": ALEX, "MessageID": 7}]}
        return 200, {"Messages": [sent]}


class MailerSend(Remote):
    def answer(self, call):
        self.answer_headers = {"X-Message-Id": "7", "Content-Type": "text/html"}
        return (
            (422, {"message": "Enterprise only"})
            if "headers" in json.loads(call.body)
            else (202, "")
        )


@pytest.mark.parametrize("provider", [Mailjet, MailerSend])
def test_a_provider_gets_no_header_that_it_refuses(provider, settings):
    name = provider.__name__.upper()
    settings.EMAIL_BACKEND = mail_settings.provider_backend(name)
    with provider() as api:
        keys = {f"{name}_{each}": "key" for each in ("API_KEY", "SECRET_KEY", "API_TOKEN")}
        settings.ANYMAIL = {f"{name}_API_URL": api.url, **keys}
        write(ASKED, Message_ID="<first@x>")
    mail, sent = Mail.objects.get(), api.calls[0].body.decode()
    assert (mail.error, mail.provider_id) == ("", "7")
    assert f"help+{mail.pk.hex}@shop.example" in sent
    assert "first@x" in sent


def test_amazon_ses_needs_nothing_more_installed(settings):
    settings.EMAIL_BACKEND = mail_settings.provider_backend("amazon_ses")
    with Remote() as api:
        api.answer = lambda call: (200, {"MessageId": "0100-abc"})
        keys = {"aws_access_key_id": "a", "aws_secret_access_key": "b", "region_name": "eu-west-1"}
        settings.ANYMAIL = {"AMAZON_SES_CLIENT_PARAMS": {"endpoint_url": api.url, **keys}}
        write(ASKED)
    assert Mail.objects.get().provider_id == "0100-abc"


def test_mandrill_checks_the_address_and_then_posts_to_it(client, settings):
    settings.ANYMAIL = {"WEBHOOK_SECRET": "hook:secret", "MANDRILL_WEBHOOK_KEY": "key"}
    path = "/email/mandrill/inbound/"
    events = json.dumps([{"event": "inbound", "ts": 1, "msg": {"raw_msg": str(compose(ASKED))}}])
    signed = f"http://hook:secret@testserver{path}mandrill_events{events}".encode()

    def post(key):
        signature = base64.b64encode(hmac.digest(key, signed, "sha1")).decode()
        headers = HOOK | {"X-Mandrill-Signature": signature}
        form = urlencode({"mandrill_events": events})
        return client.post(path, form, "application/x-www-form-urlencoded", headers=headers)

    answers = [client.head(path, headers=HOOK), post(b"wrong"), post(b"key")]
    assert [answer.status_code for answer in answers] == [200, 400, 200]
    assert IncomingMail.objects.get().sender == ALEX
