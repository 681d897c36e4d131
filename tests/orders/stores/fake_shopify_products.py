"""The products of the local Shopify, in the shape of the 2026-10 schema."""

import re
from datetime import datetime

from tests.orders.stores.fake import now

LONG_AGO = "2026-03-01T09:00:00Z"


def page_of(rows, size, after=None):
    start = int(after or 0)
    info = {"hasNextPage": start + size < len(rows), "endCursor": str(start + size)}
    return {"nodes": rows[start : start + size], "pageInfo": info}


def number_in(gid, kind):
    return int(gid.removeprefix(f"gid://shopify/{kind}/"))


def changed(rows, query):
    since = re.fullmatch("updated_at:>='(.+)'", query)[1] if query else LONG_AGO
    read = datetime.fromisoformat
    return [row for row in rows if read(row["updatedAt"]) >= read(since)]


class Products:
    """A variant and its inventory item have the product's id times 1,000, plus their place."""

    def add_product(self, number, title="Mug", sizes=("S", "L"), **fields):
        variants = [
            {
                "id": f"gid://shopify/ProductVariant/{number * 1000 + place}",
                "sku": f"{title}-{size}".upper() if size else None,
                "title": size or "Default Title",
                "selectedOptions": [
                    {"name": "Size" if size else "Title", "value": size or "Default Title"}
                ],
                "price": "20.00",
                "inventoryQuantity": 5,
                "inventoryPolicy": "DENY",
                "inventoryItem": {"tracked": True},
            }
            for place, size in enumerate(sizes or [None])
        ]
        self.products[number] = {
            "id": f"gid://shopify/Product/{number}",
            "title": title,
            "handle": f"product-{number}",
            "descriptionHtml": "",
            "status": "ACTIVE",
            "tags": [],
            "onlineStoreUrl": f"https://shop.example/products/product-{number}",
            "updatedAt": LONG_AGO,
            "variants": variants,
            **fields,
        }
        return variants

    def edit_product(self, number, **fields):
        self.products[number] |= {"updatedAt": now().isoformat(), **fields}

    def variants(self):
        return [v | {"product": p} for p in self.products.values() for v in p["variants"]]

    def product_node(self, product):
        self.products_served.append(number_in(product["id"], "Product"))
        return product | {"variants": page_of(product["variants"], 25)}

    def on_products(self, query, after):
        page = page_of(changed(self.products.values(), query), 10, after)
        page["nodes"] = list(map(self.product_node, page["nodes"]))
        return {"shop": {"currencyCode": "USD"}, "products": page}

    def on_product(self, id):
        product = self.products.get(number_in(id, "Product"))
        return {"shop": {"currencyCode": "USD"}, "product": product and self.product_node(product)}

    def on_morevariants(self, id, after):
        variants = self.products[number_in(id, "Product")]["variants"]
        return {"product": {"variants": page_of(variants, 250, after)}}

    def on_stockedas(self, id):
        product = self.products.get(number_in(id, "InventoryItem") // 1000)
        return {"inventoryItem": product and {"variants": {"nodes": [{"product": product}]}}}

    def on_variant(self, id):
        return {"productVariant": next((v for v in self.variants() if v["id"] == id), None)}

    def on_findvariants(self, query):
        """Shopify's search is loose: it ignores letter case and matches parts of a value."""
        by_sku, phrase = re.fullmatch(r'(sku:)?"((?:[^"\\]|\\.)*)"', query).groups()
        words = re.sub(r"\\(.)", r"\1", phrase).lower()
        found = [
            each
            for each in self.variants()
            if words in (each["sku"] or "" if by_sku else each["product"]["title"]).lower()
        ]
        return {"productVariants": page_of(found, 250)}
