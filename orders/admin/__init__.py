from orders.admin import orders  # noqa: F401  (they register their pages)
