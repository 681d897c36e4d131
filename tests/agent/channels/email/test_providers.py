import base64
import hmac
import json

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.files.uploadedfile import SimpleUploadedFile

from agent.channels.email import intake, webhooks
from config import mail as mail_settings
from orders.models import Outage
from tests.support.mail import SHOP, compose, write
from tests.support.shop import ALEX
from tickets.mail import incoming
from tickets.models import IncomingMail, Mail, Message

SECRET = "hook:long-secret"
POSTMARK = {
    "FromFull": {"Email": ALEX, "Name": "Álex"},
    "ToFull": [{"Email": SHOP, "Name": ""}],
    "Subject": "Đơn hàng 124",
    "TextBody": "Đơn hàng của tôi đang ở đâu?",
    "Headers": [{"Name": "Message-ID", "Value": "<1@demo.example>"}],
    "Attachments": [{"Name": "ảnh.png", "Content": "AAEC", "ContentType": "image/png"}],
}


def signed_in(secret=SECRET):
    return {"Authorization": f"Basic {base64.b64encode(secret.encode()).decode()}"}


@pytest.fixture(autouse=True)
def secrets(settings):
    settings.ANYMAIL = {"WEBHOOK_SECRET": SECRET, "MAILGUN_WEBHOOK_SIGNING_KEY": "key"}


def postmark(client, body=POSTMARK, secret=SECRET):
    url = "/email/postmark/inbound/"
    return client.post(url, body, "application/json", headers=signed_in(secret)).status_code


def test_a_parsed_mail_that_is_posted_twice_is_answered_once(client):
    assert [postmark(client), postmark(client)] == [200, 200]
    intake.take_in_due()
    assert Message.objects.get(author="customer").text == POSTMARK["TextBody"]
    assert IncomingMail.objects.get().attachments == [{"name": "ảnh.png", "size": 3}]
    assert "1ZDEMO124" in Mail.objects.get().body


def test_a_raw_mail_comes_with_its_envelope_and_the_providers_signature(client):
    def post(sender, key):
        signature = hmac.new(key, b"1abc", "sha256").hexdigest()
        form = {"timestamp": "1", "token": "abc", "signature": signature, "sender": sender}
        form |= {"recipient": SHOP, "body-mime": compose("Café?").as_string()}
        return client.post("/email/mailgun/inbound_mime/", form, headers=signed_in()).status_code

    assert [post(ALEX, b"wrong"), post(ALEX, b"key"), post("", b"key")] == [400, 200, 200]
    intake.take_in_due()
    assert Message.objects.get(author="customer").text == "Café?"
    assert "automatic" in IncomingMail.objects.get(message=None).set_aside


def test_only_the_webhook_takes_a_request_past_the_usual_size(client, settings, monkeypatch):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100
    form = {"timestamp": "1", "token": "abc", "sender": ALEX, "body-plain": "Café? " * 50}
    form |= {"signature": hmac.new(b"key", b"1abc", "sha256").hexdigest(), "attachment-count": 2}
    form["message-headers"] = json.dumps([["From", ALEX]])
    form["attachment-1"] = SimpleUploadedFile("ảnh.png", b"\x89\r\n\0\n\r", "image/png")
    form["attachment-2"] = SimpleUploadedFile("a.eml", b"Subject: Old\r\n\r\nHi", "message/rfc822")
    assert client.post("/email/mailgun/inbound/", form, headers=signed_in()).status_code == 200
    photo, mail = incoming.read(IncomingMail.objects.get()).attachments
    assert (photo.name, photo.content) == ("ảnh.png", b"\x89\r\n\0\n\r")
    assert b"Subject: Old" in mail.content
    assert postmark(client) == 200
    monkeypatch.setattr(webhooks, "MAX_MEGABYTES", 0)
    assert postmark(client) == 400
    assert "larger than" in Outage.objects.get().cause


def test_a_webhook_needs_its_secret_and_a_readable_request(client, settings):
    assert [postmark(client, secret=wrong) for wrong in ("", "hook:other")] == [401, 401]
    assert client.post("/email/nobody/inbound/", headers=signed_in()).status_code == 404
    assert [postmark(client, body) for body in ("{", "[]")] == [400, 400]
    assert "postmark" in Outage.objects.get().cause
    settings.ANYMAIL = {"WEBHOOK_SECRET": ""}
    assert postmark(client, secret="") == 404
    assert not IncomingMail.objects.exists()


def test_the_providers_id_is_stored(settings, mailoutbox):
    settings.EMAIL_BACKEND = mail_settings.provider_backend("test")
    write("Where is order 124?")
    write("Where is order 125?")
    assert Mail.objects.latest("created_at").provider_id == "1"  # that backend counts from 0


def test_a_wrong_setting_is_named():
    with pytest.raises(ImproperlyConfigured, match="DESKHAND_MAIL_PROVIDER is 'pigeon'"):
        mail_settings.provider_backend("pigeon")
    with pytest.raises(ImproperlyConfigured, match="user:password"):
        mail_settings.webhook_secret("secret")
