"""Work that was pending when a release's backup was made gets done after the upgrade."""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.management import call_command

from config import schedule, tasks
from orders.models import Event, Store, StoreUpdate
from orders.stores.woocommerce import client as woocommerce
from tests.orders.stores.fake_woocommerce import FakeWooCommerce
from tests.support.database import drop_tables
from tickets.models import Mail

RELEASE = Path(__file__).parent / "0.1.0.zip"
BEGAN_AT = "2027-05-20 14:00:00+00:00"


def copy_with_store(path, **fields):
    """Copy the release's backup, with a second store."""
    with ZipFile(RELEASE) as release, ZipFile(path, "w") as copy:
        for name in release.namelist():
            content = release.read(name)
            if name == "orders_store.jsonl":
                columns, row = map(json.loads, content.splitlines())
                store = dict(zip(columns, row, strict=True)) | fields
                content += json.dumps(list(store.values())).encode()
            copy.writestr(name, content)


@pytest.mark.both_databases
def test_pending_events_mail_webhooks_and_a_sync_get_done(
    transactional_db, settings, clock, tmp_path, monkeypatch, request, mailoutbox
):
    settings.MEDIA_ROOT = tmp_path / "uploads"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(woocommerce, "PAGE_SIZE", 10)
    fake = FakeWooCommerce()
    request.addfinalizer(fake.stop)
    for number in range(7001, 7013):
        fake.add(number)
    copy_with_store(
        backup := tmp_path / "backup.zip",
        id=2,
        name="Woo",
        platform="woocommerce",
        webhook_id="00000000-0000-0000-0000-000000000002",
        address=fake.url,
        key=fake.KEY,
        secret=fake.SECRET,
        sync_cursor="2 12",
        sync_began_at=BEGAN_AT,
    )
    drop_tables()
    call_command("restore", backup)
    call_command("go_live")
    clock(days=1)
    pending = [each.objects.exclude(due_at=None) for each in (Event, Mail, StoreUpdate)]
    assert [each.count() for each in pending] == [1, 4, 1]

    monkeypatch.setattr(schedule.Task, "send", lambda task: tasks.run(task.function))
    monkeypatch.setattr("agent.runtime.tasks.wake", lambda run: None)
    tasks.run("agent.runtime.tasks.sweep_background")
    tasks.send_for_due_jobs()
    assert not any(each.exists() for each in pending)
    assert len(mailoutbox) >= 4
    assert fake.served == [7011, 7012]
    assert str(Store.objects.get(pk=2).synced_at) == BEGAN_AT
