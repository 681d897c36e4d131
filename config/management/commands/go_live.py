from typing import Any

from django.core.management import BaseCommand

from agent.demo.skills import remove_demo_skills
from config.lib import outages
from orders.models import StoreRefund, Webhook, WriteBack
from orders.skills import sending
from tickets.models import Mail

OUTGOING = {"mails": Mail, "webhooks": Webhook, "store changes": WriteBack, "refunds": StoreRefund}


class Command(BaseCommand):
    help = "End the hold on a restored copy, so that it sends mail and contacts stores again."

    def handle(self, **options: Any) -> None:
        if not outages.is_on_hold():
            self.stdout.write("This desk is live already.")
            return
        doubtful = sending.doubt_older_calls(outages.Outage.objects.get(source=outages.HOLD).since)
        waiting = ", ".join(
            f"{name}: {model.waiting().count():,}" for name, model in OUTGOING.items()
        )
        remove_demo_skills()
        outages.Outage.clear(outages.HOLD)
        self.stdout.write(f"This desk is live. What was waiting goes out now ({waiting}).")
        if doubtful:
            self.stdout.write(
                f"Actions left to staff, since the original may have sent them: {doubtful}."
            )
