from orders.admin import imports, logs, mcp_servers, orders, products, stores  # noqa: F401  (they register pages)
