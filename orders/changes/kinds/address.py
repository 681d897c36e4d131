"""Sends an order to a new address before it ships."""

import re
from datetime import datetime

from django.utils.translation import gettext_lazy as _

from orders.addresses import Address, country_code
from orders.changes.kinds.base import StoreChange, Wording, state_amounts
from orders.models import Order, OrderChange, ShopPolicy, address_line
from orders.records import AddressRecord, OrderRecord
from orders.stores.platform import Platform, Refused

LONGEST_REGION_CODE = 3
NEEDED = {"city": "city", "region": "region", "postal_code": "postcode"}  # if the old one has it


class AddressChange(StoreChange):
    name = "address"
    label = "Address"
    noun = "address change"
    tool, tool_title = "change_address", "Propose a new address"
    task = "See that whoever packs it has the new address."
    store_task = "Enter the new address in {store}."
    arguments = ("address",)
    is_for_packers = True
    wording = Wording(
        question=_("Shall I send order %(order)s to this address instead?"),
        requested=_("The address change for order %(order)s is requested."),
        done=_("Order %(order)s will now go to %(address)s."),
        refused=_("I can't change the address of order %(order)s."),
        requested_receipt=_("Address change requested"),
        done_receipt=_("Address changed"),
    )

    def describe(self, change: OrderChange) -> list[str]:
        total = state_amounts(change, {"Order total": change.amount})
        return [f"To {address_line(change.address)}", *total]

    def allowed_statuses(self, policy: ShopPolicy) -> list[str]:
        return list(policy.address_statuses)

    def needs_approval(self, change: OrderChange, policy: ShopPolicy) -> bool:
        country = country_code(change.address.get("country", ""))
        may_be_abroad = not country or country != country_code(change.its_order.ship_country)
        return may_be_abroad or super().needs_approval(change, policy)

    def remember_former(self, change: OrderChange) -> None:
        change.former_address = change.its_order.address

    def apply(self, change: OrderChange) -> None:
        change.its_order.address = change.address

    def undo(self, change: OrderChange, record: OrderRecord) -> None:
        record.shipping_address = AddressRecord(**change.former_address)

    def after_import(self, change: OrderChange, order: Order) -> None:
        if order.address == change.former_address:
            order.address = change.address

    def check_write_back(self, change: OrderChange, record: OrderRecord) -> None:
        for field, name in NEEDED.items():
            if getattr(record.shipping_address, field) and not change.address[field]:
                raise Refused(f"The new address has no {name}.")

    def write_back(self, change: OrderChange, platform: Platform) -> None:
        platform.set_address(change.its_order.external_id, change.address)

    def is_in_store(self, change: OrderChange, record: OrderRecord) -> bool:
        return _is_same(record.shipping_address.model_dump(), change.address)

    def describe_missing(self, change: OrderChange, record: OrderRecord) -> str:
        theirs = record.shipping_address.model_dump()
        is_erased = not (theirs["line1"] and change.address.get("line1"))
        is_retyped = _numbers(theirs) == _numbers(change.address)
        if is_erased or (is_retyped and not _is_same(theirs, change.former_address)):
            return ""
        has = "has shipped it to" if record.status.has_shipped else "has"
        return f"The store {has} {address_line(theirs)}."

    def store_conflict(self, change: OrderChange, record: OrderRecord, as_of: datetime) -> str:
        if not record.status.closed and self.is_in_store(change, record):
            return _new_total(change)
        return super().store_conflict(change, record, as_of)


def _new_total(change: OrderChange) -> str:
    """Reports a total that changed after write-back. WooCommerce works the tax out again."""
    order = change.its_order
    is_new = change.amount is not None and order.total not in (None, change.amount)
    if not is_new or not change.write_backs.exclude(sent_at=None).exists():
        return ""
    before, after = order.money(change.amount), order.money(order.total)
    return f"The store has since changed its total from {before} to {after} {order.currency}."


def _is_same(one: Address, other: Address) -> bool:
    """Compares loosely, since stores tidy case and punctuation, and abbreviate regions."""
    fields = ["line1", "line2", "city", "postal_code", "country"]
    if len({len(each.get("region", "")) > LONGEST_REGION_CODE for each in (one, other)}) == 1:
        fields.append("region")
    return all(_bare(one.get(field, "")) == _bare(other.get(field, "")) for field in fields)


def _numbers(address: Address) -> tuple[list[str], str]:
    """Returns the house numbers and postcode, which stay when staff type `St` for `Street`."""
    street = f"{address.get('line1')} {address.get('line2')}"
    return sorted(re.findall(r"\d+", street)), _bare(address.get("postal_code", ""))


def _bare(text: str) -> str:
    return re.sub(r"[\s.,#-]", "", text.casefold())
