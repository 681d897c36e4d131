"""Exports of marketplaces and site builders, and what a file leaves unknown."""

import json
import zipfile
from datetime import date

import openpyxl
import pytest
from django.core.management import CommandError

from orders.changes.kinds.returns import last_return_day
from orders.models import Order, ShopPolicy
from tests.orders.importers.test_order_files import SAMPLES, exported, items

pytestmark = pytest.mark.django_db


def summary(order):
    address = order["shipping_address"]
    return order | address | {"items": items(order), "name": order["customer"]["name"]}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "amazon-quote-in-name.txt",
            [
                {"items": [('"Oak shelf', 1, "30.00")], "status": "unknown"},
                {"city": "Austin"},
                {"items": [('Pan 12"', 1, "20.00")]},
            ],
        ),
        ("amazon-quoted-word.txt", [{"items": [('"Hello" doormat', 1, "30.00")]}, {}]),
        ("amazon-order-report.txt", [{"items": [("Mug", 3, "10.00")], "status": "processing"}]),
        ("amazon-equal-amounts.csv", [{"total": "800.00", "postal_code": "411001"}]),
        ("amazon-line-amounts.csv", [{"total": "700.00"}]),
        ("amazon-status.csv", [{"status": "delivered"}]),
        ("ebay-orders-report.csv", [{"status": "shipped"}, {"status": "processing"}]),
        (
            "ebay-empty-order-id.csv",
            [{"number": "301", "status": "shipped", "name": "Bo Sample", "line1": "2 Sample Road"}],
        ),
        ("ebay-footer-dated.csv", [{"number": "301"}]),
        (
            "ebay-transactions.csv",
            [{"placed_at": "2026-12-20T00:00:00Z", "total": "14.50", "currency": "USD"}],
        ),
        (
            "weebly-unread-columns.csv",
            [{"status": "shipped", "line1": "4 Sample Marg", "country": "IN", "total": "500.00"}],
        ),
    ],
)
def test_an_export_is_read(load, name, expected):
    load(SAMPLES / name)
    for order, fields in zip(exported().values(), expected, strict=True):
        assert {field: summary(order)[field] for field in fields} == fields


def test_the_return_window_runs_from_the_delivered_date(load):
    load(SAMPLES / "delivered-date.csv")
    load("order,total,status,delivery date\n1,5,delivered,2026-12-18\n2,5,shipped,2026-12-18")
    days = [last_return_day(order, ShopPolicy()) for order in Order.objects.order_by("number")]
    assert days == [date(2027, 1, 17), None, date(2027, 1, 17)]


def test_unread_columns_are_named_with_what_is_unknown_and_can_be_mapped(load):
    spare = [f"Extra {n}" for n in range(30)]
    text = f"order,item,payment status,Gone,How many,{','.join(spare)}\n1,Mug,paid,2026-12-01,4\n"
    said = load(text)
    assert "columns that were not read: Gone, How many." in said
    assert 'the status of 1 order; if a column holds it, use --column "TITLE=status"' in said
    assert "the quantities of 1 order" in said
    before = exported()
    assert (before["1"]["status"], items(before["1"])) == ("unknown", [("Mug", None, None)])
    load(json.dumps(before["1"]))
    assert exported() == before
    load(text, "--column", "Gone=shipped_at", "--column", "How many=item_quantity")
    assert (exported()["1"]["status"], items(exported()["1"])) == ("shipped", [("Mug", 4, None)])


@pytest.mark.parametrize(
    ("words", "status", "count"),
    [
        (["Shipped - Picked Up"], "shipped", 1),
        (["Shipped - Returned to Seller"], "returned", 1),
        (["Pending - Waiting for Pick Up"], "pending", 1),
        (["Cancelled", "Shipped"], "shipped", 1),
        (["Delivered", "Processing"], "shipped", 2),
    ],
)
def test_the_lines_statuses_give_the_orders(load, words, status, count):
    load("order,sku,status\n" + "\n".join(f"1,S{n},{word}" for n, word in enumerate(words)))
    assert (exported()["1"]["status"], len(exported()["1"]["items"])) == (status, count)


