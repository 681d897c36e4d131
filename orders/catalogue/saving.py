"""Saves product records. Files and stores both write through it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from django.db import transaction

from orders.catalogue.index import index_products
from orders.catalogue.matching import match_products, match_variants
from orders.catalogue.records import ProductRecord, VariantRecord
from orders.models import Product, ProductWord, Store, Variant
from orders.numbers import name_key
from orders.records.batch import WatchedRows
from orders.records.saving import Saved

BATCH_VARIANTS = 500  # SQLite has one write lock, and chat needs it between batches


def save_products(
    records: Iterable[ProductRecord], store: Store | None = None, *, usual_currency: str = ""
) -> Counter[Saved]:
    """Creates or updates products, in one transaction for each batch.

    What a record leaves out is kept, but variants that are missing from its list are deleted.
    Two records of one call are two products, unless a store gives them the same id.
    `usual_currency` is only for a product that would otherwise have none.
    """
    counts = Counter[Saved]()
    saved: set[int] = set()
    for batch in batches(records):
        if store:
            batch = list({each.external_id or at: each for at, each in enumerate(batch)}.values())
        counts.update(_save_batch(batch, store, usual_currency, saved))
    return counts


def take_off_sale(store: Store, external_ids: Collection[str]) -> int:
    """Hides the products that the store has deleted, and returns how many there were.

    They lose their ids, so that one which the shop makes again is recognised and has no twin.
    """
    products = store.products.filter(external_id__in=external_ids).exclude(external_id="")
    ProductWord.objects.filter(product__in=products).delete()
    return products.update(is_for_sale=False, external_id="")


def batches(records: Iterable[ProductRecord]) -> Iterator[list[ProductRecord]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        if (size := size + (len(record.variants) or 1)) >= BATCH_VARIANTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@transaction.atomic
def _save_batch(
    records: list[ProductRecord], store: Store | None, usual_currency: str, saved: set[int]
) -> list[Saved]:
    if store:  # a webhook and a sync must not both create a product
        Store.objects.select_for_update(no_key=True).values("pk").get(pk=store.pk)
    ids = match_products(records, store, saved)
    stored = Product.objects.select_for_update().order_by("pk").in_bulk(ids.values())
    stored_variants = list(Variant.objects.filter(product__in=stored))
    variants_of = defaultdict(list)
    for variant in stored_variants:
        variants_of[variant.product_id].append(variant)
    watched = [WatchedRows(Product, stored.values()), WatchedRows(Variant, stored_variants)]

    products = [stored.get(ids.get(at, 0)) or Product() for at in range(len(records))]
    outcomes = [Saved.UPDATED if product.pk else Saved.CREATED for product in products]
    for product, record in zip(products, records, strict=True):
        _merge_product(product, record, store)
        product.currency = product.currency or usual_currency
    Product.objects.bulk_create(product for product in products if not product.pk)
    variants = [
        variant
        for product, record in zip(products, records, strict=True)
        for variant in _merged_variants(product, variants_of[product.pk], record, store)
    ]
    gone = {each.pk for each in stored_variants} - {each.pk for each in variants}
    Variant.objects.filter(pk__in=gone).delete()
    Variant.objects.bulk_create(variant for variant in variants if not variant.pk)
    for rows in watched:
        rows.write()
    index_products(products, variants)
    saved.update(product.pk for product in products)
    return outcomes


def _merge_product(product: Product, record: ProductRecord, store: Store | None) -> None:
    given = record.model_fields_set
    for name in given.intersection(("name", "description", "url", "currency", "tags")):
        setattr(product, name, getattr(record, name))
    if "for_sale" in given:
        product.is_for_sale = record.for_sale
    elif store and record.external_id != product.external_id:
        product.is_for_sale = True  # it is new to the store, or back in it
    product.key = name_key(product.name)
    product.handle = record.known_handle or product.handle
    if store or not product.store_id:  # a file cannot change a store's own ids
        product.store = store
        product.external_id = record.external_id or product.external_id


def _merged_variants(
    product: Product, stored: list[Variant], record: ProductRecord, store: Store | None
) -> list[Variant]:
    """Returns all the variants that the product has from now on. It always has one."""
    matches = match_variants(record, stored)
    variants = []
    for at, each in enumerate(record.variants):
        variants.append(variant := matches.get(at) or Variant())
        _merge_variant(variant, each)
        if each.external_id and (store or not product.store_id):
            variant.external_id = each.external_id
    if not (variants and record.lists_every_variant):
        matched = set(matches.values())
        variants += [variant for variant in stored if variant not in matched]
    variants = variants or [Variant()]
    for variant in variants:
        variant.product = product
        variant.key = name_key(variant.name)
    return variants


def _merge_variant(variant: Variant, record: VariantRecord) -> None:
    given = record.model_fields_set
    variant.sku = record.sku or variant.sku
    if "options" in given:
        variant.options = [list(pair) for pair in record.options.items()]
    if "price" in given:
        variant.price = record.price
    if "stock" in given or "available" in given:  # an old count must not outlive a new "sold out"
        variant.stock, variant.available = record.stock, record.available
