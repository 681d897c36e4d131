from tickets.admin import approvals, articles, desk  # noqa: F401  (they register their pages)
