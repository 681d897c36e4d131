from tickets.admin import (  # noqa: F401  (they register their pages)
    approvals,
    articles,
    automation,
    inbox,
    mail,
    settings,
    tickets,
)
