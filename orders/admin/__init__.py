from orders.admin import orders, stores  # noqa: F401  (they register their pages)
