"""All that the analyst can read. The views exist only while a query runs.

No column may hold a secret, a contact detail or text that a customer wrote.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from orders.statuses import OrderStatus, ShipmentStatus

DATE_COLUMNS = ("day", "month", "days_ago", "months_ago")
MONEY_COLUMNS = frozenset({"total", "unit_price", "amount"})

# Each database spells these three in its own way: @day(moment) is its date in the shop's time
# zone, @days(date, date) and @seconds(moment, moment) run from the first to the second.
MACRO = re.compile(r"@(day|days|seconds)\(([^()]*)\)")

# Keeps a subquery from being merged into its parent, which would work a column out at each use.
ONCE = f"LIMIT {2**62} OFFSET 0"


@dataclass(frozen=True)
class View:
    name: str
    source: str
    moment: str  # from which its date columns come
    own_columns: Mapping[str, str]
    note: str = ""  # for the model

    @property
    def columns(self) -> list[str]:
        return [*self.own_columns, *DATE_COLUMNS]

    def select(self, macros: Mapping[str, str], today: date) -> str:
        own = ", ".join(f"{sql} AS {name}" for name, sql in self.own_columns.items())
        months = "12 * CAST(substr(day, 1, 4) AS INTEGER) + CAST(substr(day, 6, 2) AS INTEGER)"
        sql = f"""
            SELECT dated.*, substr(day, 1, 7) AS month, @days(day, @today) AS days_ago,
                   {12 * today.year + today.month} - ({months}) AS months_ago
            FROM (SELECT {own}, @day({self.moment}) AS day FROM {self.source} {ONCE}) AS dated
        """.replace("@today", f"'{today.isoformat()}'")
        return MACRO.sub(lambda call: macros[call[1]].format(*call[2].split(", ")), sql)


def _flag(condition: str) -> str:
    return f"CASE WHEN {condition} THEN 1 ELSE 0 END"


_TRAVELLING = ", ".join(f"'{status}'" for status in ShipmentStatus if status.travelling)
_SCANS = "FROM orders_trackingevent e WHERE e.shipment_id = s.id"
_PARCELS = f"""(
    SELECT scanned.*, CASE
        WHEN status = 'delivered' THEN @days(due_day, delivered_day)
        WHEN status IN ({_TRAVELLING}) THEN @days(due_day, @today)
    END AS overdue
    FROM (
        SELECT s.order_id, s.carrier, CAST(s.estimated_delivery AS TEXT) AS due_day,
            (SELECT @day(e.at) {_SCANS} AND e.status = 'delivered' ORDER BY e.at LIMIT 1)
                AS delivered_day,
            coalesce(
                nullif(s.status, 'unknown'),
                (SELECT e.status {_SCANS} ORDER BY e.at DESC, e.id DESC LIMIT 1),
                'unknown'
            ) AS status
        FROM orders_shipment s {ONCE}
    ) AS scanned {ONCE}
) AS p JOIN orders_order o ON o.id = p.order_id"""

_ALL = [
    View(
        "orders",
        "orders_order o",
        "o.placed_at",
        {
            "order_number": "o.number",
            "customer_id": "o.customer_id",
            "status": "o.status",
            # Customers type addresses, so anything but a two-letter code is left out.
            "country": "CASE WHEN length(o.ship_country) = 2 THEN upper(o.ship_country) END",
            "currency": "o.currency",
            "total": "o.total",
        },
        f"status: {', '.join(OrderStatus)}. Sales leave out cancelled orders.",
    ),
    View(
        "order_items",
        "orders_item i JOIN orders_order o ON o.id = i.order_id",
        "o.placed_at",
        {
            "order_number": "o.number",
            "order_status": "o.status",
            "sku": "i.sku",
            "product": "i.name",
            "quantity": "i.quantity",
            "currency": "o.currency",
            "unit_price": "i.unit_price",
            "amount": "i.quantity * i.unit_price",
        },
    ),
    View(
        "refunds",
        "(SELECT number, currency, amount, coalesce(at, placed_at) AS at FROM orders_refund r"
        " JOIN orders_order o ON o.id = r.order_id) AS r",
        "r.at",
        {"order_number": "r.number", "currency": "r.currency", "amount": "r.amount"},
    ),
    View(
        "parcels",
        _PARCELS,
        "o.placed_at",
        {
            "order_number": "o.number",
            "carrier": "p.carrier",
            "status": "p.status",
            "due_day": "p.due_day",
            "delivered_day": "p.delivered_day",
            "days_late": "CASE WHEN p.overdue < 0 THEN 0 ELSE p.overdue END",
            "is_late": "CASE WHEN p.overdue > 0 THEN 1 WHEN p.overdue <= 0 THEN 0 END",
        },
        f"status: {', '.join(ShipmentStatus)}. is_late is NULL if it cannot be judged.",
    ),
    View(
        "tickets",
        "tickets_ticket t LEFT JOIN orders_order o ON o.id = t.order_id",
        "t.created_at",
        {
            "order_number": "o.number",
            "status": "t.status",
            "category": "t.category",
            "priority": "t.priority",
            "is_assigned": _flag("t.owner_id IS NOT NULL"),
            "source": "t.source",
            "trouble": "nullif(t.trouble, '')",
        },
        "status: open, waiting, resolved. priority: 1 (low) to 4 (urgent). "
        "source: chat, email, staff, watch.",
    ),
    View(
        "conversations",
        "tickets_conversation c",
        "c.created_at",
        {
            "conversation_id": "CAST(c.id AS TEXT)",
            "channel": "c.channel",
            "language": "c.language",
            "rating": "nullif(c.rating, '')",
            "needs_person": _flag("c.needs_person"),
            "is_resolved": _flag("c.resolved_at IS NOT NULL"),
            "is_demo": _flag("c.is_demo"),
        },
        "rating: good, bad or NULL.",
    ),
    View(
        "runs",
        "agent_run r WHERE r.conversation_id IS NOT NULL",
        "r.created_at",
        {
            "conversation_id": "CAST(r.conversation_id AS TEXT)",
            "route": "r.route",
            "outcome": "r.outcome",
            "model": "nullif(r.model, '')",
            "tokens": "r.input_tokens + r.output_tokens",
            "failed_checks": "r.failed_checks",
            "seconds": "@seconds(r.created_at, r.finished_at)",
        },
        "The agent's turns. route is the topic. outcome: answered, needs_input, handed_off, etc.",
    ),
]
VIEWS = {view.name: view for view in _ALL}
