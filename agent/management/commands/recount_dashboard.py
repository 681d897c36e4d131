from typing import Any

from django.core.management import BaseCommand

from agent.review.dashboard import summaries


class Command(BaseCommand):
    help = "Count the dashboard's days afresh from the conversations."

    def handle(self, **options: Any) -> None:
        summaries.refresh(everything=True)
