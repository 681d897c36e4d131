from orders.admin import imports, orders, stores, watches, webhooks  # noqa: F401  (they register their pages)
