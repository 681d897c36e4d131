from tickets.admin import approvals, articles, desk, settings  # noqa: F401  (they register their pages)
