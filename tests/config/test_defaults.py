"""What holds with nothing set: the demo's guard, a restored copy's hold, budgets and TLS."""

import runpy
from io import StringIO

import pytest
import redis
from celery import Celery
from django.core import mail
from django.core.management import CommandError, call_command
from django.db import transaction
from django.utils import timezone

from agent.channels.email import mailbox
from agent.demo.setup import require_no_real_shop
from agent.models import Run
from agent.runtime import budget
from config.lib import outages
from orders import webhooks
from orders.carriers import following
from orders.models import Customer, Outage, Shipment, Store, StoreSync, WriteBack
from orders.stores import write_back
from orders.stores.sync import sync_orders
from tests.orders.stores.fake_woocommerce import FakeWooCommerce
from tests.support import easypost, servers
from tests.support.remote import Remote
from tests.support.shop import Chat, add_order
from tests.support.tls import tls_server
from tickets.mail import outbox
from tickets.models import Article, Conversation, Mail


@pytest.fixture
def settings_with(monkeypatch):
    def read(**environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(str(servers.ROOT / "config/settings.py"))

    return read


OWN_DATA = {
    "orders": lambda: add_order("1"),
    "a store": lambda: Store.objects.create(name="Main"),
    "help articles": lambda: Article.objects.create(title="Returns", body="Within 14 days."),
    "conversations": lambda: Conversation.objects.create(channel="email"),
}


@pytest.mark.parametrize("kind", OWN_DATA)
def test_the_demo_refuses_a_real_shop(db, monkeypatch, kind):
    monkeypatch.setattr("config.management.commands.serve.call_command", lambda *_, **__: None)
    OWN_DATA[kind]()
    with pytest.raises(CommandError, match=rf"own data \({kind}\). Run serve without --demo"):
        call_command("serve", "--demo", "--port", "0")
    assert not Customer.objects.filter(is_demo=True).exists()


def test_a_demo_that_was_tried_starts_again_until_it_has_real_orders(shop):
    OWN_DATA["help articles"]()
    OWN_DATA["conversations"]()
    require_no_real_shop()
    add_order("1", "real@example.com")
    with pytest.raises(CommandError, match=r"\(orders\)"):
        require_no_real_shop()


def test_a_held_copy_contacts_nobody_until_it_is_live(db, settings, admin_client, request):
    def work():
        StoreSync.objects.update(due_at=timezone.now())
        outbox.deliver_due()
        outbox.deliver_for(Conversation.objects.get())
        webhooks.deliver_due()
        sync_orders()
        write_back.send_due()
        following.follow_parcels()
        following.refresh(Shipment.objects.get())
        mailbox.fetch()
        tried_mailbox = Outage.objects.filter(source=mailbox.SOURCE).exists()
        return [mail.outbox, receiver.calls, store.served, store.writes, post.calls, tried_mailbox]

    store = FakeWooCommerce()
    request.addfinalizer(store.stop)
    store.add(7001)
    login = {"address": store.url, "key": store.KEY, "secret": store.SECRET}
    Store.objects.create(name="Main", platform="woocommerce", writes_back=True, **login)
    sync_orders()
    store.served.clear()
    store.edit(7001)
    easypost.ship()
    with Remote() as receiver, easypost.EasyPost() as post:
        settings.DESKHAND_WEBHOOK_URL, settings.DESKHAND_WEBHOOK_KEY = receiver.url, b"key"
        settings.DESKHAND_EASYPOST_URL, settings.DESKHAND_EASYPOST_KEY = post.url, easypost.KEY
        settings.IMAP_URL = f"imap://help:secret@127.0.0.1:{servers.free_port()}"
        call_command("hold", stdout=StringIO())
        customer = Chat()
        customer.say("Cancel order 7001")
        customer.say("yes")
        outbox.queue("sam@example.com", "Hello", "Hello", Conversation.objects.get())
        assert not any(work())
        assert Mail.objects.get().attempts == WriteBack.objects.get().attempts == 0
        assert "Restored copy: on hold" in admin_client.get("/admin/orders/order/").text
        assert "deskhand go_live" in admin_client.get("/admin/", follow=True).text
        call_command("go_live", stdout=(said := StringIO()))
        assert "store changes: 1" in said.getvalue()
        assert all(work())
    assert not outages.is_on_hold()
    assert "on hold" not in admin_client.get("/admin/", follow=True).text


def test_a_fresh_install_has_a_daily_token_budget(transactional_db):
    budget.spend(Run(), 4_999_999)
    with transaction.atomic():  # as in a replay, which must not lock the count that all turns share
        budget.spend(Run(), 1)
        assert not budget.is_spent()
    assert budget.is_spent()


def test_rediss_checks_the_certificate_and_its_name(settings_with, tmp_path):
    def fault(url):
        with Celery(set_as_current=False) as app:
            app.config_from_object(settings_with(REDIS_URL=url), namespace="CELERY")
            with app.connection() as broker, pytest.raises(redis.ConnectionError) as raised:
                broker.transport.establish_connection()
        return str(raised.value)

    with tls_server(file := tmp_path / "redis.pem") as port:
        assert "self-signed certificate" in fault(f"rediss://localhost:{port}/0")
        assert "mismatch" in fault(f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={file}")
        assert "certificate" not in fault(f"rediss://localhost:{port}/0?ssl_ca_certs={file}")


def test_the_default_protocol_suits_the_address(settings_with):
    for url, protocol in {
        "": "responses",
        "https://eu.api.openai.com/v1": "responses",
        "https://shop.openai.azure.com/openai/v1/": "responses",
        "https://shop.services.ai.azure.com/openai/v1": "responses",
        "https://shop.cognitiveservices.azure.com/openai?api-version=preview": "responses",
        "https://shop.openai.azure.com/openai/deployments/chat?api-version=2024-10-21": "tools",
        "https://api.openai.com.gateway.example/v1": "tools",
        "http://localhost:11434/v1": "tools",
    }.items():
        assert settings_with(OPENAI_BASE_URL=url)["DESKHAND_PROTOCOL"] == protocol, url
