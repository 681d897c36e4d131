"""Defines the reporting views and runs read-only queries on them."""
