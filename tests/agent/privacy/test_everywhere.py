"""The whole shop is searched, so a table that erasing forgets is found with no list of tables."""

import json
from io import BytesIO
from zipfile import ZipFile

import pytest

from agent.privacy.person import Person
from agent.privacy.services import erase, export
from orders.models import Order
from tests.support.full_shop import PHILIPPA, ZEBEDEE, everything_stored, fill
from tickets.models import Photo

# Sign-ins of staff. Any other table must be given a row in tests/support/full_shop.py.
NEVER_FILLED = ("axes_", "tickets_erasedchat")
# The books, and the counts.
STAYS_WHOLE = ("orders_item", "orders_refund", "agent_daysummary", "agent_replay", "auth_user")


def holding(person, stored):
    """The rows, by table, in which any of their details stands."""
    rows = {
        name: {
            row
            for row in rows
            if any(each in without_lookalike(row, person) for each in person.details)
        }
        for name, rows in stored.items()
    }
    return {name: found for name, found in rows.items() if found}


def without_lookalike(text, person):
    return text if person is PHILIPPA else text.replace(PHILIPPA.email, "")


def files(*folders):
    found = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path.name: {path.read_bytes().decode(errors="replace").lower()} for path in found}


@pytest.mark.both_databases
def test_one_customer_is_exported_and_erased_and_another_stays_whole(transactional_db, settings):
    manager = fill()
    before = everything_stored()
    assert not [n for n, rows in before.items() if not rows and not n.startswith(NEVER_FILLED)]
    person = Person.with_email(ZEBEDEE.email.upper())

    export(person, file := BytesIO(), manager)
    with ZipFile(file) as archive:
        data = json.loads(archive.read("data.json"))
        text = " ".join(archive.read(n).decode(errors="replace") for n in archive.namelist())
        folders = sorted(name.partition("/")[0] for name in archive.namelist())
    assert folders == ["attachments", "data.json", "mail", "mail", "mail", "photos"]
    assert [each for each in ZEBEDEE.details if each not in text.lower()] == []
    assert [each for each in PHILIPPA.details if each in text.lower()] == []
    assert holding(ZEBEDEE, before).keys() - data.keys() == {
        *("django_admin_log", "orders_orderimport", "tickets_article"),  # staff's own
        "agent_trial",
    }
    for table, column, detail in [
        ("tickets_message", "form", ZEBEDEE.new_street),
        ("orders_orderchange", "wanted", ZEBEDEE.name),
        ("agent_step", "reply", ZEBEDEE.new_street),  # in its form and its open request
    ]:
        assert any(detail in json.dumps(row[column]) for row in data[table]), column
    assert any(
        ZEBEDEE.street in str(run["goal"]["memory"]) for run in data["agent_run"] if run["goal"]
    )

    erase(person, manager)
    after = everything_stored()
    assert holding(ZEBEDEE, after) == {}
    assert holding(ZEBEDEE, files(settings.DATA_DIR, settings.MEDIA_ROOT)) == {}
    assert holding(PHILIPPA, after) == holding(PHILIPPA, before)
    assert all(after[name] == before[name] for name in STAYS_WHOLE)
    for name in ("tickets_conversation", "tickets_message", "tickets_ticket", "agent_step"):
        assert 2 * len(after[name]) == len(before[name]), name
    assert holding(PHILIPPA, files(settings.MEDIA_ROOT))  # the file that waits to be imported
    assert [*(settings.MEDIA_ROOT / "photos").iterdir()] == [
        settings.MEDIA_ROOT / Photo.objects.get().file.name
    ]
    order = Order.objects.get(number=ZEBEDEE.order)
    assert (str(order.money(order.total)), order.address_line) == ("19.99", "GB")
