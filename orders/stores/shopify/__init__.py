"""Shopify: its GraphQL Admin API and its webhooks."""
