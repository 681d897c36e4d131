"""WooCommerce: its REST API v3 and its webhooks."""
