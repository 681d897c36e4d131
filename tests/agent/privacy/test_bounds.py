"""While a transaction is open on SQLite, nobody else can write."""

import pytest
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import connection

from agent.privacy import retention
from agent.privacy.person import Person
from agent.privacy.services import erase
from tests.support.shop import ALEX, add_order
from tests.support.staff import hire
from tickets.models import Conversation, Ticket

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="It counts SQLite steps.")
OTHERS = 1000


def work_under_the_lock(deed):
    """In instructions of SQLite's virtual machine, which no load on this computer changes."""
    steps, depth = [], len(connection.savepoint_ids)
    connection.connection.set_progress_handler(
        lambda: steps.append(len(connection.savepoint_ids) > depth), 10
    )
    try:
        deed()
    finally:
        connection.connection.set_progress_handler(None, 0)
    return 10 * sum(steps)


@pytest.mark.parametrize("deed", [retention.delete_expired, lambda: erase(Person.with_email(ALEX))])
def test_the_work_under_the_lock_does_not_grow_with_the_shop(db, settings, clock, deed):
    settings.DESKHAND_RETENTION_DAYS = 30
    entry = {"user": hire("support"), "action_flag": CHANGE}

    def work(order, others):
        add_order(order)
        theirs = Person.with_email(ALEX).customer
        for table, fields in ((Conversation, {}), (Ticket, {"status": "resolved"})):
            table.objects.bulk_create(table(customer=theirs, **fields) for _ in range(15))
        clock(days=40)
        for table in (Conversation, Ticket):
            kind = ContentType.objects.get_for_model(table)
            table.objects.bulk_create(table() for _ in range(others))
            LogEntry.objects.bulk_create(
                LogEntry(content_type=kind, **entry) for _ in range(others)
            )
        steps = work_under_the_lock(deed)
        assert not theirs.conversations.exists()
        return steps

    assert 0 < work("1", others=0) > work("2", others=OTHERS) - OTHERS
