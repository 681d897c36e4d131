import pytest

from agent.core.facts import Principal
from agent.core.goal import Goal
from agent.core.state import State
from agent.search.products import CANDIDATES
from agent.tools.products import search_products
from agent.tools.tool import Context
from orders.catalogue.saving import save_products
from orders.models import Variant
from tests.support.products import add_catalogue, cardigan, record
from tests.support.shop import NOW

pytestmark = [pytest.mark.django_db, pytest.mark.both_databases]


def search(query, language="en"):
    state = State(Goal(query, language=language), Principal())
    return search_products.function(Context(state, None, NOW), query)


def names(query, language="en"):
    found = search(query, language).fact
    return [each.name for each in found.products] if found else []


def test_a_product_is_found_by_any_of_its_words_however_they_are_written():
    add_catalogue()
    save_products([record("羊毛围巾"), record("Gestreifte Jacke"), record("Rain Coat")])
    best = {
        "Hi, I'm wondering whether you have any cardigans for my aunt?": "Harbour Cardigan",
        "cardgian": "Harbour Cardigan",
        "something teal": "Harbour Cardigan",
        "horn buttons": "Harbour Cardigan",
        "is ha-teal-m there": "Harbour Cardigan",
        "t-shirts": "Pocket Tee",
        "summer": "Pocket Tee",
        "pocket": "Pocket Tee",
        "shirt": "Oxford Shirt",
        "alpaca scarves": "Alpaca Scarf",
        "creme tea pot": "Crème Teapot",
        "raincoats": "Rain Coat",
    }
    assert {query: names(query)[0] for query in best} == best
    assert names("有围巾吗", "zh-hans") == ["羊毛围巾"]
    assert names("Haben Sie Jacken?", "de") == ["Gestreifte Jacke"]
    for query in ("telescope", "what is it?", "%", "'; --", "\0", "anorak", "SE", "Secret Anorak"):
        assert names(query) == [], query


def test_an_exact_sku_or_name_gives_that_product_whole():
    add_catalogue()
    for query in ("HA-TEAL-L", "Harbour Cardigan - Teal / L", "harbour cardigan"):
        (found,) = search(query).fact.products
        assert (found.name, len(found.variants), found.left_out) == ("Harbour Cardigan", 8, None)


def test_a_large_product_is_cut_around_the_variant_named():
    sizes = {"Width": [f"W{n}" for n in range(12)], "Length": [f"L{n}" for n in range(12)]}
    save_products([record("Chinos", options=sizes, sold_out=["CH-W10-L10"])])
    for query in ("CH-W11-L11", "chinos in w11 l11 please"):
        seen = search(query)
        variants = seen.fact.products[0].variants
        assert (len(variants), variants[0].sku) == (100, "CH-W11-L11")
        assert all({"W11", "L11"} & set(each.options.values()) for each in variants[:23])
        assert "Variants: 144 (143 in stock, 1 sold out). 44 of them are not listed" in seen.summary


def test_the_summary_gives_no_count_of_stock_and_says_what_is_unknown():
    assert "No catalogue is on record" in search("cardigan").summary
    add_catalogue()
    summary = search("cardigan").summary
    assert 'Sold out: "Teal / XL" SKU "HA-TEAL-XL"' in summary
    assert "37" not in summary
    assert "1 stock unknown" in search("scarf").summary


def test_a_change_shows_at_once():
    save_products([cardigan()])
    Variant.objects.update(price=60)
    assert "Price: 60.00 USD" in search("cardigan").summary
    save_products([cardigan().model_copy(update={"name": "Harbour Wrap"})])
    assert (names("wraps"), names("cardigan")) == (["Harbour Wrap"], [])
    save_products([cardigan().model_copy(update={"for_sale": False})])
    assert names("harbour") == names("HA-TEAL-M") == []


def test_a_name_of_common_words_is_found_beyond_the_products_that_each_word_reads():
    others = [f"{name} {n}" for n in range(CANDIDATES + 1) for name in ("Wool Hat", "Silk Coat")]
    save_products(record(name, variants=[]) for name in [*others, "Long Lined Wool Coat"])
    assert names("any wool coats?")[0] == "Long Lined Wool Coat"
