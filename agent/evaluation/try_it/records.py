"""Decides which of the shop's records a trial sees. Every other table starts empty in it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from django.apps import apps
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, Model, Q, QuerySet

from agent import models as agent
from agent.deciders.parsing.mentions import OwnRecords, find_mentions
from agent.tools.identity import EMAIL
from config.lib import outages
from config.lib.encryption import EncryptedField
from config.lib.one_row import OneRow
from config.lib.sandbox import Sandbox, outside
from orders import models as orders
from orders.numbers import order_key, plain
from tickets import models as tickets

NEWEST_ORDERS = 100  # of one customer. An older one is copied when a message names it
MOST_WORDS = 500

# A trial reads these and the settings as they stand. Its writes to them are lost.
SHARED: tuple[type[Model], ...] = (
    *(orders.Product, orders.Variant, orders.ProductWord, orders.Spelling, orders.Store),
    *(orders.Skill, orders.SkillVersion, orders.McpServer),
    *(tickets.Article, tickets.OpeningHours, tickets.Holiday, tickets.Tag),
    *(agent.Instructions, agent.RouterExample, agent.ModelPrice, User),
)
# These are copied with an order, by this path to it.
ORDER_PARTS: dict[type[Model], str] = {
    orders.Order: "pk",
    orders.Item: "order",
    orders.Refund: "order",
    orders.Shipment: "order",
    orders.Fulfilment: "order",
    orders.TrackingEvent: "shipment__order",
    orders.OrderChange: "order",
    orders.WriteBack: "change__order",
    orders.StoreRefund: "change__order",
}
# These are copied with a customer's ticket.
TICKET_PARTS: dict[type[Model], str] = {
    tickets.Ticket: "pk",
    tickets.TicketEvent: "ticket",
    tickets.Ticket.claims.through: "ticket",
}


@contextmanager
def opened(trial: agent.Trial) -> Iterator[Sandbox]:
    """Runs the block in the trial's sandbox. The caller saves the result, if it wants it."""
    settings = {model for model in apps.get_models() if issubclass(model, OneRow)}
    sandbox = Sandbox(trial.rows, {*SHARED, *settings} - {tickets.DeskSettings})
    with closing(sandbox.connection), sandbox.use():
        yield sandbox


def set_up(sandbox: Sandbox) -> None:
    """Prepares a new sandbox. It is on hold like a restored copy, so it asks no carrier."""
    for table in (*ORDER_PARTS, *TICKET_PARTS):
        with outside():
            last = table._base_manager.aggregate(last=Max("pk"))["last"] if _counts(table) else None
        if last:
            sandbox.number_after(table, last)
    with outside():
        stores = list(orders.Store.objects.all())
    for store in stores:  # a join from an order reads this copy, which needs no secret
        for field in store._meta.fields:
            if isinstance(field, EncryptedField):
                setattr(store, field.name, "")
        store.save_base(raw=True)
    outages.Outage.report(outages.HOLD, "This is a trial.")


def copy_for(trial: agent.Trial, text: str) -> None:
    """Copies the records that this message could need, unless the sandbox has them already.

    A copy proves nothing: a guest must still show who they are, as in any chat.
    """
    present = list(orders.Order.objects.values_list("pk", flat=True))
    with outside():
        desk = tickets.DeskSettings.objects.first() or tickets.DeskSettings()
        named = dict(_named_orders(text).exclude(pk__in=present).values_list("pk", "customer"))
        emails = [each.lower() for each in EMAIL.findall(plain(text))]
        whose = Q(pk__in=[trial.customer_id, *named.values()]) | Q(email__in=emails)
        customers = list(orders.Customer.objects.filter(whose).exclude(pk__in=trial.copied))
        rows = [*customers, *_records_of(customers, named)]
    desk.agent = tickets.DeskSettings.Mode.ON
    with transaction.atomic():
        desk.save_base(raw=True)
        for table in dict.fromkeys(type(row) for row in rows):
            have = set(table._base_manager.values_list("pk", flat=True))
            for row in (row for row in rows if type(row) is table and row.pk not in have):
                row.save_base(raw=True, force_insert=True)
    trial.copied += [customer.pk for customer in customers]


def _named_orders(text: str) -> QuerySet[orders.Order]:
    words = [
        *find_mentions(text, OwnRecords({}, {})).orders,
        *re.findall(r"\w[\w/-]*", plain(text)),
    ]
    words += [word.strip(".,;:!?()") for word in text.split()]
    return orders.Order.objects.filter(key__in=[*map(order_key, words[:MOST_WORDS])])


def _records_of(customers: list[orders.Customer], named: Iterable[int]) -> Iterator[Model]:
    wanted = set(named)
    for customer in customers:
        newest = customer.orders.order_by("-placed_at", "-pk")[:NEWEST_ORDERS]
        wanted |= set(newest.values_list("pk", flat=True))
    theirs = tickets.Ticket.objects.filter(customer__in=customers).values_list("pk", flat=True)
    for parts, keys in ((ORDER_PARTS, wanted), (TICKET_PARTS, set(theirs))):
        for table, path in parts.items():
            yield from table._base_manager.filter(**{f"{path}__in": keys})


def _counts(table: type[Model]) -> bool:
    """Whether the database numbers the table's rows."""
    return table._meta.auto_field is not None
