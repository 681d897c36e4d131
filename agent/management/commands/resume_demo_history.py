from contextlib import suppress
from typing import Any

from agent.demo import history
from config.lib.shop_time import ShopCommand


class Command(ShopCommand):
    help = "Finish the history that `serve --demo` began. On any other database it does nothing."

    def handle(self, **options: Any) -> None:
        with suppress(KeyboardInterrupt):  # Ctrl-C on `serve` reaches this process too
            history.make()
