import hmac
import json
from base64 import b64decode, b64encode
from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from config import environment
from config.lib import jobs
from config.roles import MANAGER
from orders import changes, webhooks
from orders.models import OrderChange, Outage, Webhook
from tests.support.remote import Remote
from tests.support.shop import NOW, Chat, add_order
from tests.support.staff import hire, logged_in

KEY = b"k" * 32


@pytest.fixture
def receiver(db, settings, monkeypatch, time_machine):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    time_machine.move_to(NOW, tick=False)
    with Remote() as server:
        settings.DESKHAND_WEBHOOK_URL, settings.DESKHAND_WEBHOOK_KEY = server.url, KEY
        yield server


def announce():
    webhooks.announce("ticket.opened", {"number": "T-1", "issue": "Hỏng <b>\0", "due_at": NOW})


def test_the_signature_matches_the_standards_own_example():
    key, body = b64decode("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"), b'{"test": 2432232314}'
    signed = webhooks.signature(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", body)
    assert signed == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


@pytest.mark.both_databases
def test_news_is_posted_once_and_signed(receiver):
    announce()
    webhooks.deliver_due()
    webhooks.deliver_due()
    [call] = receiver.calls
    signed = f"{call.headers['webhook-id']}.{int(NOW.timestamp())}.".encode() + call.body
    expected = b64encode(hmac.digest(KEY, signed, "sha256")).decode()
    assert call.headers["webhook-signature"] == f"v1,{expected}"
    assert json.loads(call.body) == {
        "type": "ticket.opened",
        "timestamp": "2027-05-20T15:00:00Z",
        "data": {"number": "T-1", "issue": "Hỏng <b>\0", "due_at": "2027-05-20T15:00:00Z"},
    }


def test_nothing_is_stored_with_no_url_or_when_its_cause_is_undone(receiver, settings):
    with transaction.atomic():
        announce()
        transaction.set_rollback(True)
    settings.DESKHAND_WEBHOOK_URL = ""
    announce()
    assert not Webhook.objects.exists()


@pytest.mark.parametrize("fault", [500, 302, "cut"])
def test_a_retry_has_the_same_id_and_a_new_timestamp(receiver, time_machine, fault):
    announce()
    receiver.fault = fault
    webhooks.deliver_due()
    assert Outage.objects.get().cause == Webhook.objects.get().error != ""
    receiver.fault = None
    time_machine.shift(60)
    webhooks.deliver_due()
    first, second = (call.headers for call in receiver.calls)
    assert first["webhook-id"] == second["webhook-id"]
    assert int(second["webhook-timestamp"]) - int(first["webhook-timestamp"]) == 60
    assert (Webhook.objects.get().state, Outage.objects.count()) == ("Done", 0)


def test_a_throttling_receiver_is_given_the_time_it_asks_for(receiver):
    announce()
    announce()
    receiver.fault, receiver.answer_headers = 429, {"Retry-After": "600"}
    webhooks.deliver_due()
    assert len(receiver.calls) == 1
    assert Webhook.objects.get(attempts=1).due_at == timezone.now() + timedelta(minutes=10)


@pytest.mark.parametrize(("status", "attempts"), [(500, 10), (410, 1)])
def test_a_delivery_is_given_up_and_later_forgotten(receiver, time_machine, status, attempts):
    announce()
    receiver.fault = status
    for _ in range(12):
        webhooks.deliver_due()
        time_machine.shift(timedelta(days=1))
    jobs.delete_expired()
    assert (len(receiver.calls), Webhook.objects.get().state) == (attempts, "Given up")
    time_machine.shift(Webhook.KEPT_FOR)
    jobs.delete_expired()
    assert not Webhook.objects.exists()


def test_only_a_manager_sees_deliveries_and_sends_one_again(receiver):
    announce()
    webhook = Webhook.objects.get()
    webhook.give_up()
    url = reverse("admin:orders_webhook_changelist")
    resend = {"action": "resend", "_selected_action": webhook.pk}
    assert logged_in(hire("sam")).post(url, resend).status_code == 403
    manager = logged_in(hire("max", MANAGER))
    assert "T-1" in manager.get(url, {"state": "Given up"}).text
    assert "Hỏng &lt;b&gt;" in manager.get(f"{url}{webhook.pk}/change/").text
    manager.post(url, resend)
    webhooks.deliver_due()
    assert (len(receiver.calls), LogEntry.objects.get().user.username) == (1, "max")


@pytest.mark.parametrize(
    ("total", "approved", "events"),
    [
        ("20", None, ["change.done"]),
        ("900", True, ["change.requested", "change.done"]),
        ("900", False, ["change.requested", "change.declined"]),
    ],
)
def test_a_change_is_announced_from_the_customers_yes_on(receiver, total, approved, events):
    add_order("1001", status="processing", total=total, currency="USD")
    chat = Chat()
    chat.say("Please cancel order 1001")
    assert not Webhook.objects.exists()
    chat.say("yes")
    webhooks.deliver_due()
    if approved is not None:
        changes.decide(
            OrderChange.objects.get().pk, hire("sam"), approved=approved, note="", now=NOW
        )
        webhooks.deliver_due()
    sent = [json.loads(call.body) for call in receiver.calls]
    sent = [each for each in sent if each["type"].startswith("change.")]
    assert [each["type"] for each in sent] == events
    data = sent[0]["data"]
    assert (data["kind"], data["order"], data["amount"]) == ("cancellation", "1001", f"{total}.00")


@pytest.mark.parametrize("secret", ["", "hunter2", "whsec_c2hvcnQ=", "é"])
def test_a_weak_secret_stops_the_start(monkeypatch, secret):
    monkeypatch.setenv("SECRET", f"whsec_{b64encode(KEY).decode()}")
    assert environment.signing_key("SECRET") == KEY
    monkeypatch.setenv("SECRET", secret)
    with pytest.raises(ImproperlyConfigured, match="SECRET must be 24 bytes"):
        environment.signing_key("SECRET")
