"""A store's secrets are encrypted, and a lost key is a named fault that loses nothing."""

from io import StringIO
from zipfile import ZipFile

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.urls import reverse

from config import backups, environment
from config.lib import encryption
from orders.models import Order, Outage, Store
from orders.stores import connection
from tests.orders.stores.acting import shopify_only, sync, woocommerce_only
from tests.support.full_shop import everything_stored

NEW_KEY = "another key, which is long enough to be one"


@shopify_only
def test_no_secret_or_key_is_in_the_database_or_a_backup(
    transactional_db, fake, store, settings, tmp_path
):
    store.set(webhook_secret="signing42")
    sync()
    settings.MEDIA_ROOT = tmp_path / "uploads"
    backups.back_up(tmp_path / "shop.zip")
    with ZipFile(tmp_path / "shop.zip") as archive:
        stored = str([everything_stored(), *map(archive.read, archive.namelist())])
    settings.SECRET_KEY = "a new secret for sessions"
    secrets = Store.objects.values_list("secret", "webhook_secret", "token").get()
    assert secrets == (fake.SECRET, "signing42", "the-token-1")
    assert fake.KEY in stored
    assert not [each for each in [*secrets, *settings.DESKHAND_ENCRYPTION_KEYS] if each in stored]


def test_a_wrong_key_is_named_and_the_right_one_brings_everything_back(
    fake, store, settings, admin_client
):
    fake.add(1)
    right, settings.DESKHAND_ENCRYPTION_KEYS = settings.DESKHAND_ENCRYPTION_KEYS, [NEW_KEY]
    page = reverse("admin:orders_store_change", args=[store.pk])
    assert "DESKHAND_ENCRYPTION_KEY" in admin_client.get(page).text
    sync()
    assert (Outage.objects.get().cause, fake.served) == (encryption.UNREADABLE, [])
    assert connection.test(Store.objects.get()) == (False, encryption.UNREADABLE)
    form = {"name": "Renamed", "address": fake.url, "key": fake.KEY}
    assert admin_client.post(page, form).status_code == 302
    assert encryption.encrypt_with_newest_key() == 1
    settings.DESKHAND_ENCRYPTION_KEYS = right
    sync()
    assert (Order.objects.count(), Outage.objects.count()) == (1, 0)


@woocommerce_only
def test_a_secret_that_cannot_be_read_signs_nothing(store, settings, client):
    store.set(webhook_secret="signing42")
    settings.DESKHAND_ENCRYPTION_KEYS = [NEW_KEY]
    url = reverse("store_webhook", args=[store.webhook_id])
    by_empty_key = {"X-WC-Webhook-Signature": "thNnmggU2ex3L5XXeMNfxf8Wl8STcVZTxscSFEKSxa0="}
    assert client.generic("POST", url, headers=by_empty_key).status_code == 401
    assert Outage.objects.get().cause == encryption.UNREADABLE


@woocommerce_only
def test_migrate_moves_secrets_to_a_new_key(transactional_db, fake, store, settings):
    settings.DESKHAND_ENCRYPTION_KEYS = [NEW_KEY, *settings.DESKHAND_ENCRYPTION_KEYS]
    call_command("migrate", verbosity=0, stderr=(warnings := StringIO()))
    settings.DESKHAND_ENCRYPTION_KEYS = [NEW_KEY]
    assert (Store.objects.get().secret, warnings.getvalue()) == (fake.SECRET, "")


def test_a_generated_key_still_decrypts_once_another_is_set(tmp_path, monkeypatch):
    def keys():
        return environment.encryption_keys("A_KEY", tmp_path / "key")

    [generated] = keys()
    assert (tmp_path / "key").stat().st_mode & 0o077 == 0
    monkeypatch.setenv("A_KEY", "k" * 32)
    assert keys() == ["k" * 32, generated]
    (tmp_path / "key").write_text("")
    with pytest.raises(ImproperlyConfigured, match="key must hold 32"):
        keys()
