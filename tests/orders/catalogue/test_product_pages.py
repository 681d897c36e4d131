from pathlib import Path

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from config.roles import MANAGER
from orders.catalogue import find_variant
from orders.models import Product, ProductWord
from tests.support.staff import hire, logged_in

pytestmark = pytest.mark.django_db
SAMPLES = Path(__file__).parent / "samples"
LIST = "/admin/orders/product/"


@pytest.fixture(autouse=True)
def _catalogue(load):
    load(SAMPLES / "shopify.csv", "--currency", "EUR")


def page_of(name):
    return f"{LIST}{Product.objects.get(name=name).pk}/change/"


def test_support_searches_and_reads_but_cannot_edit():
    desk = logged_in(hire("sam"))
    text = desk.get(LIST).text
    for shown in ("1249.50 to 1299.00 EUR", "1 of 3 variants in stock, 1 unknown", "7 in stock"):
        assert shown in text
    searches = {"FLEECE m": ["Sail Smock"], "fleece s": [], "ds-4": ["Deck Shoe"], "%": [], "(": []}
    for words, names in searches.items():
        assert [p.name for p in desk.get(LIST, {"q": words}).context["cl"].result_list] == names
    assert "Size: M; Lining: Fleece" in desk.get(page_of("Sail Smock")).text
    assert desk.post(page_of("Sail Smock"), {"name": "Mine"}).status_code == 403


def test_queries_do_not_grow_with_rows(load):
    desk = logged_in(hire("sam"))

    def queries(url):
        with CaptureQueriesContext(connection) as made:
            assert desk.get(url).status_code == 200
        return len(made)

    few = queries(LIST)
    load(SAMPLES / "woocommerce.csv")
    assert queries(LIST) <= few
    one = queries(page_of("Deck Shoe"))
    assert queries(page_of("Sail Smock")) <= one


def test_a_manager_renames_a_product_and_edits_its_options():
    desk, variant = logged_in(hire("kim", MANAGER)), find_variant("DS-42", "")
    url = page_of("Deck Shoe")
    form = {"name": "Boat Shoe", "currency": "gbp", "tags": "deck; leather", "is_for_sale": "on"}
    form |= {"variants-TOTAL_FORMS": 1, "variants-INITIAL_FORMS": 1, "variants-0-id": variant.pk}
    assert "Write each option once" in desk.post(url, form | {"variants-0-options": "43"}).text
    assert desk.post(url, form | {"variants-0-options": "Size: 43; wide"}).status_code == 302
    edited = find_variant("", "Boat Shoe - 43 wide")
    assert (edited, edited.options, edited.stock) == (variant, [["Size", "43; wide"]], None)
    assert (edited.product.tags, edited.product.currency) == (["deck", "leather"], "GBP")
    assert ProductWord.objects.filter(product=edited.product, word="boat").exists()
