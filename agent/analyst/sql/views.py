"""The reporting views, which are all that the analyst can read. They exist only during a query.

No column may hold a secret, a contact detail or text that a customer wrote.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import reduce

from orders.statuses import OrderStatus, ShipmentStatus

DATE_COLUMNS = ("day", "month", "days_ago", "months_ago")
MONEY_COLUMNS = frozenset(
    {"total", "discount", "shipping", "tax", "unit_price", "amount", "paid", "price"}
)
CALENDAR_DAYS = 1000

# Each database has its own SQL for these: @day(moment) is its date in the shop's time zone,
# @days(date, date) and @seconds(moment, moment) run from the first to the second, @before(date,
# days) is an earlier date, and @lower(text) also lowers letters outside ASCII.
MACRO = re.compile(r"@(day|days|seconds|before|lower)\(([^()]*)\)")

# Keeps a subquery from being merged into its parent, which would recompute columns at each use.
ONCE = f"LIMIT {2**62} OFFSET 0"


@dataclass(frozen=True)
class View:
    name: str
    source: str
    day: str  # the SQL from which the date columns are derived, or "" for a view with none
    own_columns: Mapping[str, str]
    note: str = ""  # for the model

    @property
    def columns(self) -> list[str]:
        return [*self.own_columns, *(DATE_COLUMNS if self.day else ())]

    def select(self, macros: Mapping[str, str], today: date) -> str:
        columns = {**self.own_columns, "day": self.day}
        own = ", ".join(f"{sql} AS {name}" for name, sql in columns.items() if sql)
        if not self.day:
            return f"SELECT {own} FROM {self.source}"
        months = "12 * CAST(substr(day, 1, 4) AS INTEGER) + CAST(substr(day, 6, 2) AS INTEGER)"
        sql = f"""
            SELECT dated.*, substr(day, 1, 7) AS month, @days(day, @today) AS days_ago,
                   {12 * today.year + today.month} - ({months}) AS months_ago
            FROM (SELECT {own} FROM {self.source} {ONCE}) AS dated
        """.replace("@today", f"'{today.isoformat()}'")
        return MACRO.sub(lambda call: macros[call[1]].format(*call[2].split(", ")), sql)


def _flag(condition: str) -> str:
    return f"CASE WHEN {condition} THEN 1 ELSE 0 END"


# An order is pending until it is paid, and that includes one whose payment failed.
_IS_SALE = _flag("o.status NOT IN ('cancelled', 'pending')")
_TRAVELLING = ", ".join(
    f"'{status}'"
    for status in ShipmentStatus
    if status.travelling and status is not ShipmentStatus.UNKNOWN
)
# All spellings of a carrier's name are reported as the first one that has a capital letter.
_CARRIER = f"""first_value(nullif(trim(s.carrier), '')) OVER (
    PARTITION BY replace(@lower(s.carrier), ' ', '')
    ORDER BY {_flag("s.carrier = @lower(s.carrier)")}, s.id
)"""
_SCANS = "FROM orders_trackingevent e WHERE e.shipment_id = s.id"
_PARCELS = f"""(
    SELECT scanned.*, CASE
        WHEN status = 'delivered' THEN @days(due_day, delivered_day)
        WHEN status IN ({_TRAVELLING}) AND due_day < @today THEN @days(due_day, @today)
    END AS overdue
    FROM (
        SELECT s.order_id, {_CARRIER} AS carrier, CAST(s.estimated_delivery AS TEXT) AS due_day,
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
# As in `orders.payments.paid_by_item`, lines with no `paid` share the rest of the discount by
# price. An order with no discount on record had none only if its charges add up without one.
_LINES = """(
    SELECT priced.*,
        sum(listed) OVER whole AS all_listed,
        count(*) OVER whole - count(listed) OVER whole AS unpriced,
        sum(CASE WHEN paid IS NULL THEN listed END) OVER whole AS sharing,
        sum(CASE WHEN listed > paid THEN listed - paid ELSE 0 END) OVER whole AS given
    FROM (SELECT *, quantity * unit_price AS listed FROM orders_item) AS priced
    WINDOW whole AS (PARTITION BY order_id)
) AS i JOIN orders_order o ON o.id = i.order_id"""
_GAP = "o.total - i.all_listed + i.given - coalesce(o.shipping_cost, 0)"
_PAID = f"""CASE
    WHEN i.paid IS NOT NULL THEN i.paid
    WHEN i.unpriced > 0 THEN NULL
    WHEN o.discount_amount <= i.given THEN i.listed
    WHEN o.discount_amount - i.given >= i.sharing THEN 0
    WHEN o.discount_amount IS NOT NULL
        THEN i.listed - 1.0 * i.listed * (o.discount_amount - i.given) / i.sharing
    WHEN abs({_GAP}) < 0.005 OR abs({_GAP} - o.tax) < 0.005 THEN i.listed
END"""
# A method may name a card's last digits or an account's email address.
_WITHOUT_DIGITS = reduce("replace({}, '{}', '')".format, "0123456789*•#", "o.payment_method")
_PAYMENT_METHOD = f"""CASE WHEN o.payment_method LIKE '%@%' THEN 'other'
    ELSE nullif(rtrim({_WITHOUT_DIGITS}, ' _-.'), '') END"""
_IN_STOCK = "CASE WHEN v.stock IS NULL THEN v.available ELSE v.stock > 0 END"

_ALL = [
    View(
        "orders",
        "orders_order o",
        "@day(o.placed_at)",
        {
            "order_number": "o.number",
            "customer_id": "o.customer_id",
            "status": "o.status",
            # Customers type addresses, so anything but a two-letter code is left out.
            "country": "CASE WHEN length(o.ship_country) = 2 THEN upper(o.ship_country) END",
            "currency": "o.currency",
            "total": "o.total",
            "discount": "o.discount_amount",
            "discount_code": "nullif(upper(o.discount_code), '')",
            "shipping": "o.shipping_cost",
            "tax": "o.tax",
            "payment_method": _PAYMENT_METHOD,
            "is_sale": _IS_SALE,
        },
        f"status: {', '.join(OrderStatus)}. Sales count only is_sale = 1.",
    ),
    View(
        "order_items",
        _LINES,
        "@day(o.placed_at)",
        {
            "order_number": "o.number",
            "order_status": "o.status",
            "is_sale": _IS_SALE,
            "sku": "i.sku",
            "product": "i.name",
            "quantity": "i.quantity",
            "currency": "o.currency",
            "unit_price": "i.unit_price",
            "amount": "i.listed",
            "paid": _PAID,
        },
        "amount is at list price. paid is after discounts, and NULL if unknown.",
    ),
    View(
        "products",
        "orders_product p",
        "",
        {"product_id": "p.id", "product": "p.name", "is_for_sale": _flag("p.is_for_sale")},
        "The catalogue today.",
    ),
    View(
        "variants",
        "orders_variant v JOIN orders_product p ON p.id = v.product_id",
        "",
        {
            "product_id": "p.id",
            "product": "p.name",
            "variant": "v.key",
            "sku": "nullif(v.sku, '')",
            "currency": "p.currency",
            "price": "v.price",
            "stock": "v.stock",
            "is_in_stock": f"CAST({_IN_STOCK} AS INTEGER)",
            "is_for_sale": _flag("p.is_for_sale"),
        },
        "Join order_items on sku. stock and is_in_stock are NULL if unknown.",
    ),
    View(
        "refunds",
        "(SELECT number, currency, amount, coalesce(at, placed_at) AS at FROM orders_refund r"
        " JOIN orders_order o ON o.id = r.order_id) AS r",
        "@day(r.at)",
        {"order_number": "r.number", "currency": "r.currency", "amount": "r.amount"},
    ),
    View(
        "parcels",
        _PARCELS,
        "@day(o.placed_at)",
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
        "@day(t.created_at)",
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
        "@day(c.created_at)",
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
        "@day(r.created_at)",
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
    View(
        "calendar",
        "(WITH RECURSIVE n(ago) AS (SELECT 0 UNION ALL SELECT ago + 1 FROM n"
        f" WHERE ago + 1 < {CALENDAR_DAYS}) SELECT ago FROM n) AS n",
        "@before(@today, n.ago)",
        {},
        "One row a day. LEFT JOIN from it to keep empty days and months.",
    ),
]
VIEWS = {view.name: view for view in _ALL}
