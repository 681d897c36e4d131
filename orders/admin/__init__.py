from orders.admin import imports, logs, orders, stores  # noqa: F401  (they register their pages)
