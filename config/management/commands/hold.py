from typing import Any

from django.core.management import BaseCommand

from config.lib import hold


class Command(BaseCommand):
    help = "Put a copy that restore did not make on hold, such as a copied data folder."

    def handle(self, **options: Any) -> None:
        hold.start()
        self.stdout.write(hold.CAUSE)
