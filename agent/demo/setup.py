"""Prepares a database for `serve --demo`, and tells the shop's own records from the demo's."""

from datetime import time

from django.conf import settings
from django.core.management import CommandError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agent.demo.catalogue import POLICY, TAG, load_demo_catalogue
from agent.demo.shop import load_demo_articles, load_demo_shop
from agent.models import DemoHistory
from orders.models import Customer, Order, Product, ShopPolicy, Store
from orders.statuses import Trouble
from tickets.channels import CHANNELS
from tickets.models import Article, Conversation, DeskSettings, SavedReply, Tag, Ticket, TicketRule

WHERE_IT_IS = "Hello {first_name}, order {order_number} is {order_status}. How can I help?"


def own_orders() -> QuerySet[Order]:
    """Returns the orders that are the shop's own, and not the demo's."""
    return Order.objects.filter(customer__is_demo=False).order_by()


def own_conversations() -> QuerySet[Conversation]:
    trials = [name for name, channel in CHANNELS.items() if channel.is_for_trials]
    return Conversation.objects.filter(is_demo=False).exclude(channel__in=trials)


def own_products() -> QuerySet[Product]:
    return Product.objects.exclude(tags__icontains=f'"{TAG}"')  # SQLite cannot search a JSON list


def has_demo_return_terms(policy: ShopPolicy) -> bool:
    return any(getattr(policy, f) == POLICY[f] for f in ("return_instructions", "return_url"))


def require_no_real_shop() -> None:
    """Refuses a real shop's database, since the demo adds a superuser and makes traces public."""
    own = {
        "orders": own_orders().exists(),
        "a store": Store.objects.exists(),
    }
    if not Customer.objects.filter(is_demo=True).exists():  # trying the demo adds these three
        own["products"] = Product.objects.exists()
        own["help articles"] = Article.objects.filter(is_demo=False).exists()
        own["conversations"] = own_conversations().exists()
    if found := [name for name, is_there in own.items() if is_there]:
        raise CommandError(
            f"--demo adds a login and invented orders, and this database holds a shop's own data "
            f"({', '.join(found)}). Run serve without --demo, or give the demo an empty folder "
            "as DESKHAND_DATA_DIR, with no DATABASE_URL."
        )


def demo_history_is_due() -> bool:
    """Returns whether there is history to make. It is only ever started on an empty database."""
    if not settings.DESKHAND_DEMO_HISTORY:
        return False
    if not (Order.objects.exists() or Conversation.objects.exists()):
        DemoHistory.objects.get_or_create(pk=1)
    return DemoHistory.objects.filter(is_whole=False).exists()


def load_demo() -> None:
    load_demo_shop(timezone.now())
    load_demo_catalogue(timezone.now())
    load_demo_articles()
    load_demo_desk()


@transaction.atomic
def load_demo_desk() -> None:
    """Adds opening hours, a saved reply and rules, unless the shop has orders or desk settings."""
    if DeskSettings.objects.exists() or own_orders().exists():
        return
    desk = DeskSettings.objects.create(pk=1)
    for weekday in range(7):
        desk.hours.create(weekday=weekday, opens=time(8), closes=time(20))
    SavedReply.objects.get_or_create(
        title="Demo: where an order is", defaults={"text": WHERE_IT_IS}
    )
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
