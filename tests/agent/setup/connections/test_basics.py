from datetime import UTC, datetime, timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from agent.analyst.sql.query import run_query
from agent.models import DaySummary
from agent.setup.connections import status
from config import tasks
from config.lib.shop_time import shop_time
from orders.models import Order, Product, SiteSettings
from tests.support.staff import logged_in
from tickets.models import Conversation, DeskSettings

BASICS = {"shop_name": "Lamps", "time_zone": "Asia/Jakarta", "currency": "CAD"}


@pytest.fixture
def load(db, tmp_path):
    def run(text, command="import_orders"):
        (file := tmp_path / "file.csv").write_text(text)
        call_command(command, file, stdout=StringIO(), stderr=StringIO())

    return run


@pytest.mark.django_db(transaction=True)  # the analyst reads through a connection of its own
def test_the_saved_zone_holds_in_pages_commands_tasks_and_sql(press, manager, load):
    assert not status.basics().is_set
    press("basics", **BASICS)
    assert status.basics().is_set
    assert DeskSettings.current().shop_name == "Lamps"
    hours = reverse("admin:tickets_desksettings_changelist")
    assert "time zone Asia/Jakarta" in logged_in(manager).get(hours, follow=True).text

    load("number,email,order date\n1,a@example.com,2026-12-02 01:00\n")
    assert Order.objects.get().placed_at == datetime(2026, 12, 1, 18, tzinfo=UTC)
    with shop_time():
        assert "2026-12-02" in str(run_query("SELECT day FROM orders", timezone.localdate()))

    evening = (timezone.now() - timedelta(days=3)).replace(hour=20)
    Conversation.objects.filter(pk=Conversation.objects.create().pk).update(created_at=evening)
    tasks.run("agent.review.dashboard.summaries.refresh")
    assert (DaySummary.objects.get().day - evening.date()).days == 1
    press("basics", **BASICS | {"time_zone": "UTC"})
    tasks.run("agent.review.dashboard.summaries.refresh")
    assert DaySummary.objects.get().day == evening.date()


def test_the_environments_zone_wins_with_no_query(press, settings, django_assert_num_queries):
    press("basics", **BASICS)
    settings.TIME_ZONE, settings.GIVEN_VARIABLES = "Europe/Oslo", {"DESKHAND_TIME_ZONE"}
    page = press("basics", **BASICS | {"time_zone": "UTC"})
    assert "<code>DESKHAND_TIME_ZONE</code>" in page
    assert 'name="time_zone"' not in page
    with django_assert_num_queries(0), shop_time():
        assert timezone.get_current_timezone_name() == "Europe/Oslo"


@pytest.mark.parametrize(
    ("shops", "title", "amounts", "expected"),
    [
        ("", "", ["5", "6"], ["", ""]),
        ("CAD", "", ["5", "$6"], ["CAD", "CAD"]),
        ("SEK", "", ["5 kr", "6"], ["SEK", "SEK"]),
        ("EUR", "", ["5", "$6"], ["", ""]),
        ("CAD", "", ["5", "£6"], ["", "GBP"]),
        ("EUR", " ($)", ["5", "6"], ["", ""]),
    ],
)
def test_the_shops_currency_is_for_files_that_name_none(load, shops, title, amounts, expected):
    SiteSettings.objects.create(currency=shops)
    rows = "".join(f"N{at},{amount}\n" for at, amount in enumerate(amounts))
    load(f"Order number,Total{title}\n{rows}")
    load(f"Name,Price{title}\n{rows}", "import_products")
    for table in (Order, Product):
        assert list(table.objects.order_by("pk").values_list("currency", flat=True)) == expected


def test_a_stored_currency_is_kept(load):
    SiteSettings.objects.create(currency="CAD")
    load("number,total,currency\n1,5,GBP\n")
    load("number,total\n1,7\n2,7\n")
    assert dict(Order.objects.values_list("number", "currency")) == {"1": "GBP", "2": "CAD"}
