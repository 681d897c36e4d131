import pytest

from orders.catalogue import find_variant, saving
from orders.catalogue.records import ProductRecord
from orders.catalogue.saving import save_products, take_off_sale
from orders.models import Product, Store, Variant

pytestmark = pytest.mark.django_db
PAGE = "https://shop.example/products/"


def record(name="Mug", skus="", **fields):
    variants = [{"sku": sku, "options": {"Size": sku}} for sku in skus]
    return ProductRecord(**{"name": name, "variants": variants} | fields)


def store(name="Shop"):
    return Store.objects.create(name=name, platform="shopify", address=f"{name}.example")


@pytest.mark.parametrize(
    ("stored", "new", "is_same"),
    [
        (record(), record("MUG"), True),
        (record(skus="A"), record(skus="B"), True),
        (record(skus="ABC"), record("Cup", "A"), True),
        (record(skus="A", handle="mug"), record("Cup", "B", url=PAGE + "mug"), True),
        (record(skus="AB", handle="mug"), record("Cup", "AB", handle="cup"), True),
        (record(external_id="7"), record("Cup", external_id="7"), True),
        (
            record(url="https://shop.example/?p=1"),
            record("Cup", url="https://shop.example/?p=1"),
            True,
        ),
        (record(handle="mug"), record(handle="mug-1"), False),
        (record(external_id="7"), record(external_id="8"), False),
        (record(skus="AB", handle="mug"), record("Set", "A", handle="set"), False),
        (record(skus="A", external_id="7"), record("Hat", "B", external_id="7"), False),
        (record(skus="A", url=PAGE), record("Hat", "B", url=PAGE), False),
        (record("🙂"), record("🙃"), False),
    ],
)
def test_a_product_is_recognised_again(stored, new, is_same):
    save_products([stored])
    save_products([new])
    assert Product.objects.count() == (1 if is_same else 2)


@pytest.mark.parametrize("batch", [1, 500])
def test_namesakes_in_one_file_stay_apart_in_any_order(batch, monkeypatch):
    monkeypatch.setattr(saving, "BATCH_VARIANTS", batch)
    records = [record(skus="A"), record(skus="B"), record("Cup", "A")]
    save_products(records)
    before = list(Variant.objects.values())
    save_products(reversed(records))
    assert len(before) == 3
    assert list(Variant.objects.values()) == before


def test_a_store_takes_over_a_files_product_but_not_another_stores():
    save_products([record(skus="A", handle="mug")])
    one, other = store(), store("Other")
    synced = record("Cup", "A", url=PAGE + "mug", external_id="1")
    save_products([synced, synced], one)
    save_products([record("Cup", "A", external_id="99")])
    assert list(Product.objects.values_list("store", "external_id")) == [(one.pk, "1")]
    save_products([record("Cup", "A", external_id="2")], one)
    save_products([synced], other)
    assert Product.objects.count() == 3


def test_a_deleted_product_is_off_sale_until_the_store_has_it_again():
    save_products([record(skus="A", external_id="1")], shop := store())
    assert take_off_sale(store("Other"), ["1"]) == 0
    assert take_off_sale(shop, ["1"]) == 1
    assert not Product.objects.get().is_for_sale
    save_products([record(skus="A", external_id="2")], shop)
    assert Product.objects.get().is_for_sale


def test_what_is_left_out_is_kept_but_missing_variants_go():
    known = [{"sku": sku, "price": "2", "stock": 3} for sku in "ABCD"]
    save_products([record(description="Tall", variants=known)])
    changes = [{"sku": "A"}, {"sku": "B", "stock": None}, {"sku": "C", "available": False}]
    save_products([record(variants=[*changes, {"sku": "E"}])])
    save_products([record(variants=[{"sku": "F"}], lists_every_variant=False)])
    save_products([record()])
    assert list(Variant.objects.values_list("sku", "price", "stock", "available")) == [
        *[("A", 2, 3, None), ("B", 2, None, None), ("C", 2, None, False)],
        *[("E", None, None, None), ("F", None, None, None)],
    ]
    assert Product.objects.get().description == "Tall"
    save_products([record(description="")])
    assert Product.objects.get().description == ""


def test_a_variant_is_found_by_its_new_name_after_a_rename():
    save_products([record(skus="AB")])
    save_products([record("Cup", "A", lists_every_variant=False)])
    assert find_variant("", "Cup - B").sku == "B"
    product = Product.objects.get()
    product.name = "Beaker"
    product.save()
    assert find_variant("", "Beaker (B)").sku == "B"
