"""Loads the rows of a batch of orders, and writes their changes back with a few bulk queries."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain
from operator import attrgetter
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from orders.models import Customer, Item, Order, OrderChange, Refund, Shipment, TrackingEvent
from orders.records import ItemRecord
from orders.statuses import ChangeStatus

Row = TypeVar("Row", bound=Model)
PARENTS_FIRST: tuple[type[Model], ...] = (Customer, Order, Item, Refund, Shipment, TrackingEvent)


class WatchedRows:
    """Remembers stored rows as they were read, so that only those that change are written."""

    def __init__(self, table: type[Model], rows: Iterable[Model]) -> None:
        self._table = table
        self._columns = [field.attname for field in table._meta.fields]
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
        self._added: dict[type[Model], list[Any]] = defaultdict(list)
        self._new_items: list[tuple[Order, ItemRecord]] = []
        self._dropped: dict[type[Model], list[int]] = defaultdict(list)

    def add(self, row: Row) -> Row:
        self._added[type(row)].append(row)
        return row

    def add_items(self, order: Order, items: Iterable[ItemRecord]) -> None:
        self._new_items += [(order, item) for item in items]

    def customer(self, email: str, name: str) -> Customer:
        """Finds or adds the customer. Each order with no email gets a customer of its own."""
        if not email or email not in self._customers:
            self._customers[email] = self.add(Customer(email=email, name=name))
        return self._customers[email]

    def drop(self, rows: Iterable[Model]) -> None:
        for row in rows:
            self._dropped[type(row)].append(row.pk)

    def write(self) -> None:
        for table in PARENTS_FIRST:
            rows = table._default_manager
            if dropped := self._dropped[table]:
                rows.filter(pk__in=dropped).delete()
            if table is Item:  # built only now, because setting an id is faster than a relation
                rows.bulk_create(Item(**vars(i), order_id=order.pk) for order, i in self._new_items)
            rows.bulk_create(self._added[table])
        for watched in self._watched:
            watched.write()


def _grouped(
    rows: QuerySet[Row], orders: list[int], path: str = "order", parent: str = "order_id"
) -> dict[int, list[Row]]:
    """Returns the rows that belong to these orders, by their parent's id."""
    groups = defaultdict(list)
    # Even a query that Django never sends takes time to build, and a first import has no orders.
    for row in rows.filter(**{f"{path}__in": orders}) if orders else ():
        groups[getattr(row, parent)].append(row)
    return groups
