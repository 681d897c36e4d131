from tickets.admin import approvals, articles, desk, settings, widget  # noqa: F401 (they register pages)
