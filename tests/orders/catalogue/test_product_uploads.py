from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from config.roles import MANAGER
from orders.importers import uploads
from orders.models import OrderImport, Product, SiteSettings
from tests.support.staff import hire, logged_in

pytestmark = pytest.mark.django_db
PAGE, ORDERS_PAGE = "/admin/orders/productimport/", "/admin/orders/orderimport/"
SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def manager():
    return logged_in(hire("mo", MANAGER))


def upload(client, text, page=PAGE):
    return client.post(page, {"file": SimpleUploadedFile("kites.csv", text.encode())}).url


def test_a_file_is_previewed_mapped_and_imported(manager):
    url = upload(manager, "Ware,Price,Stock\n<b>Kite</b>,19.50,3\nLine,4.00,0\n")
    assert "choose its column in the preview" in manager.get(url).text
    chosen = {"column:Ware": "name", "currency": "euro", "start": ""}
    page = manager.post(url, chosen).text
    assert ("&lt;b&gt;Kite" in page, "three-letter code" in page) == (True, True)
    assert "<td>19.50 </td>" in page
    assert OrderImport.objects.get().is_draft
    manager.post(url, chosen | {"currency": "eur"})
    uploads.work()
    assert "Products imported: 2 new, 0 updated" in manager.get(url).text
    assert [product.currency for product in Product.objects.all()] == ["EUR", "EUR"]
    assert "kites.csv" not in manager.get(ORDERS_PAGE).text
    assert manager.get(url.replace(PAGE, ORDERS_PAGE)).url == url


def test_prices_are_in_the_shops_currency_if_the_file_names_none(manager):
    SiteSettings.objects.create(currency="NOK")
    manager.post(upload(manager, "Name,Price\nKite,19.50\n"), {"start": ""})
    uploads.work()
    assert Product.objects.get().currency == "NOK"


def test_a_variation_whose_product_is_beyond_the_preview_is_no_fault(manager, monkeypatch):
    monkeypatch.setattr(uploads, "PREVIEW_ROWS", 2)
    rows = [
        "ID,Type,SKU,Name,Parent,Regular price,Attribute 1 name,Attribute 1 value(s)",
        "1,simple,L,Line,,4.00,,",
        "3,variation,K-S,Kite - S,K,9.00,Size,S",
        "2,variable,K,Kite,,,Size,S",
    ]
    url = upload(manager, "\n".join(rows))
    assert manager.get(url).context["problems"] == []
    manager.post(url, {"start": ""})
    uploads.work()
    assert Product.objects.get(name="Kite").variants.get().sku == "K-S"


@pytest.mark.parametrize(
    ("page", "text", "other"),
    [
        (PAGE, "Order number,Email,Name,Price\n1,a@example.com,Al,2\n", "orders"),
        (ORDERS_PAGE, (SAMPLES / "products.jsonl").read_text(), "products"),
        (ORDERS_PAGE, (SAMPLES / "shopify.csv").read_text(), "products"),
    ],
    ids=["orders", "lines", "table"],
)
def test_the_wrong_kind_of_file_is_sent_to_the_other_page(manager, page, text, other):
    assert f"upload it under Import {other}" in manager.get(upload(manager, text, page)).text


def test_support_staff_cannot_import(manager):
    url, support = upload(manager, "Name,Price\nKite,2\n"), logged_in(hire("sam"))
    answers = [support.get(PAGE), support.post(PAGE), support.post(url, {"start": ""})]
    assert {answer.status_code for answer in answers} == {403}
