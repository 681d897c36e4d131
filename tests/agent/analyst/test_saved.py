from datetime import date

import pytest

from agent.analyst.questions import saved_questions
from agent.analyst.sql.query import run_query
from orders.importers.status_words import StatusWords
from orders.models import Customer, Order
from tests.agent.analyst.conftest import parcel
from tests.support.shop import add_order

pytestmark = pytest.mark.both_databases

TODAY = date(2027, 5, 20)
FAILED = StatusWords({}).order("Failed")
ORDERS = [
    ("01-10", "delivered", "100", parcel("dhl", "delivered", "2027-01-15", "2027-01-18T09:00Z")),
    ("03-10", "delivered", "50", parcel("DHL", "delivered", "2027-03-15", "2027-03-14T09:00Z")),
    ("03-11", "delivered", "30", parcel("D hl", "delivered", "2027-03-15")),
    ("05-10", "shipped", "20", parcel("Dhl", "in_transit", "2027-05-20")),
    ("05-11", "shipped", "10", parcel("öpost", "in_transit", "2027-05-25")),
    ("05-12", "shipped", "10", parcel("öPost", "unknown", "2027-05-15")),
    ("03-12", FAILED, "400", None),
    ("04-12", "cancelled", "900", None),
]


@pytest.fixture(scope="module")
def answers(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        for day, status, total, shipment in ORDERS:
            add_order(
                day,
                placed_at=f"2027-{day}T12:00Z",
                status=status,
                currency="EUR",
                total=total,
                items=[{"name": "Jug", "quantity": 1}],
                shipments=[shipment] if shipment else [],
            )
        try:
            return {each.name: run_query(each.sql, TODAY).rows for each in saved_questions()}
        finally:
            for table in (Order, Customer):
                table.objects.all().delete()


def test_sales_keep_empty_months_and_leave_out_failed_payments(answers, db):
    assert [(month, sales) for month, _, sales, _ in answers["sales_trend"]] == [
        ("2026-12", 0),
        ("2027-01", 100),
        ("2027-02", 0),
        ("2027-03", 80),
        ("2027-04", 0),
        ("2027-05", 40),
    ]
    assert [row[2] for row in answers["order_value"]] == [None, 100, None, 40, None, 13.33]
    assert answers["best_sellers"] == (("Jug", 5),)
    assert (len(answers["daily_orders"]), len(answers["ratings"])) == (30, 6)
    assert answers["daily_orders"][-1] == ("2027-05-20", 0)


def test_a_carrier_is_judged_on_the_parcels_whose_result_is_known(answers, db):
    assert answers["late_carriers"] == (("DHL", 50, 1, 2, 2), ("öPost", None, None, 0, 2))
