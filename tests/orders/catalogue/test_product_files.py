import csv
import json
from pathlib import Path

import openpyxl
import pytest
from django.core.management import CommandError

from orders.catalogue.records import plain_description
from orders.models import Product, Variant
from tests.support.shop import add_order

pytestmark = pytest.mark.django_db
SAMPLES = Path(__file__).parent / "samples"
SHOPIFY, WOOCOMMERCE = SAMPLES / "shopify.csv", SAMPLES / "woocommerce.csv"


def variants(product):
    return [(v["sku"], v["options"], v["price"], v["stock"]) for v in product["variants"]]


def test_shopify_export(load, exported):
    said = load(SHOPIFY, "--currency", "eur", "--shop-url", "https://shop.example/")
    smock, table, shoe, cap = exported()
    assert "Products imported: 4 new, 0 updated." in said
    assert "not read: Image Src, Supplier" in said
    assert smock["description"] == "Waxed & warm.\nWash at <30°\nFabric: cotton, linen"
    assert (smock["url"], smock["currency"]) == ("https://shop.example/products/sail-smock", "EUR")
    assert smock["tags"] == ["rain", "café", "Smock", "Harbour", "Coats"]
    assert variants(smock) == [
        ("00417", {"Size": "S", "Lining": "None"}, "1249.50", 4),
        ("00418", {"Size": "M", "Lining": "None"}, "1249.50", 0),
        ("SS-MF", {"Size": "M", "Lining": "Fleece"}, "1299.00", None),  # sold on at 0
    ]
    assert variants(table) == [("TT-1", {}, "4.25", None)]  # not tracked
    assert [p.get("for_sale", True) for p in (smock, table, shoe, cap)] == [1, 1, 0, 0]


def test_shopify_new_titles_without_a_quantity_keep_the_stored_stock(load, exported):
    load(SHOPIFY)
    load(
        "Title,URL handle,Status,SKU,Option1 name,Option1 value,Price,Inventory tracker\n"
        ",deck-shoe,,DS-43,,43,65.00,shopify\n"
        "Boat Shoe,deck-shoe,Active,DS-42,Size,42,65.00,shopify\n"
    )
    shoe = exported()[2]
    assert (shoe["name"], shoe["description"]) == ("Boat Shoe", "Not ready")
    assert "for_sale" not in shoe
    assert variants(shoe) == [
        ("DS-42", {"Size": "42"}, "65.00", 7),
        ("DS-43", {"Size": "43"}, "65.00", None),
    ]


def test_woocommerce_export(load, exported):
    load(WOOCOMMERCE)
    rope, oar, chart, bell, flag = exported()
    assert rope["description"].splitlines() == [
        *("Three strands.", "Strong & soft.", "Cut in Málaga."),
        *("Colour: Red, Blue", "Material: Hemp"),
    ]
    assert rope["tags"] == ["knots, hitches", "hemp", "Boats", "Lines"]
    assert variants(rope) == [
        ("RP-15", {"Length": "1,5 m", "Colour": "Red"}, "12.50", 9),  # its parent's stock
        ("RP-15", {"Length": "1,5 m", "Colour": "Blue"}, "12.50", 9),  # it takes any colour
        ("RP-30", {"Length": "3 m", "Colour": "Red"}, "20.00", 2),
        ("RP-30", {"Length": "3 m", "Colour": "Blue"}, "20.00", 2),
    ]
    assert variants(oar) == [
        ("OAR", {"Size": "Short"}, "30.00", None),  # on backorder
        ("OAR-L", {"Size": "Long"}, "35.00", 0),
    ]
    assert oar["description"] == ""  # its margin is not visible
    assert variants(chart) == [("MAP-1", {}, "8.40", None)]  # its sale is over
    assert variants(bell) == [("BELL", {}, "1019.90", None)]
    assert [Variant.objects.get(sku=s).is_in_stock() for s in ("MAP-1", "BELL", "OAR")] == [
        *(True, False, None)
    ]
    assert flag["for_sale"] is False


def test_translated_titles_and_a_sale_that_has_not_started(load, exported):
    said = load(
        'ID;Typ;Name;Veröffentlicht;"Datum, an dem Angebotspreis beginnt";Bestand;Angebotspreis;'
        "Regulärer Preis;Übergeordnetes Produkt;Attribut 1 Name;Attribut 1 Wert(e)\n"
        "1;variable;Mütze;1;;;;;;Größe;S, M\n"
        "2;variation;Mütze - S;1;24.12.2099;1.200;5,00;1.019,90;id:1;Größe;S\n"
    )
    assert variants(exported()[0]) == [("", {"Größe": "S"}, "1019.90", 1200)]
    assert "line 3: Angebotspreis starts or ends later" in said


def test_a_plain_list(load, exported):
    load(
        "Artikel,SKU,Price,Qty\nTotal,T-1,€3.50,\nMug,M-1,2,5\nTotal,,5.50,5\n",
        "--column=Artikel=name",
    )
    assert [(p["name"], p["currency"], *variants(p)) for p in exported()] == [
        ("Total", "EUR", ("T-1", {}, "3.50", None)),
        ("Mug", "", ("M-1", {}, "2.00", 5)),
    ]


