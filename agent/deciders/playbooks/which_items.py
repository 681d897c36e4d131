"""Finds which items of an order the customer means, and which variant they want instead."""

from collections import Counter

from django.utils.translation import gettext as _

from agent.core.facts import ItemFact, OrderFact, ProductFact, VariantFact
from agent.core.goal import Intent, Question, Request
from agent.core.state import State
from agent.core.steps import Action, Button, Form, FormField
from agent.deciders.parsing.mentions import named_items
from agent.deciders.playbooks.needs import Act, Say, ask, ask_for_person, choice, one_line_form
from agent.deciders.playbooks.products import found_products
from agent.languages.phrases import says, words, words_without
from agent.replies.formats import money, paragraph
from agent.search.product_words import read_about
from orders.changes.items import match_options
from orders.numbers import name_key

MOST_BUTTONS = 8
MOST_VARIANTS = 10  # as buttons. Any other can be typed


def chosen_items(request: Request, order: OrderFact, state: State) -> tuple[str, ...]:
    """Returns a SKU or name for each chosen unit, or nothing if the choice is unclear."""
    if request.slots.items:
        return request.slots.items
    if sum(item.units for item in order.items) == 1:
        return units(order, *order.items)
    texts = request.said(Question.ITEMS, Question.ORDER)
    # The request's own words were not plain if it has a description: "the lamp, but not the mug".
    for text in texts[:-1] if request.slots.description else texts:
        if named := named_items(text, order.items):
            return units(order, *named) if all(item.units == 1 for item in named) else ()
        if says(text, state.goal.language, "everything"):
            return units(order, *order.items)
    return ()


def ask_for_items(text: str, request: Request, order: OrderFact) -> Say:
    def button(label: str, *units: str) -> Button:
        return choice(label, request, order.number, items=units)

    buttons = [
        button(
            item.name if count == item.units == 1 else f"{count} × {item.name}",
            *units(order, item)[:count],
        )
        for item in order.items[:MOST_BUTTONS]
        for count in sorted({1, item.units})
    ]
    if len(order.items) > 1:
        buttons.append(button(_("All of them"), *units(order, *order.items)))
    in_order = Counter(units(order, *order.items))
    names = {_key(order, item): item.name for item in order.items}
    is_repeated = len(set(names.values())) < len(names)
    fields = tuple(
        FormField(key, f"{name} ({key})" if is_repeated else name, "0", "count", most=in_order[key])
        for key, name in names.items()
    )
    form = Form(_("Choose several"), fields) if in_order.total() > 2 else None
    because = "The order has several items, and it is not sure which are meant: ask."
    return ask(text, because, Question.ITEMS, order, buttons, form)


def units(order: OrderFact, *items: ItemFact) -> tuple[str, ...]:
    """Returns a SKU or name for each unit of these items."""
    return tuple(key for item in items for key in [_key(order, item)] * item.units)


def _key(order: OrderFact, item: ItemFact) -> str:
    """Names an item by its SKU, unless another item of the order has the same one."""
    is_shared = any(each.sku == item.sku and each.name != item.name for each in order.items)
    return item.sku if item.sku and not is_shared else item.name


def items_of(units: tuple[str, ...], order: OrderFact) -> list[ItemFact]:
    """Returns the order's items that these units belong to."""
    named = (next((i for i in order.items if key in (i.sku, i.name)), None) for key in units)
    return list(dict.fromkeys(filter(None, named)))


class ItemVariants:
    """An item of an order, with its product's variants as the catalogue has them now."""

    def __init__(
        self, item: ItemFact, product: ProductFact, current: VariantFact, language: str
    ) -> None:
        self.item, self.product, self.current, self.language = item, product, current, language
        self.others = [v for v in product.variants if v != current and v.availability != "sold_out"]

    def typed(self, text: str) -> VariantFact | None:
        """Returns the variant that the text names. "Large" names L, but "too large" does not."""
        listed = self.product.variants
        if not says(text, self.language, "reasons", "negation"):
            named = read_about(self.product, text, self.language).options
            text = " ".join([text, *(value for values in named.values() for value in values)])
        place = match_options(text, self.current.options, [each.options for each in listed])
        return None if place is None else listed[place]

    def available_name(self, text: str) -> str:
        """Returns the name of the variant that the text names, if they can have that one."""
        typed = self.typed(text)
        return self.name_of(typed) if typed and typed in self.others else ""

    def explains(self, text: str) -> bool:
        """Returns whether the text names nothing but this product and its options."""
        said = words_without(text, self.language, "correction", "weak_yes")
        rest = read_about(self.product, " ".join(said), self.language).rest
        return not (rest or says(text, self.language, "reasons", "negation"))

    def nearest(self, text: str) -> list[VariantFact]:
        """Puts first the variants that the text mentions, then those that differ the least."""
        said = set(words(text))

        def distance(variant: VariantFact) -> tuple[int, int]:
            new = [v for name, v in variant.options.items() if v != self.current.options.get(name)]
            return sum(not said.issuperset(words(value)) for value in new), len(new)

        return sorted(self.others, key=distance)[:MOST_VARIANTS]

    def name_of(self, variant: VariantFact) -> str:
        return f"{self.product.name} - {variant.label}".removesuffix(" - ")

    def label(self, variant: VariantFact) -> str:
        if variant.price is None or variant.price == self.current.price:
            return variant.label
        return f"{variant.label} · {money(variant.price, self.product.currency)}"


def look_up_variants(item: ItemFact, state: State) -> ItemVariants | Act | None:
    """Looks the item up in the catalogue. Returns None if it is not there."""
    key = name_key(item.name)
    for query in filter(None, dict.fromkeys([item.sku, item.name])):
        because = f"The choice depends on what there is of {item.name}: look it up."
        search = Act(Action.of("search_products", query=query), because)
        if not state.result_of(search.action):
            return search
        for product in found_products(search, state)[:1]:
            same = [each for each in product.variants if item.sku and each.sku == item.sku]
            named = [v for v in product.variants if name_key(f"{product.name} {v.label}") == key]
            if current := same if len(same) == 1 else named:
                return ItemVariants(item, product, current[0], state.goal.language)
    return None


def ask_for_variant(
    request: Request, order: OrderFact, variants: ItemVariants, may_type: bool, count: int = 1
) -> Say:
    def button(label: str, variant: VariantFact) -> Button:
        chosen = (*request.slots.replacements, *[variants.name_of(variant)] * count)
        return choice(label, request, order.number, replacements=chosen, wanted="")

    values = {"item": variants.item.name}
    text = _("Which would you like instead of %(item)s?") % values
    buttons = [button(variants.label(each), each) for each in variants.nearest(request.text)]
    if not buttons:
        text = _("No other size or colour of %(item)s is in stock.") % values
    if request.intent is Intent.RETURN and variants.current.availability != "sold_out":
        buttons.append(button(_("The same again"), variants.current))
    buttons = buttons or [ask_for_person()]
    if may_type and request.slots.wanted:
        typed = variants.typed(request.slots.wanted)
        is_sold_out = typed and typed.availability == "sold_out"
        miss = (
            _("That one is out of stock.") if is_sold_out else _("I can't tell which one that is.")
        )
        text = paragraph([miss, text])
    form = one_line_form(_("Another one"), "wanted", _("Wanted instead"))
    has_more = may_type and len(variants.others) > MOST_VARIANTS
    because = "The variant that they want is not known: offer those that are not sold out."
    return ask(text, because, Question.WANTED, order, buttons, form if has_more else None)
