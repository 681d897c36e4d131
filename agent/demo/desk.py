"""The demo shop's opening hours and rules."""

from datetime import time

from django.db import transaction

from orders.models import Order
from orders.statuses import Trouble
from tickets.models import DeskSettings, Tag, Ticket, TicketRule


@transaction.atomic
def load_demo_desk() -> None:
    """Once, and never for a shop that has orders or desk settings of its own."""
    if DeskSettings.objects.exists() or Order.objects.filter(customer__is_demo=False).exists():
        return
    desk = DeskSettings.objects.create(pk=1)
    for weekday in range(7):
        desk.hours.create(weekday=weekday, opens=time(8), closes=time(20))
    claim, _ = Tag.objects.get_or_create(name="carrier claim")
    TicketRule.objects.get_or_create(
        name="Demo: claim for a lost parcel",
        defaults={"if_trouble": Trouble.LOST, "add_tag": claim},
    )
    TicketRule.objects.get_or_create(
        name="Demo: nobody has taken it for two days",
        defaults={
            "when": TicketRule.When.TIME_PASSED,
            "hours": 48,
            "if_status": Ticket.Status.OPEN,
            "if_unassigned": True,
            "set_priority": Ticket.Priority.URGENT,
        },
    )
