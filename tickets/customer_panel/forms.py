"""The forms in which staff describe a change. Each builds it as the agent's tool would."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import prefetch_related_objects
from django.forms import BoundField
from django.http import QueryDict

from orders.addresses import LONGEST, check_address
from orders.catalogue import find_variants
from orders.changes.items import Swap, ordered_lines
from orders.changes.kinds.address import AddressChange
from orders.changes.kinds.base import ChangeKind
from orders.changes.kinds.cancellation import Cancellation
from orders.changes.kinds.edit import Edit
from orders.changes.kinds.returns import FEE, Return, must_arrive_first, returnable
from orders.delivery import current_status
from orders.models import Order, OrderChange, ShopPolicy, Variant
from orders.money import tidy
from orders.numbers import item_label
from orders.records import ItemRecord
from tickets.conversations import card_numbers

MOST_ADDED = 50  # units of one item


class ChangeForm(forms.Form):
    kind: ChangeKind
    button: str  # on the order's card
    title: str  # it may name the {order}
    asks_nothing = False  # if so, its dialog opens at the confirmation

    def __init__(self, order: Order, data: QueryDict | None = None) -> None:
        super().__init__(data, auto_id="change-%s", label_suffix="")
        self.order = order
        self.rows: list[Row] = []
        self.add_fields()

    @classmethod
    def suits(cls, order: Order, policy: ShopPolicy) -> bool:
        """Returns whether the order's card offers this change. It makes no query."""
        return current_status(order).may_be_unshipped and not order.is_erased

    @property
    def other_fields(self) -> list[BoundField]:
        in_rows = {field.name for row in self.rows for field in row.fields}
        return [field for field in self if field.name not in in_rows]

    def add_fields(self) -> None:
        """Adds the fields that depend on the order."""

    def build(self) -> OrderChange:
        """Returns the unsaved change that the valid form describes."""
        return self.kind.build(self.order)


class CancellationForm(ChangeForm):
    kind = Cancellation()
    button, title = "Cancel order", "Cancel order {order}"
    asks_nothing = True


class AddressForm(ChangeForm):
    kind = AddressChange()
    button, title = "Change address", "Change the address of order {order}"
    LABELS = {
        "name": "Recipient",
        "line1": "Number and street",
        "line2": "Second line",
        "city": "City",
        "region": "State or region",
        "postal_code": "Postcode",
        "country": "Country",
    }
    FAULTS = {
        "country": "Enter a country’s name or its two-letter code, such as US.",
        "required": "An address in this country needs this.",
        "invalid": "This does not fit the country, or the rest of the address.",
    }

    def add_fields(self) -> None:
        self.initial = dict(self.order.address)
        for name, label in self.LABELS.items():
            self.fields[name] = forms.CharField(label=label, max_length=LONGEST, required=False)

    def clean(self) -> None:
        if self.errors:
            return
        self.address, faults = check_address(self.cleaned_data)
        self.address["name"] = self.address["name"] or self.order.ship_name
        for name, fault in faults.items():
            self.add_error(name, self.FAULTS.get(name) or self.FAULTS[fault])
        if not faults and self.address == check_address(self.order.address)[0]:
            raise forms.ValidationError("The order has this address already.")

    def build(self) -> OrderChange:
        return self.kind.build(self.order, address=self.address)


@dataclass
class Row:
    """One line of the order, with its fields."""

    place: int
    line: ItemRecord
    variant: Variant | None
    fields: list[BoundField]
    remark: str = ""

    def __str__(self) -> str:
        return item_label(self.line.name, self.line.quantity)


class ItemsForm(ChangeForm):
    """A form with a row of fields for each line of the order."""

    def add_fields(self) -> None:
        ordered = ordered_lines(self.order)
        variants = find_variants([(line.sku, line.name) for line in ordered])
        prefetch_related_objects([each.product for each in variants if each], "variants")
        self.rows = [Row(n, line, variants[n], []) for n, line in enumerate(ordered)]

    def add(self, row: Row, name: str, field: forms.Field) -> None:
        self.fields[f"{name}-{row.place}"] = field
        row.fields.append(self[f"{name}-{row.place}"])

    def value(self, row: Row, name: str) -> Any:
        return self.cleaned_data.get(f"{name}-{row.place}")

    def add_variants(self, row: Row, label: str, variants: list[Variant]) -> None:
        choices = [("", "No other item"), *((each.pk, _variant_label(each)) for each in variants)]
        self.add(row, "variant", forms.ChoiceField(label=label, choices=choices, required=False))

    def swap_of(self, row: Row) -> Swap | None:
        if not (row.variant and (chosen := self.value(row, "variant"))):
            return None
        new = next(each for each in row.variant.product.variants.all() if str(each.pk) == chosen)
        return Swap(row.place, row.variant, new)


