from typing import Any

from agent.review.dashboard import summaries
from config.lib.shop_time import ShopCommand


class Command(ShopCommand):
    help = "Count the dashboard's days afresh from the conversations."

    def handle(self, **options: Any) -> None:
        summaries.refresh(everything=True)