@pytest.mark.parametrize(
    ("titles", "first", "second", "discount", "paid"),
    [
        ("discount,shipping,order total", "10,5,95", "10,5,95", "10.00", [None, None]),
        ("discount,order total", "5,90", "5,90", "10.00", ["55.00", "35.00"]),
        ("discount,order total", "0.1,90", "0.1,90", None, [None, None]),
        ("discount amount,order total", "10,100", ",", None, [None, None]),
        ("discount amount,lineitem discount", "28,20", ",0", "28.00", ["36.00", "36.00"]),
    ],
    ids=["the order's", "each line's", "a rate", "already in the prices", "both"],
)
def test_a_discount_is_read_as_the_sums_show(load, titles, first, second, discount, paid):
    load(f"order,item,qty,price,{titles}\n1,Mug,2,30,{first}\n1,Pan,1,40,{second}")
    order = exported()["1"]
    assert order.get("discount_amount") == discount
    assert [item.get("paid") for item in order["items"]] == paid


def test_one_order_with_different_amounts_shows_that_they_are_the_lines(load):
    said = load("order,item,amount\n1,Mug,4\n1,Pan,4\n2,Mug,4\n2,Cup,3")
    assert [order["total"] for order in exported().values()] == ["8.00", "7.00"]
    assert "amount was read as each line's amount" in said


def test_fees_in_a_list_of_transactions_are_not_orders(load):
    load("Type,Order number,Gross transaction amount\nOrder,1,9\nShipping label,1,-4\nPayout,--,-5")
    assert [order["total"] for order in exported().values()] == ["9.00"]


@pytest.mark.parametrize("cell", ["NaN", "n/a"])
def test_an_amount_that_is_no_number_is_reported(load, cell):
    assert f"line 2: total is '{cell}', not an amount" in load(f"order,status,total\n1,paid,{cell}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("order,currency\n1,Dollars", "currency: 'Dollars' is not a currency's three-letter code"),
        ('{"number": "1", "currency": "$"}', "not a currency's three-letter code"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "an image"),
        (bytes(range(256)), "another kind of file"),
    ],
    ids=range(4),
)
def test_a_refusal_names_its_cause(load, content, cause):
    with pytest.raises(CommandError, match=cause):
        load(content)


@pytest.mark.parametrize(
    ("cells", "cause"), [(1_500_000, "100 times larger"), (210_000, "more than 200,000 parts")]
)
def test_a_workbook_with_a_huge_row_is_refused_before_it_is_built(load, tmp_path, cells, cause):
    openpyxl.Workbook().save(tmp_path / "empty.xlsx")
    sheet = f"<worksheet><sheetData><row>{'<c/>' * cells}</row></sheetData></worksheet>"
    with (
        zipfile.ZipFile(tmp_path / "empty.xlsx") as empty,
        zipfile.ZipFile(tmp_path / "huge.xlsx", "w", zipfile.ZIP_DEFLATED) as huge,
    ):
        for name in empty.namelist():
            huge.writestr(name, sheet if name.endswith("sheet1.xml") else empty.read(name))
    with pytest.raises(CommandError, match=cause):
        load(tmp_path / "huge.xlsx")


def test_rows_that_a_spreadsheet_pulled_into_one_cell_are_refused(load):
    resaved = 'order,item,quantity,city\n1,"Oak shelf\t1\tBoston\n2\tPan 12",1,Denver\n'
    with pytest.raises(CommandError, match="line 2: a stray quote has pulled other rows"):
        load(resaved)


def test_a_stray_quote_is_reported_once(load):
    assert load(SAMPLES / "amazon-quote-in-name.txt").count("line 2: a stray quote") == 1
