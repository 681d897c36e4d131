from orders.admin import imports, logs, orders, products, stores  # noqa: F401  (they register pages)
