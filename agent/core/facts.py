"""The typed results of tools. Cards, receipts and replies are built only from these facts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from agent.core.skills import OfferedSkill
from orders.numbers import item_label
from orders.statuses import ChangeStatus, OrderStatus, Progress, Rule, ShipmentStatus, Trouble


@dataclass(frozen=True, kw_only=True)
class ItemFact:
    name: str
    sku: str = ""
    quantity: int | None = 1
    unit_price: Decimal | None = None
    paid: Decimal | None = None  # for this quantity, after discounts

    @property
    def label(self) -> str:
        return item_label(self.name, self.quantity)

    @property
    def units(self) -> int:
        """The number of units that can be chosen. A line of unknown quantity counts as one."""
        return 1 if self.quantity is None else self.quantity


@dataclass(frozen=True, kw_only=True)
class Address:
    name: str = ""
    line1: str = ""
    line2: str = ""
    city: str = ""
    region: str = ""
    postal_code: str = ""
    country: str = ""


@dataclass(frozen=True, kw_only=True)
class RefundFact:
    amount: Decimal
    on: date | None


@dataclass(frozen=True, kw_only=True)
class ChangeFact:
    type: Literal["change"] = "change"
    key: str
    kind: str
    order: str
    status: ChangeStatus
    currency: str = ""
    amount: Decimal | None = None  # of the order, or of the items to be returned
    address: str = ""
    items: tuple[ItemFact, ...] = ()
    reason: str = ""
    resolution: str = ""  # refund, exchange, store_credit or replacement
    wanted: str = ""  # in an exchange, the customer's words for an item that the catalogue lacks
    replacements: tuple[ItemFact, ...] = ()  # what comes instead of `items`
    to_pay: Decimal | None = None  # the difference in price, if the customer owes it
    to_get: Decimal | None = None  # as a refund or store credit, if that is known
    fee: Decimal | None = None  # that has been taken off `to_get`
    before_tax: bool = False  # tax comes on top of these amounts
    problem: str = ""  # damaged, wrong, missing or faulty
    progress: Progress | None = None
    progress_on: date | None = None
    instructions: str = ""  # the shop's, on how to send a return
    url: str = ""  # of its label or returns portal
    note: str = ""  # from staff, to the customer
    awaits_store: bool = False  # it is approved, but not made in the order's store yet
    # These are for one of the shop's own actions, whose `order` may be empty.
    title: str = ""
    question: str = ""  # the confirmation question, with every input
    awaits_call: bool = False  # it is agreed, and its call has no result yet
    values: tuple[str, ...] = ()  # the fields of the call's answer, each after its name

    @property
    def is_newly_done(self) -> bool:
        """Whether it is made, and has reached no later stage."""
        return self.status is ChangeStatus.DONE and self.progress in (None, Progress.APPROVED)


@dataclass(frozen=True, kw_only=True)
class ParcelContents:
    tracking_number: str
    items: tuple[ItemFact, ...] = ()  # none if they are not on record


@dataclass(frozen=True, kw_only=True)
class OrderFact:
    type: Literal["order"] = "order"
    number: str
    status: OrderStatus
    placed_on: date | None = None
    currency: str = ""
    total: Decimal | None = None
    discount_code: str = ""
    discount_amount: Decimal | None = None
    shipping_cost: Decimal | None = None
    tax: Decimal | None = None
    items_total: Decimal | None = None  # at list prices
    # Whether items, discount, shipping and tax give the total. It is empty if any sum is unknown.
    charges: Literal["add_up", "tax_included", "do_not_add_up", ""] = ""
    payment_method: str = ""
    order_note: str = ""  # anyone may have written it, so the reply check must not trust it
    address: str = ""
    address_parts: Address | None = None  # given only while the address can be changed
    items: tuple[ItemFact, ...] = ()
    tracking_numbers: tuple[str, ...] = ()
    parcels: tuple[ParcelContents, ...] = ()  # given only if the order does not travel as one
    not_shipped: tuple[ItemFact, ...] = ()  # what is left of a partly shipped order
    refunds: tuple[RefundFact, ...] = ()
    changes: tuple[ChangeFact, ...] = ()  # those that were confirmed, oldest first
    trouble: Trouble | None = None
    possible: tuple[str, ...] = ()  # the kinds of change that the shop's policy allows now
    last_return_day: date | None = None
    store_credit_bonus: int | None = None  # in percent, if a return can be for store credit


@dataclass(frozen=True, kw_only=True)
class OrderList:
    type: Literal["orders"] = "orders"
    orders: tuple[OrderFact, ...]  # newest first
    more: int = 0  # older ones that are not listed


@dataclass(frozen=True, kw_only=True)
class Scan:
    on: date
    status: ShipmentStatus
    location: str = ""
    description: str = ""


@dataclass(frozen=True, kw_only=True)
class ParcelFact:
    type: Literal["parcel"] = "parcel"
    tracking_number: str
    order: str
    parcels_in_order: int = 1
    items: tuple[ItemFact, ...] = ()  # none if they are not on record
    carrier: str = ""
    status: ShipmentStatus
    estimated_delivery: date | None = None
    scans: tuple[Scan, ...] = ()  # newest first
    days_late: int = 0
    days_without_scan: int = 0
    trouble: Trouble | None = None
    tracking_url: str = ""
    last_scan_age: int = 0  # in days
    is_live: bool = False  # the carrier answered a moment ago
    carrier_silent: bool = False  # the carrier did not answer, so this data may be old

    @property
    def last_scan(self) -> Scan | None:
        return self.scans[0] if self.scans else None

    @property
    def needs_link(self) -> bool:
        """Whether to link to the tracking page, which may have newer scans than ours."""
        return bool(self.tracking_url) and not (self.is_live and self.scans)


@dataclass(frozen=True, kw_only=True)
class VariantFact:
    sku: str = ""
    options: Mapping[str, str]  # such as {"Colour": "White", "Size": "M"}
    price: Decimal | None = None
    availability: Literal["in_stock", "sold_out", "unknown"] = "unknown"

    @property
    def label(self) -> str:
        """Its options, such as "White / M"."""
        return " / ".join(self.options.values())


@dataclass(frozen=True, kw_only=True)
class LeftOut:
    """Counts the variants that a product has besides those listed."""

    in_stock: int = 0
    sold_out: int = 0
    unknown: int = 0
    lowest_price: Decimal | None = None
    highest_price: Decimal | None = None


@dataclass(frozen=True, kw_only=True)
class ProductFact:
    name: str
    description: str = ""
    url: str = ""
    currency: str = ""
    variants: tuple[VariantFact, ...] = ()
    left_out: LeftOut | None = None

    @property
    def price_range(self) -> tuple[Decimal, ...]:
        """The lowest and the highest price, or the only one, or none."""
        rest = self.left_out or LeftOut()
        given = (*(each.price for each in self.variants), rest.lowest_price, rest.highest_price)
        prices = sorted({price for price in given if price is not None})
        return (prices[0], prices[-1]) if prices[1:] else tuple(prices)

    @property
    def stock_counts(self) -> Counter[str]:
        """The number of variants of each availability that occurs, with those left out."""
        rest = self.left_out or LeftOut()
        counts = Counter(in_stock=rest.in_stock, sold_out=rest.sold_out, unknown=rest.unknown)
        return counts + Counter(each.availability for each in self.variants)


@dataclass(frozen=True, kw_only=True)
class ProductList:
    type: Literal["products"] = "products"
    products: tuple[ProductFact, ...]  # best first


@dataclass(frozen=True, kw_only=True)
class TicketFact:
    type: Literal["ticket"] = "ticket"
    number: str
    category: str
    order: str = ""
    is_new: bool = True
    handoff: bool = False  # a person has been asked to take the conversation
    opens_at: datetime | None = None  # when the desk next opens, if it is closed at a handoff
    due_at: datetime | None = None  # by when staff will answer, if the shop has opening hours
    remedy: str = ""  # for a claim: the one that the customer prefers
    wants_photo: bool = False  # the policy asks for one, and none has come
    has_no_email: bool = False  # for a handoff: staff could not reach a customer who left


@dataclass(frozen=True, kw_only=True)
class TicketStatus:
    number: str
    status: str  # open, waiting (for the customer) or resolved
    order: str = ""
    opened_on: date
    due_at: datetime | None = None  # by when staff will answer
    merged: tuple[str, ...] = ()  # the numbers of the tickets that staff merged into it


@dataclass(frozen=True, kw_only=True)
class TicketList:
    type: Literal["tickets"] = "tickets"
    tickets: tuple[TicketStatus, ...]  # newest first


@dataclass(frozen=True, kw_only=True)
class HeldBack:
    """An action that was not taken, as when the agent is only drafting a reply."""

    type: Literal["held_back"] = "held_back"
    action: str


@dataclass(frozen=True, kw_only=True)
class IdentityNeeded:
    type: Literal["identity_needed"] = "identity_needed"
    verified: bool = False  # the visitor must sign in or type a code; order details will not do


@dataclass(frozen=True, kw_only=True)
class Principal:
    """Says whose records a run may read. The channel or an identity check sets it, not a model."""

    type: Literal["principal"] = "principal"
    customer_id: int | None = None
    looked_up: tuple[str, ...] = ()  # keys of the orders whose details the visitor knew

    @property
    def verified(self) -> bool:
        return self.customer_id is not None


@dataclass(frozen=True, kw_only=True)
class CodeSent:
    type: Literal["code_sent"] = "code_sent"


@dataclass(frozen=True, kw_only=True)
class TooManyTries:
    type: Literal["too_many_tries"] = "too_many_tries"


@dataclass(frozen=True, kw_only=True)
class NotAllowed:
    type: Literal["not_allowed"] = "not_allowed"
    kind: str
    order: str
    status: OrderStatus
    rule: Rule
    window_days: int | None = None
    last_day: date | None = None  # of the return window
    items: tuple[str, ...] = ()  # those that are final sale, or out of stock
    resolution: str = ""  # what the refused return was for

    @property
    def may_be_excepted(self) -> bool:
        """Whether staff should look at it. They can do nothing about stock, or before delivery."""
        return not self.is_before_delivery and self.rule not in (Rule.OUT_OF_STOCK, Rule.FINAL_SALE)

    @property
    def is_before_delivery(self) -> bool:
        is_on_its_way = self.status.unshipped or self.status is OrderStatus.SHIPPED
        return self.rule is Rule.NOT_ARRIVED or (self.rule is Rule.STATUS and is_on_its_way)


@dataclass(frozen=True, kw_only=True)
class Passage:
    title: str
    text: str
    url: str = ""
    article: int | None = None  # the article's id, or None for a web page
    heading: str = ""  # of its section


@dataclass(frozen=True, kw_only=True)
class Passages:
    """Text from the shop's help articles, or from pages that the shop allows."""

    type: Literal["passages"] = "passages"
    passages: tuple[Passage, ...]  # best first
    is_sure: bool = True  # if False, these are only the nearest, and may not answer the question


