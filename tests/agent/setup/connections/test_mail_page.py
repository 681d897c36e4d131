import socket

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.core.management import call_command

from agent.channels.email import mailbox
from agent.setup.connections import checks, status
from orders.models import SiteSettings
from tests.support.full_shop import everything_stored
from tests.support.mail import PASSWORD, SHOP, compose, imap_server, mailbox_of
from tests.support.servers import free_port
from tickets.mail import ids, outbox, servers
from tickets.models import IncomingMail, Mail

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")


class Postbox:
    def __init__(self):
        self.mails, self.passwords = [], []

    def __call__(self, server, session, envelope, mechanism, login):
        self.passwords.append(login.password.decode())
        return AuthResult(success=login.password.decode() == PASSWORD, handled=False)

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(envelope)
        return "250 OK"


@pytest.fixture(scope="module")
def smtp_controller():
    box = Postbox()
    options = {"authenticator": box, "auth_require_tls": False, "server_hostname": "localhost"}
    controller = Controller(box, "127.0.0.1", free_port(), **options)
    controller.start()
    yield controller
    controller.stop()


@pytest.fixture
def smtp(smtp_controller, settings):
    settings.EMAIL_BACKEND = servers.CONSOLE  # as when the environment names no server
    smtp_controller.handler.__init__()
    return smtp_controller.handler


@pytest.fixture
def save(press, smtp, smtp_controller):
    usual = {"host": "127.0.0.1", "port": smtp_controller.port, "security": "none", "user": SHOP}

    def submit(sender=f"Lamps, Ltd <{SHOP}>", **fields):
        named = {f"smtp_{name}": value for name, value in (usual | fields).items()}
        return press("sending", sender=sender, **named)

    return submit


def test_a_saved_server_gets_the_test_mail_and_then_the_outbox(save, smtp, activity):
    page = save(password=PASSWORD)
    assert "A test mail was sent to boss@shop.example" in page
    outbox.queue("sam@example.com", "Hello", "Hello")
    outbox.deliver_due()
    assert [mail.rcpt_tos for mail in smtp.mails] == [["boss@shop.example"], ["sam@example.com"]]
    assert f'From: "Lamps, Ltd" <{SHOP}>'.encode() in smtp.mails[1].content
    assert ids.is_our_address(SHOP)
    assert status.sending().state == "works"
    assert PASSWORD.lower() not in f"{everything_stored()} {activity()}".lower()
    assert "value" not in page.partition('name="smtp_password"')[2].partition(">")[0]


def test_the_password_stays_with_its_server(save, smtp, press):
    save(password=PASSWORD)
    for change in ({"host": "localhost"}, {"security": "starttls"}):
        assert "type the password again" in save(**change)
    assert "test mail was sent" in save(sender="other@shop.example")
    assert smtp.passwords == [PASSWORD] * 2
    press("sending", "remove")
    assert (SiteSettings.current().smtp_password, status.sending().state) == ("", "unset")


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"password": "wrong"}, "refused the user or the password"),
        ({"security": "starttls"}, "does not offer STARTTLS"),
        ({"security": "tls"}, "No encrypted connection"),
        ({"password": "pässword"}, "unusual character"),
        ({"password": ""}, "Enter this user&#x27;s password"),
        ({"host": "127.0.0.1:25"}, "with no port"),
        ({"sender": "a@shop.example, b@shop.example"}, "Enter one address"),
    ],
)
def test_a_mistake_is_named(save, smtp, fields, advice):
    assert advice in save(**{"password": PASSWORD} | fields)
    assert not smtp.mails


def test_a_silent_or_closed_port_ends_the_test(save, monkeypatch):
    monkeypatch.setattr(checks, "MAIL_SECONDS", 0.2)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        assert "Nothing answers" in save(port=own.getsockname()[1], user="")
        own.listen()
        assert "did not answer in time" in save(port=own.getsockname()[1], user="")


def test_the_environment_wins_and_leaves_the_sender(save, smtp, settings, mailoutbox):
    save(password=PASSWORD)
    settings.EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
    page = save(sender="new@shop.example", user="ignored")
    assert "<code>EMAIL_URL</code>" in page
    assert 'name="smtp_host"' not in page
    assert (len(smtp.mails), mailoutbox[0].from_email) == (1, "new@shop.example")
    assert SiteSettings.current().smtp_user == SHOP
    settings.GIVEN_VARIABLES = {"DESKHAND_FROM_EMAIL"}
    assert servers.sender() == settings.DEFAULT_FROM_EMAIL


def test_nothing_is_sent_on_hold_or_with_a_lost_key(save, smtp, settings, press):
    save(password=PASSWORD)
    settings.DESKHAND_ENCRYPTION_KEYS = ["another key, of thirty-two characters or more"]
    assert "Type the password again on the Mail page" in press("sending", "test")
    call_command("hold", verbosity=0)
    assert "Nothing was tested" in save(password=PASSWORD)
    assert len(smtp.passwords) == 1


def test_a_saved_mailbox_is_tested_and_then_fetched(press, settings):
    settings.DESKHAND_MICROSOFT_APP = {"client_id": "whose token must not be asked for"}
    with imap_server() as port:
        with mailbox_of(SHOP, port) as box:
            box.append(compose("Where is my order?").as_bytes())
        fields = {"imap_host": "127.0.0.1", "imap_port": port, "imap_security": "none"}
        fields |= {"imap_user": SHOP}
        assert "opened the mailbox" in press("mailbox", imap_password=PASSWORD, **fields)
        assert not IncomingMail.objects.exists()
        mailbox.fetch()
        assert IncomingMail.objects.count() == 1
        assert "refused the user or the password" in press("mailbox", imap_forget="on", **fields)
    assert status.receiving().state == "failing"
    settings.IMAP_URL = f"imap://other@127.0.0.1:{port}"
    assert (servers.imap().user, status.receiving().variables) == ("other", ["IMAP_URL"])


def test_in_production_mail_waits_for_a_server_and_is_not_printed(save, smtp, settings, capsys):
    settings.DESKHAND_PRODUCTION = True
    outbox.queue("sam@example.com", "Your code", "It is 493817.")
    outbox.deliver_due()
    assert "493817" not in "".join(capsys.readouterr())
    mail = Mail.failed().get()
    assert mail.error == servers.NO_SERVER
    save(password=PASSWORD)
    mail.restart()
    outbox.deliver_due()
    assert b"493817" in smtp.mails[-1].content
