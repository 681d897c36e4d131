from orders.stores.woocommerce.client import WooCommerce

__all__ = ["WooCommerce"]
