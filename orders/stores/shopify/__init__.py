from orders.stores.shopify.client import Shopify

__all__ = ["Shopify"]