class EditForm(ItemsForm):
    kind = Edit()
    button, title = "Edit items", "Edit the items of order {order}"

    @classmethod
    def suits(cls, order: Order, policy: ShopPolicy) -> bool:
        return super().suits(order, policy) and bool(order.items.all())

    def add_fields(self) -> None:
        super().add_fields()
        for row in self.rows:
            if (had := row.line.quantity) is None:
                row.remark = "Its quantity is not on record, so it cannot be edited here."
                continue
            self.add(row, "quantity", _count("Quantity (0 removes it)", had + MOST_ADDED, had))
            if row.variant is None:
                row.remark = "It is not among your products, so it cannot be swapped here."
            elif others := [v for v in row.variant.product.variants.all() if v != row.variant]:
                self.add_variants(row, "Swap for", others)
                if had > 1:
                    label = "Units to swap (empty for all)"
                    field = forms.IntegerField(label=label, min_value=1, required=False)
                    self.add(row, "swapped", field)

    def clean(self) -> None:
        if self.errors:
            return
        self.swaps: dict[Swap, int] = {}
        moved = {}  # how many more of each line, or how many fewer
        for row in (row for row in self.rows if row.fields):
            had, wanted = row.line.units, self.value(row, "quantity")
            moved[row.place] = wanted - had
            if swap := self.swap_of(row):
                self.swaps[swap] = count = self.value(row, "swapped") or wanted
                if not 0 < count <= wanted:
                    self.add_error(f"variant-{row.place}", "The quantity is too low for this swap.")
                elif count > had:
                    fault = f"Only {had} can be swapped. Swap first, and add more in a second edit."
                    self.add_error(f"variant-{row.place}", fault)
        self.removed = {place: -more for place, more in moved.items() if more < 0}
        self.added = {place: more for place, more in moved.items() if more > 0}
        if not (self.swaps or self.removed or self.added):
            raise forms.ValidationError("Change a quantity, or choose a variant to swap for.")
        if sum(row.line.units for row in self.rows) + sum(moved.values()) == 0:
            raise forms.ValidationError("That would leave nothing. Cancel the order instead.")

    def build(self) -> OrderChange:
        return Edit().of(self.order, swaps=self.swaps, remove=self.removed, add=self.added)


class ReturnForm(ItemsForm):
    kind = Return()
    button, title = "Return or exchange", "Return or exchange items of order {order}"

    resolution = forms.ChoiceField(
        label="They get",
        choices=[
            ("refund", "A refund"),
            ("exchange", "An exchange"),
            ("store_credit", "Store credit"),
        ],
    )
    wanted = forms.CharField(label="In an exchange, send instead", max_length=200, required=False)
    problem = forms.ChoiceField(
        label="The goods are",
        required=False,
        choices=[
            ("", "Not at fault"),
            *((p, p.capitalize()) for p in ("damaged", "wrong", "faulty")),
        ],
    )
    reason = forms.CharField(label="Their reason (optional)", max_length=500, required=False)
    no_fee = forms.BooleanField(label="Waive the return fee", required=False)

    @classmethod
    def suits(cls, order: Order, policy: ShopPolicy) -> bool:
        status = current_status(order)
        if status.unshipped or status.closed or order.is_erased:
            return False
        return not must_arrive_first(order, policy)

    def add_fields(self) -> None:
        super().add_fields()
        left = returnable(self.order, [row.line for row in self.rows])
        policy = ShopPolicy.current()
        for row in self.rows:
            if gone := row.line.units - left[row.place]:
                row.remark = f"{gone} already in a return, or refunded."
            if must_arrive_first(self.order, policy, [{"sku": row.line.sku, "quantity": 1}]):
                row.remark = "It has not been delivered yet."
                continue
            if most := left[row.place]:
                self.add(row, "quantity", _count("Units to return", most, int(sum(left) == 1)))
            if most and row.variant:
                self.add_variants(row, "Exchange for", list(row.variant.product.variants.all()))
        if self.rows and all(row.variant for row in self.rows):
            del self.fields["wanted"]
        if not policy.return_fee:
            del self.fields["no_fee"]

    def clean(self) -> None:
        if self.errors:
            return
        self.units = {row.place: n for row in self.rows if (n := self.value(row, "quantity"))}
        if self.rows and not self.units:
            raise forms.ValidationError("Enter how many units of an item come back.")
        chosen = [row for row in self.rows if row.place in self.units]
        self.swaps = {swap: self.units[r.place] for r in chosen if (swap := self.swap_of(r))}
        wanted = self.cleaned_data.get("wanted")
        if self.cleaned_data["resolution"] != "exchange":
            if self.swaps or wanted:
                self.add_error("resolution", "Choose an exchange, or name nothing to send instead.")
        elif chosen and all(row.variant for row in chosen) and not wanted:
            for row in (row for row in chosen if not self.swap_of(row)):
                self.add_error(f"variant-{row.place}", "Choose what to send instead.")
        elif not wanted or self.swaps:
            fault = "Write here all that is to be sent instead, and choose no variant above."
            self.add_error("wanted", fault)

    def build(self) -> OrderChange:
        details = {name: self.cleaned_data[name] for name in ("resolution", "problem")}
        for name in ("reason", "wanted"):
            text = self.cleaned_data.get(name, "")
            details[name] = card_numbers.mask(text, self.order.customer_id)
        change = Return().of(self.order, self.units, self.swaps, **details)
        if self.cleaned_data.get("no_fee") and change.fee:
            change.fee *= 0
            change.exceptions.append(FEE)
        return change


FORMS: dict[str, type[ChangeForm]] = {
    form.kind.name: form for form in (EditForm, AddressForm, CancellationForm, ReturnForm)
}


def _count(label: str, most: int, initial: int) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, max_value=most, initial=initial)


def _variant_label(variant: Variant) -> str:
    """Returns a label such as `Red / M · 40.00 USD · 4 in stock`."""
    product, is_there = variant.product, variant.is_in_stock()
    stock = {None: "stock unknown", False: "sold out", True: "in stock"}[is_there]
    if not product.is_for_sale:
        stock = "not for sale"
    elif is_there and variant.stock:
        stock = f"{variant.stock} in stock"
    price = "price unknown"
    if variant.price is not None:
        price = f"{tidy(variant.price, product.currency)} {product.currency}".strip()
    name = f"{product.name} ({variant.sku})" if variant.sku else product.name
    options = " / ".join(value for _name, value in variant.options) or name
    return f"{options} · {price} · {stock}"
