import csv
import json
import re
from datetime import datetime
from io import StringIO
from pathlib import Path

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from orders.models import Order
from tests.support.shop import ask, tools

pytestmark = pytest.mark.django_db

SAMPLES = Path(__file__).parent / "samples"
SHOPIFY = (SAMPLES / "shopify.csv").read_text("utf-8")


def exported():
    call_command("export_orders", stdout=(output := StringIO()))
    return {(order := json.loads(line))["number"]: order for line in output.getvalue().splitlines()}


def items(order):
    return [(item["name"], item["quantity"], item["unit_price"]) for item in order["items"]]


def resaved(change=str, separator=",", arrange=list):
    rows = [[change(cell) for cell in row] for row in csv.reader(StringIO(SHOPIFY))]
    csv.writer(text := StringIO(), delimiter=separator).writerows(arrange(rows))
    return text.getvalue()


@pytest.mark.both_databases
def test_a_shopify_export(load):
    assert load(SHOPIFY).endswith("not read: Id.\nOrders imported: 4 new, 0 updated.\n")
    orders = exported()
    statuses = [order["status"] for order in orders.values()]
    assert statuses == ["shipped", "pending", "cancelled", "processing"]
    first = orders["#2001"]
    assert (first["placed_at"], first["total"]) == ("2027-03-14T08:30:00Z", "1249.50")
    assert items(first) == [("Chair, oak", 1, "1200.00"), ("Café mug", 2, "24.75")]
    assert first["shipping_address"]["postal_code"] == "01067"
    assert orders["#2002"]["customer"]["phone"] == "+1 617 555 0100"
    assert load(SHOPIFY).endswith("Orders imported: 0 new, 4 updated.\n")
    assert exported() == orders


@pytest.mark.parametrize(
    "content",
    [
        SHOPIFY.encode("cp1252"),
        resaved(separator="\t").encode("utf-16"),
        resaved(lambda cell: re.sub(r"^(\d+)\.(\d\d)$", r"\1,\2", cell), ";").encode("utf-8-sig"),
        resaved(lambda cell: re.sub(r"^(\d{4})-(\d\d)-(\d\d)", r"\3/\2/\1", cell)),
        resaved(lambda cell: cell.removeprefix("'0").removeprefix("'")),
        resaved(arrange=lambda rows: [["Name", "My shop"], [], *rows, [], ["Total", "", "4"]]),
        resaved(arrange=lambda rows: [[title.upper() for title in rows[0]], *rows[1:]]),
        resaved(arrange=lambda rows: [row[::-1] for row in rows]),
        resaved(arrange=lambda rows: [*rows[:2], *rows[3:], rows[2]]),
        SHOPIFY * 2,
    ],
    ids=range(10),
)
def test_a_file_as_people_save_it_gives_the_same_orders(load, content):
    load(SHOPIFY)
    clean = exported()
    Order.objects.all().delete()
    load(content)
    assert exported() == clean


@pytest.mark.parametrize("files", [("orders", "items"), ("items", "orders")])
def test_etsy_s_two_files_complete_each_other(load, files):
    for name in files:
        load(SAMPLES / f"etsy-{name}.csv")
    shipped, waiting = exported().values()
    assert (shipped["status"], waiting["status"]) == ("shipped", "processing")
    assert (shipped["total"], shipped["customer"]["name"]) == ("55.25", "Ada O'Example")
    assert items(shipped) == [("Mug", 2, "16.00"), ("Apron", 1, "18.00")]
    address = shipped["shipping_address"]
    assert (address["postal_code"], address["country"]) == ("02155", "US")


@pytest.mark.parametrize("layout", ["rows", "packed"])
def test_woocommerce_exports(load, layout):
    load(SAMPLES / f"woocommerce-{layout}.csv")
    done, held = exported().values()
    assert (done["number"], done["status"], held["status"]) == ("501", "shipped", "pending")
    assert items(done) == [("Mug", 2, "16.00"), ("Chair", 1, "1018.00")]
    assert (done["shipping_address"]["city"], held["shipping_address"]["city"]) == ("Köln", "Leeds")


