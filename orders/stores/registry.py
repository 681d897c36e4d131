"""The table of the kinds of store. A new kind is one line in `PLATFORMS`."""

from orders.models import Store
from orders.stores.platform import Platform
from orders.stores.shopify.client import Shopify
from orders.stores.woocommerce.client import WooCommerce

PLATFORMS: dict[str, type[Platform]] = {
    "shopify": Shopify,
    "woocommerce": WooCommerce,
}


def platform_of(store: Store) -> Platform:
    return PLATFORMS[store.platform](store)
