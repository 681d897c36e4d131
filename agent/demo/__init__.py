"""The demo shop: invented orders and articles, a storefront, and a history of conversations."""
