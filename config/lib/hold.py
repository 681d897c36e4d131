"""A restored copy is on hold: it contacts no customer, store, mailbox or carrier until it is live.

The hold is an `Outage`, so the dashboard and the metrics show it, and the database of every release
has a table for it: a restore writes it in the same transaction as the backup's rows.
"""

from config.lib.outages import Outage

SOURCE = "Restored copy"
CAUSE = (
    "This copy is on hold. It sends no mail, webhook or store change, and contacts no mailbox, "
    "store or carrier. To make it the live desk, stop the original and run: deskhand go_live"
)


def is_held() -> bool:
    return Outage.objects.filter(source=SOURCE).exists()


def start() -> None:
    Outage.report(SOURCE, CAUSE)


def end() -> None:
    Outage.clear(SOURCE)