def test_a_plain_list_does_not_replace_a_products_variants(load):
    load(SHOPIFY)
    with pytest.raises(CommandError, match="line 2: 00417 is one of a product's variants"):
        load("Name,SKU,Stock\nSail Smock - S,00417,1\n")
    said = load("Name,SKU,Price\nTide Table,TT-1,n/a\n")
    assert "line 2: Price is 'n/a', not an amount" in said
    assert "0 new, 1 updated" in said


@pytest.mark.parametrize("sample", [SHOPIFY, WOOCOMMERCE], ids=["shopify", "woocommerce"])
def test_a_joined_workbook_and_an_export_give_the_same_catalogue(sample, load, exported, tmp_path):
    load(sample)
    wanted, book = exported(), openpyxl.Workbook()
    with sample.open() as file:
        rows = list(csv.reader(file))
    for row in [["Our products"], [], *rows, *rows]:
        book.active.append(row)
    book.save(path := tmp_path / "products.xlsx")
    for again in (path, "\n".join(map(json.dumps, wanted))):
        assert f"0 new, {len(wanted)} updated" in load(again)
        assert exported() == wanted
        Product.objects.all().delete()
        load(again)
        assert exported() == wanted


def test_json_lines_come_back_unchanged(load, exported):
    add_order("1", currency="GBP")
    bare = {"name": "Gift", "description": "", "url": "", "currency": "", "variants": []}
    lines = [*map(json.loads, (SAMPLES / "products.jsonl").read_text().splitlines()), bare]
    load("\n".join(map(json.dumps, lines)))
    assert exported() == lines
    assert list(exported()[0]["variants"][0]["options"]) == ["Size", "Colour"]


def test_the_orders_currency_only_fills_a_gap(load, exported):
    load("Name,Price\nMug,2\n", "--currency", "CHF")
    add_order("1", currency="GBP", customer={"email": "real@example.com"})
    assert "the currency is GBP" in load("Name,Price\nMug,2\nJug,3\n")
    add_order("2", currency="EUR", customer={"email": "real@example.com"})
    assert "the currency is unknown" in load("Name,Price\nPot,4\n")
    assert [product["currency"] for product in exported()] == ["CHF", "GBP", ""]


HANDLES = "Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Price,Status\n"
PARENTS = "ID,Type,SKU,Name,Parent,Stock\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HANDLES + "a,A,Size,S,,free,active", "line 2: Variant Price: 'free' is not an amount"),
        (HANDLES + "a,A,Size,S,,-1,active", "line 2: price: Input should be greater than or"),
        (HANDLES + "a,A,Size,S,,1.250,active", "use --decimal-mark"),
        (HANDLES + "a,A,Size,S,4.00638E+12,1,active", "its digits are lost"),
        (HANDLES + "a,A,Size,S,,1,paused", "line 2: Status: 'paused' is not"),
        (HANDLES + "a,A,Size,S,,1,\na,,,S,,2,", "line 3: it has the same options as line 2"),
        (HANDLES + "a,A,Size,S,,1,\na,B,,M,,2,", "line 3: line 2 has the same handle"),
        (HANDLES + "a,,Size,S,,1,", "line 2: Title is empty"),
        (HANDLES + ",,,S,,1,", "line 2: Handle is empty"),
        (HANDLES + "a,#REF!,Size,S,,1,", "a formula gave #REF!"),
        (HANDLES, "the file holds no products"),
        (PARENTS + "2,variation,,A,id:1,", "line 2: Parent: 'id:1' is not in the file"),
        (PARENTS + "1,simple,,A,,2.5", "line 2: Stock: '2.5' is not a whole number"),
        (PARENTS + "1,simple,,A,,2\n1,simple,,B,,3", "line 3: line 2 has the same ID"),
        ('{"name": "A"}\n{"name": "a"}', "line 2: 'a' is already on line 1"),
        ('{"name": "A", "url": "javascript:go()"}', "line 1: url"),
        ('{"name": "A", "variants": [{"stock": true}]}', "line 1: variants.0.stock"),
        ('{"name": "A", "variants": [{"options": {"a": "\\u0000"}}]}', "NUL"),
        ('{"number": "1"}', "use import_orders"),
        ("Name,Email,Financial Status,Lineitem price\n#1,a@b.example,paid,2", "use import_orders"),
        ("Name,Email\nSam,a@b.example", "SKU, price or stock"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(CommandError) as refusal:
        load(content + "\n")
    assert cause in str(refusal.value)
    assert not Product.objects.exists()


def test_skipping_a_bad_row_leaves_its_whole_product_out(load, exported):
    content = HANDLES + "a,A,Size,S,,1,\nb,B,Size,S,,1,\na,,,M,,x,\n"
    with pytest.raises(CommandError, match="To import the other products, use --skip-bad-rows"):
        load(content)
    assert "line 4: Variant Price" in load(content, "--skip-bad-rows")
    assert [product["name"] for product in exported()] == ["B"]


def test_a_description_loses_its_markup_and_keeps_its_lines():
    parts = '[vc_row width="1"]Soft [2 pack]\nWarm[/vc_row]', "<p>Fits\nwell</p><style>p{}</style>"
    assert plain_description(*parts) == "Soft [2 pack]\nWarm\nFits well"
