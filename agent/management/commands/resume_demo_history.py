from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand

from agent.demo import history


class Command(BaseCommand):
    help = "Finish the history that `serve --demo` began. On any other database it does nothing."

    def handle(self, **options: Any) -> None:
        with suppress(KeyboardInterrupt):  # Ctrl-C on `serve` reaches this process too
            history.make()
