from tickets.admin import articles, inbox, mail, settings, tickets  # noqa: F401  (they register their pages)
