from typing import Any

from django.core.management import BaseCommand

from config.lib import outages


class Command(BaseCommand):
    help = "Put a copy that restore did not make on hold, such as a copied data folder."

    def handle(self, **options: Any) -> None:
        outages.Outage.report(outages.HOLD, outages.HOLD_CAUSE)
        self.stdout.write(outages.HOLD_CAUSE)
