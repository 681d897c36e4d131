from tickets.admin import inbox, mail, settings, tickets  # noqa: F401  (they register their pages)
