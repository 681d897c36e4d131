"""Changes an order's items. Shopify stages each step, and changes nothing until the commit."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from orders.catalogue import find_variant
from orders.money import rounded, shares
from orders.numbers import name_key
from orders.stores import fields
from orders.stores.platform import Line, Payload, Refused
from orders.stores.sending import preparing
from orders.stores.shopify import products
from orders.stores.shopify.api import Api, amount, gid, next_cursor

_TOTALS = """
fragment Totals on CalculatedOrder {
  subtotalPriceSet { presentmentMoney { amount } }
  totalPriceSet { presentmentMoney { amount currencyCode } }
}"""

_ADDED = """
fragment Added on CalculatedLineItem {
  id quantity originalUnitPriceSet { presentmentMoney { amount } }
  calculatedDiscountAllocations { allocatedAmountSet { presentmentMoney { amount } } }
}"""

_VARIANT = """
fragment Variant on ProductVariant {
  id sku title inventoryQuantity inventoryPolicy inventoryItem { tracked } product { title status }
}"""

BEGIN = f"""
mutation BeginEdit($id: ID!) {{
  orderEditBegin(id: $id) {{
    calculatedOrder {{
      id ...Totals
      lineItems(first: 200) {{
        nodes {{
          id sku title variantTitle quantity editableQuantity customAttributes {{ key }}
          originalUnitPriceSet {{ presentmentMoney {{ amount }} }}
        }}
        pageInfo {{ hasNextPage endCursor }}
      }}
    }}
    userErrors {{ message }}
  }}
}}{_TOTALS}"""

SET_QUANTITY = f"""
mutation SetQuantity($id: ID!, $line: ID!, $quantity: Int!) {{
  orderEditSetQuantity(id: $id, lineItemId: $line, quantity: $quantity, restock: true) {{
    calculatedOrder {{ ...Totals }}
    userErrors {{ message }}
  }}
}}{_TOTALS}"""

ADD_VARIANT = f"""
mutation AddVariant($id: ID!, $variant: ID!, $quantity: Int!) {{
  orderEditAddVariant(id: $id, variantId: $variant, quantity: $quantity, allowDuplicates: true) {{
    calculatedLineItem {{ ...Added }}
    calculatedOrder {{ ...Totals }}
    userErrors {{ message }}
  }}
}}{_ADDED}{_TOTALS}"""

ADD_DISCOUNT = f"""
mutation AddDiscount($id: ID!, $line: ID!, $discount: OrderEditAppliedDiscountInput!) {{
  orderEditAddLineItemDiscount(id: $id, lineItemId: $line, discount: $discount) {{
    calculatedOrder {{ ...Totals }}
    userErrors {{ message }}
  }}
}}{_TOTALS}"""

COMMIT = """
mutation CommitEdit($id: ID!) {
  orderEditCommit(
    id: $id, notifyCustomer: false, staffNote: "The customer asked for this in Deskhand."
  ) {
    userErrors { message }
  }
}"""

VARIANT = f"query Variant($id: ID!) {{ productVariant(id: $id) {{ ...Variant }} }}{_VARIANT}"

FIND_VARIANTS = f"""
query FindVariants($query: String) {{
  productVariants(first: 250, query: $query) {{
    nodes {{ ...Variant }}
    pageInfo {{ hasNextPage endCursor }}
  }}
}}{_VARIANT}"""


def edit_items(api: Api, order_id: str, removed: Sequence[Line], added: Sequence[Line]) -> None:
    with preparing():
        edit_id = _stage(api, order_id, removed, added)
    api.mutate(COMMIT, id=edit_id)


def _stage(api: Api, order_id: str, removed: Sequence[Line], added: Sequence[Line]) -> str:
    """Stage the edit, check it against what the customer was shown, and return its id."""
    difference = sum(map(_paid, added), Decimal()) - sum(map(_paid, removed), Decimal())
    variants = [_variant_id(api, line) for line in added]
    edit = _Edit(api, order_id)
    for line in removed:
        edit.remove(line, is_swap=bool(added))
    for line, variant_id in zip(added, variants, strict=True):
        edit.add(line, variant_id, _expected_prices(line, removed))
    edit.check(difference)
    return edit.id


class _Edit:
    def __init__(self, api: Api, order_id: str) -> None:
        self.api = api
        self.before = self.after = api.mutate(BEGIN, id=gid("Order", order_id))["calculatedOrder"]
        self.id: str = self.before["id"]
        self.currency = self.before["totalPriceSet"]["presentmentMoney"]["currencyCode"]
        if next_cursor(self.before["lineItems"]):
            raise Refused("The order has more than 200 lines.")

    def remove(self, line: Line, is_swap: bool) -> None:
        left = line.quantity
        for each in self._lines_like(line):
            if not (taken := min(left, each["quantity"])):
                continue
            if each["editableQuantity"] != each["quantity"]:
                raise Refused(f"Shopify shows {line.name} as fulfilled, or cannot edit it.")
            if is_swap and each["customAttributes"]:
                raise Refused(f"{line.name} has details of its own, which a new line would lack.")
            each["quantity"] = each["editableQuantity"] = each["quantity"] - taken
            self._step(SET_QUANTITY, line=each["id"], quantity=each["quantity"])
            left -= taken
        if left:
            raise Refused(f"The order in Shopify does not have {line.quantity} of {line.name}.")

    def add(self, line: Line, variant_id: str, expected: set[Decimal | None]) -> None:
        """A line's discount is the same for each unit, so an odd cent needs a second line."""
        prices = Counter(shares(_paid(line), [Decimal(1)] * line.quantity, self.currency))
        for price, quantity in prices.items():
            new = self._step(ADD_VARIANT, variant=variant_id, quantity=quantity)
            if (off := _unit_price(new["calculatedLineItem"]) - price) > 0:
                if amount(new["calculatedLineItem"]["originalUnitPriceSet"]) not in expected:
                    raise Refused(f"The price of {line.name} in Shopify is not the one shown.")
                value = {
                    "amount": f"{rounded(off, self.currency):f}",
                    "currencyCode": self.currency,
                }
                discount = {"description": "Discount kept from the order", "fixedValue": value}
                self._step(ADD_DISCOUNT, line=new["calculatedLineItem"]["id"], discount=discount)

    def check(self, shown: Decimal) -> None:
        goods, total = (
            amount(self.after[each]) - amount(self.before[each])
            for each in ("subtotalPriceSet", "totalPriceSet")
        )
        if goods != shown:
            raise Refused(
                f"Shopify would change the price by {goods:+.2f} {self.currency}, and the customer "
                f"was shown {shown:+.2f}."
            )
        if shown <= 0 < total:
            raise Refused(f"With tax, the customer would owe {total:.2f} {self.currency} more.")

    def _lines_like(self, line: Line) -> list[Payload]:
        """Return the order's lines of this item. Shops reuse SKUs, so the name may decide."""
        found = [
            each
            for each in self.before["lineItems"]["nodes"]
            if fields.text(each["sku"]) == line.sku
            and line.unit_price in (None, amount(each["originalUnitPriceSet"]))
        ]
        names = [_key(each["title"], each["variantTitle"]) for each in found]
        if line.sku and len(set(names)) == 1:
            return found
        return [each for each, key in zip(found, names, strict=True) if key == name_key(line.name)]

    def _step(self, document: str, **variables: object) -> Payload:
        result = self.api.mutate(document, id=self.id, **variables)
        self.after = result["calculatedOrder"]
        return result