@dataclass(frozen=True, kw_only=True)
class Sum:
    type: Literal["sum"] = "sum"
    value: Decimal
    currency: str = ""


@dataclass(frozen=True, kw_only=True)
class Values:
    """The result of a shop's custom tool. A reply may state any of these values."""

    type: Literal["values"] = "values"
    values: Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class OpenedSkills:
    """Skills that a model asked for by name. They are on offer for the rest of the run."""

    type: Literal["opened_skills"] = "opened_skills"
    opened: tuple[OfferedSkill, ...]


Cell = int | float | str | None


@dataclass(frozen=True, kw_only=True)
class Table:
    """The result of an analyst's query. A run numbers its tables from 1."""

    type: Literal["table"] = "table"
    sql: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    is_cut: bool = False  # there were more rows than the limit


@dataclass(frozen=True, kw_only=True)
class Plot:
    """A chart. It names the columns of a table to draw, and holds no numbers itself."""

    type: Literal["plot"] = "plot"
    table: int
    kind: Literal["line", "bar", "stacked"]
    labels: str
    values: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Export:
    type: Literal["export"] = "export"
    table: int


Fact = Annotated[
    OrderFact
    | OrderList
    | ParcelFact
    | ProductList
    | TicketFact
    | TicketList
    | IdentityNeeded
    | Principal
    | CodeSent
    | HeldBack
    | TooManyTries
    | ChangeFact
    | NotAllowed
    | Passages
    | Sum
    | Table
    | Plot
    | Export
    | OpenedSkills
    | Values,
    Field(discriminator="type"),
]
Effect = Annotated[TicketFact | ChangeFact, Field(discriminator="type")]