def test_a_workbook_with_typed_cells_and_merged_rows(load, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Order no.", "Date", "Total", "Product", "Qty"])
    book.active.append([7, datetime.fromisoformat("2027-03-04T09:30"), 1.125, "Mug", 2])
    book.active.append([None, None, None, "Lamp", 1])
    book.save(tmp_path / "orders.xlsx")
    load(tmp_path / "orders.xlsx")
    order = exported()["7"]
    assert (order["placed_at"], order["total"]) == ("2027-03-04T09:30:00Z", "1.125")
    assert items(order) == [("Mug", 2, None), ("Lamp", 1, None)]


def test_a_tracking_file_joins_orders_and_the_next_export_keeps_its_parcels(load):
    with pytest.raises(CommandError, match="line 2: there is no order 2001"):
        load(SAMPLES / "tracking.csv")
    for file in (SHOPIFY, SAMPLES / "tracking.csv", SHOPIFY):
        load(file)
    orders = exported()
    assert [p["status"] for p in orders["#2001"]["shipments"]] == ["in_transit", "delivered"]
    assert orders["#2004"]["status"] == "shipped"
    assert tools(ask("Where is order 2004?", "cy@example.com")) == ["get_order", "track_shipping"]


@pytest.mark.parametrize("number", ["9.20019E+21", '"9,20019E+21"', "9200190123456780000000"])
def test_a_rounded_tracking_number_is_reported_and_never_stored(load, number):
    load(SHOPIFY)
    said = load(f"order,tracking\n2001,{number}\n2004,JD01\n", "--skip-bad-rows")
    assert "line 2: tracking: a spreadsheet turned it into" in said
    assert [len(order["shipments"]) for order in exported().values()] == [0, 0, 0, 1]


def test_an_edited_export_corrects_an_order_from_a_table(load):
    load(SHOPIFY)
    load(json.dumps(exported()["#2001"] | {"total": "5.00"}))
    assert exported()["#2001"]["total"] == "5.00"


def test_an_older_export_undoes_nothing(load):
    load(SHOPIFY)
    orders = exported()
    older = SHOPIFY.replace("fulfilled,2027-03-15 16:00:00 +0100", "unfulfilled,")
    assert "1 older than what is stored" in load(older.replace("Weg 1", "Old 9"))
    assert exported() == orders


def test_day_and_month_are_settled_by_the_column_or_by_the_option(load):
    text = "order,date,shipped on\n1,03/04/2027,05/04/2027\n"
    with pytest.raises(CommandError, match=r"line 2: .*'0./04/2027'.*--date-order dmy"):
        load(text)
    load(text, "--date-order", "dmy")
    assert exported()["1"]["placed_at"].startswith("2027-04-03")
    load(text + "2,03/14/2027,\n")
    assert exported()["1"]["placed_at"].startswith("2027-03-04")


def test_unknown_titles_and_statuses_can_be_named(load):
    text = "Beleg;Stand;Amount\nA-1;Versendet;9,90\n"
    with pytest.raises(CommandError, match="--column"):
        load(text)
    columns = ["--column", "beleg=number", "--column", "Stand=status", "--column", "Amount="]
    with pytest.raises(CommandError, match='--status "Versendet=STATUS"'):
        load(text, *columns)
    load(text, *columns, "--status", "versendet=shipped")
    assert (exported()["A-1"]["status"], exported()["A-1"]["total"]) == ("shipped", None)


def test_every_bad_row_is_listed_and_nothing_is_saved(load):
    rows = [
        "1,a@example.com,5",
        "2,nope,5",
        "3,,five",
        ",b@example.com,5",
        "4,,5",
        "4,,6",
        "5,,#REF!",
    ]
    with pytest.raises(CommandError) as refusal:
        load("\n".join(["order,email,total", *rows]))
    assert sorted(re.findall(r"\n  line (\d):", str(refusal.value))) == ["3", "4", "5", "7", "8"]
    assert not Order.objects.exists()


def test_a_file_past_the_limit_is_refused_unread(load, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(CommandError, match="larger than 200 MB"):
        load(tmp_path / "huge.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SHOPIFY[:-60], "line 7: the file ends in the middle"),
        ("id,name,price\n1,Mug,3", "--column"),
    ],
    ids=["a broken download", "a list of products"],
)
def test_what_only_looks_like_a_file_of_orders_is_refused(load, text, cause):
    with pytest.raises(CommandError, match=cause):
        load(text)


@pytest.mark.parametrize(
    "text",
    [
        "order,carrier,number\n2004,UPS,1Z01",
        "Name,Courier,Tracking nr\n#2004,UPS,1Z01",
        "Order #,Date,Customer,Carrier,Tracking #\n2004,2027-05-01,Cy,UPS,1Z01\n9,,,UPS,1Z02",
        "order,carrier,tracking\n2004,UPS,1Z01\n2002,,TBD",
    ],
)
def test_tracking_files_change_only_their_orders_parcels(load, text):
    load(SHOPIFY)
    before = exported()
    load(text)
    after = exported()
    (parcel,) = after["#2004"]["shipments"]
    assert (parcel["carrier"], parcel["tracking_number"]) == ("UPS", "1Z01")
    assert after == before | {
        "#2004": before["#2004"] | {"status": "shipped", "shipments": [parcel]}
    }


def test_a_tracking_file_adds_parcels_unless_it_overwrites(load):
    load("order,status\n1,delivered")
    assert "line 3: there is no order 9" in load("order,tracking\n1,A1 / A7\n9,B1")
    load("order,tracking\n1,1Z00000002 1Z00000003")
    assert len(exported()["1"]["shipments"]) == 4
    load("order,tracking\n1,A2", "--overwrite")
    order = exported()["1"]
    assert [order["status"], *(p["tracking_number"] for p in order["shipments"])] == [
        "delivered",
        "A2",
    ]


def test_a_status_that_moves_back_needs_the_option_that_is_named(load):
    load('{"number": "1", "status": "canceled"}')
    line = '{"number": "1", "status": "processing"}'
    assert "--overwrite" in load(line)
    assert exported()["1"]["status"] == "cancelled"
    load(line, "--overwrite")
    assert exported()["1"]["status"] == "processing"


@pytest.mark.parametrize("column", ["paid at", "updated at"])
@pytest.mark.parametrize("resaved_date", ["3/14/2027 10:05", "3/14/2027"])
def test_a_correction_saved_with_shorter_dates_is_not_older(load, column, resaved_date):
    load(f"order,total,{column}\n1,5,2027-03-14 10:05:30")
    load(f"order,total,{column}\n1,6,{resaved_date}")
    load(f"order,total,{column}\n1,7,3/13/2027")
    assert exported()["1"]["total"] == "6.00"


def test_a_refunded_amount_answers_where_a_refund_is(load):
    load("Order,Email,Status,Currency,Refunded Amount\n71,a@example.com,cancelled,USD,12.50")
    run = ask("Where is my refund for order 71?", "a@example.com")
    assert "A refund of $12.50 for order 71 was issued." in run["reply"]
    assert tools(run) == ["get_order"]


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("order,status,payment status\n1,processing,completed", "status", "processing"),
        ("order,email,delivery status\n1,Al <a@example.com>,Delivered", "status", "delivered"),
        ("order,status,ship date\n1,pending,2027-05-01", "status", "pending"),
        ("order,item,qty,price,total\n1,Mug,2,3,6\n1,Cup,1,6,6", "total", "12.00"),
        ("order,item,qty,price,total\n1,Mug,2,3,9\n1,Cup,1,3,9", "total", "9.00"),
        ("order,Total (EUR)\n1,4", "total", "4.00"),
        ("order,date\n1,5. März 2027", "placed_at", "2027-03-05T00:00:00Z"),
        ("order,date\n1,13/03/2027 10.30", "placed_at", "2027-03-13T10:30:00Z"),
    ],
)
def test_what_a_table_of_one_s_own_means(load, text, field, value):
    load(text)
    assert exported()["1"][field] == value


def test_woocommerce_s_name_column_is_the_item_s(load):
    titles = "Order Number,First Name (Billing),Email (Billing),Item #,Name,Item Cost,Gift"
    assert "columns that were not read: Item #, Gift." in load(f"{titles}\n1,Al,,1,Mug,4,no")
    order = exported()["1"]
    assert (order["customer"]["name"], items(order)) == ("Al", [("Mug", None, "4.00")])


def test_json_lines_never_store_a_rounded_tracking_number(load):
    with pytest.raises(CommandError, match=r"line 1: .* has lost its digits"):
        load('{"number": "1", "shipments": [{"tracking_number": 9.20019E+21}]}')
