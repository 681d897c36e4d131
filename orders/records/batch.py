"""Loads the rows of a batch of orders, and writes their changes back with a few bulk queries."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain
from operator import attrgetter
from typing import Any, TypeVar

from django.db import router
from django.db.models import Model, QuerySet

from orders.models import Customer, Item, Order, OrderChange, Refund, Shipment, TrackingEvent
from orders.records import ItemRecord
from orders.statuses import ChangeStatus

Row = TypeVar("Row", bound=Model)


class WatchedRows:
    """Remembers stored rows as they were read, so that only those that change are written."""

    def __init__(self, table: type[Model], rows: Iterable[Model]) -> None:
        self._table = table
        self._columns = _columns(table)
        self._values = attrgetter(*self._columns)
        self._as_read = [(row, self._values(row)) for row in rows]

    def write(self) -> None:
        changed = [row for row, values in self._as_read if self._values(row) != values]
        # An upsert is many times faster than `bulk_update`.
        self._table._default_manager.bulk_create(
            changed, update_conflicts=True, unique_fields=["id"], update_fields=self._columns[1:]
        )


class Batch:
    """A batch's stored rows. Use it in a transaction: it locks each order until the commit."""

    def __init__(self, keys: Collection[str], emails: Collection[str]) -> None:
        orders = Order.objects.select_for_update().filter(key__in=keys).order_by("key")
        self.orders = {order.key: order for order in orders}
        ids = [order.pk for order in orders]
        self.parcels = _grouped(Shipment.objects.select_for_update(), ids)
        self.scans = _grouped(TrackingEvent.objects.all(), ids, "shipment__order", "shipment_id")
        self.items = _grouped(Item.objects.all(), ids)
        self.refunds = _grouped(Refund.objects.all(), ids)
        self.agreed = _grouped(OrderChange.objects.filter(status=ChangeStatus.DONE), ids)
        guests = Customer.objects.filter(pk__in=[order.customer_id for order in orders], email="")
        self.guests = set(guests.values_list("pk", flat=True) if ids else ())
        self._customers = {each.email: each for each in Customer.objects.filter(email__in=emails)}

        parcels = chain.from_iterable(self.parcels.values())
        self._watched = [WatchedRows(Order, orders), WatchedRows(Shipment, parcels)]
        self._defaults: dict[type[Model], dict[str, object]] = {}
        self._added: dict[type[Model], list[Any]] = defaultdict(list)
        self._owners: list[tuple[Order, Customer]] = []
        self._new_items: list[tuple[Order, ItemRecord]] = []
        self._dropped: dict[type[Model], list[int]] = defaultdict(list)

    def add(self, row: Row) -> Row:
        self._added[type(row)].append(row)
        return row

    def new(self, table: type[Row], **values: object) -> Row:
        """Adds a row. Django builds one twice as fast from values in column order.

        A batch's rows share their default values, so use `add` for a table with a JSON field.
        """
        if table not in self._defaults:
            blank = table()
            self._defaults[table] = {name: getattr(blank, name) for name in _columns(table)}
        return self.add(table(*(self._defaults[table] | values).values()))

    def add_items(self, order: Order, items: Iterable[ItemRecord]) -> None:
        self._new_items += [(order, item) for item in items]

    def set_customer(self, order: Order, email: str, name: str) -> None:
        """Finds or adds the customer. Each order with no email gets a customer of its own."""
        if not email or email not in self._customers:
            self._customers[email] = self.add(Customer(email=email, name=name))
        self._owners.append((order, self._customers[email]))

    def drop(self, rows: Iterable[Model]) -> None:
        for row in rows:
            self._dropped[type(row)].append(row.pk)

    def write(self) -> None:
        """Writes parents first. Their ids are set only then, which is faster than a relation."""
        self._write(Customer)
        for order, customer in self._owners:
            order.customer_id = customer.id
        self._write(Order)
        for order, item in self._new_items:
            self.new(Item, order_id=order.id, **vars(item))
        for table in (Item, Refund, Shipment, TrackingEvent):
            self._write(table)
        for watched in self._watched:
            watched.write()

    def _write(self, table: type[Model]) -> None:
        # The database is chosen here, or `bulk_create` would ask the router for each row.
        rows = table._default_manager.using(router.db_for_write(table))
        if dropped := self._dropped[table]:
            rows.filter(pk__in=dropped).delete()
        rows.bulk_create(self._added[table])


def _columns(table: type[Model]) -> list[str]:
    return [field.attname for field in table._meta.fields]


def _grouped(
    rows: QuerySet[Row], orders: list[int], path: str = "order", parent: str = "order_id"
) -> dict[int, list[Row]]:
    """Returns the rows that belong to these orders, by their parent's id."""
    groups = defaultdict(list)
    # Even a query that Django never sends takes time to build, and a first import has no orders.
    for row in rows.filter(**{f"{path}__in": orders}) if orders else ():
        groups[getattr(row, parent)].append(row)
    return groups
