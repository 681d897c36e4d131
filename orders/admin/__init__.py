from orders.admin import orders, stores, watches, webhooks  # noqa: F401  (they register their pages)
