from typing import Any

from django.core.management import BaseCommand, CommandError

from agent.search import encoder


class Command(BaseCommand):
    help = "Download the sentence encoder (90 MB) now. The chat worker otherwise does so itself."

    def handle(self, **options: Any) -> None:
        try:
            encoder.download()
        except Exception as error:  # the hub's client raises many kinds
            raise CommandError(f"Cannot download {encoder.MODEL}: {error}") from error
        self.stdout.write(f"{encoder.MODEL} is ready.")