def _variant_id(api: Api, line: Line) -> str:
    """Return the id of the one variant that the line names, if Shopify can send it."""
    found = [each for each in _candidates(api, line) if fields.text(each["sku"]) == line.sku]
    if len(found) > 1 or not line.sku:
        key = name_key(line.name)
        found = [each for each in found if _key(each["product"]["title"], each["title"]) == key]
    if len(found) != 1:
        raise Refused(f"Shopify has no variant, or several, that match {line.name}.")
    [variant] = found
    if variant["product"]["status"] not in ("ACTIVE", "UNLISTED"):
        raise Refused(f"{line.name} is not for sale in Shopify.")
    stock = products.stock(variant)
    if stock is not None and stock < line.quantity and variant["inventoryPolicy"] != "CONTINUE":
        raise Refused(f"Shopify has {stock} of {line.name} in stock.")
    return str(variant["id"])


def _candidates(api: Api, line: Line) -> list[Payload]:
    known = find_variant(line.sku, line.name)
    if known and known.external_id and known.product.store_id == api.store.pk:
        answer = api.query(VARIANT, id=gid("ProductVariant", known.external_id))
        if variant := answer["productVariant"]:
            return [variant]
    words = line.sku or line.name.partition(" - ")[0]
    phrase = '"' + words.replace("\\", "\\\\").replace('"', '\\"') + '"'
    page = api.query(FIND_VARIANTS, query=f"sku:{phrase}" if line.sku else phrase)
    # A second match could be on a later page.
    return [] if next_cursor(page["productVariants"]) else page["productVariants"]["nodes"]


def _expected_prices(line: Line, removed: Sequence[Line]) -> set[Decimal | None]:
    """Return the list prices that may be discounted. A swap keeps a price that has since risen."""
    keeps_price = any(each.unit_price == line.unit_price for each in removed)
    known = find_variant(line.sku, line.name) if keeps_price else None
    return {line.unit_price, known.price if known else None}


def _key(product: str, variant: str | None) -> str:
    return name_key(product if variant in (None, "Default Title") else f"{product} {variant}")


def _paid(line: Line) -> Decimal:
    if line.paid is not None:
        return line.paid
    if line.unit_price is None:
        raise Refused(f"The price of {line.name} is not on record.")
    return line.unit_price * line.quantity


def _unit_price(added: Payload) -> Decimal:
    """Return a new line's price for one unit, after any discount that Shopify gave it unasked."""
    off = sum(amount(each["allocatedAmountSet"]) for each in added["calculatedDiscountAllocations"])
    return amount(added["originalUnitPriceSet"]) - Decimal(off) / int(added["quantity"])
