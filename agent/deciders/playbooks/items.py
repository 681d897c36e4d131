"""Gathers the details of an edit, a return or an exchange, with buttons and small forms."""

from collections import Counter
from dataclasses import replace

from django.utils.translation import gettext as _

from agent.core.facts import ItemFact, OrderFact, ProductFact, ProductList, VariantFact
from agent.core.goal import Intent, Question, Request, Slots
from agent.core.state import State
from agent.core.steps import Action, Button
from agent.deciders.parsing.answers import MOST_UNITS, resolution_in
from agent.deciders.parsing.mentions import item_phrases, named_items
from agent.deciders.playbooks import questions
from agent.deciders.playbooks.needs import Act, Say, ask_for_person, choice
from agent.deciders.playbooks.tickets import PROBLEM_LABELS
from agent.languages.phrases import says, words, words_without
from agent.replies.formats import money, paragraph
from agent.search.product_words import read_about
from orders.changes.items import match_options
from orders.numbers import name_key

MOST_VARIANTS = 10  # as buttons. Any other can be typed


class Shelf:
    """An item of an order, with its product's variants as the catalogue has them now."""

    def __init__(
        self, item: ItemFact, product: ProductFact, current: VariantFact, language: str
    ) -> None:
        self.item, self.product, self.current, self.language = item, product, current, language
        self.others = [v for v in product.variants if v != current and v.availability != "sold_out"]

    def typed(self, text: str) -> VariantFact | None:
        """Returns the variant that the text names. "Large" names L, but "too large" does not."""
        variants = self.product.variants
        if not says(text, self.language, "reasons", "negation"):
            named = read_about(self.product, text, self.language).options
            text = " ".join([text, *(value for values in named.values() for value in values)])
        place = match_options(text, self.current.options, [each.options for each in variants])
        return None if place is None else variants[place]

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


def edit(request: Request, order: OrderFact, state: State) -> Action | Act | Say:
    slots, item = request.slots, next(iter(_lines(request.slots.items, order)), None)
    if slots.removed or slots.added or slots.replacements:
        swap = slots.items if slots.replacements else ()
        return _edit(order, swap, slots.replacements, slots.removed, slots.added)
    if slots.wanted and slots.resolution != "swap":
        return _typed_edit(request, order, state)
    if "edit" not in order.possible:
        return _ask_what_to_change(request, order, [], order.number)
    item = item or (order.items[0] if len(order.items) == 1 else None)
    if item is None:
        return _ask_which_item(request, order)
    if slots.resolution == "quantity":
        return _new_quantity(request, order, item)
    if isinstance(shelf := _shelf(item, state), Act):
        return shelf
    if slots.resolution == "swap" and shelf:
        if new := _typed_variant(request, shelf):
            return _edit(order, slots.items, (new,))
        return _ask_for_variant(request, order, shelf, may_type=True)
    return _ask_what_to_change(
        request, order, _ways_to_edit(request, order, item, shelf), item.name
    )


def _typed_edit(request: Request, order: OrderFact, state: State) -> Action | Act | Say:
    """Takes words that only name an item or a variant as its button. Others go to staff."""
    slots, language = request.slots, state.goal.language
    named = (named_items(text, order.items) for text in request.said(Question.EDIT))
    items = _lines(slots.items, order) or next(filter(None, named), list(order.items))
    if len(items) == 1 and "edit" in order.possible:
        if isinstance(shelf := _shelf(items[0], state), Act):
            return shelf
        chosen = request.with_slots(items=slots.items or questions.units(order, items[0]))
        if shelf and shelf.explains(slots.wanted) and shelf.typed(slots.wanted):
            return edit(chosen.with_slots(resolution="swap"), order, state)
        rest = words_without(slots.wanted, language, "neutral", "weak_yes")
        if rest and set(rest) <= set(item_phrases([items[0].name])):
            return edit(chosen.with_slots(wanted=""), order, state)
    if len(items) > 1 and "edit" in order.possible and _is_lone_word(request, language):
        afresh = replace(request, answers=()).with_slots(wanted="", description=slots.wanted)
        asking = _ask_which_item(afresh, order)
        return replace(asking, text=paragraph([_("I can't tell which one that is."), asking.text]))
    wish = f"\nThe customer wrote: {slots.wanted[:1900]}"
    return Action.of("edit_order", order_id=order.number, other=wish)


def _is_lone_word(request: Request, language: str) -> bool:
    """Returns whether they typed one word, such as "the robe". Staff could not act on that."""
    typed = request.slots.wanted
    rest = words_without(typed, language, "neutral", "weak_yes")
    return typed == request.answer_to(Question.EDIT) and len(rest) <= 1


def _ask_which_item(request: Request, order: OrderFact) -> Say:
    buttons = [
        choice(each.name, request, order.number, items=questions.units(order, each))
        for each in order.items[: questions.MOST_BUTTONS]
    ]
    return _ask_what_to_change(request, order, buttons, order.number)


def _edit(order: OrderFact, *lists: tuple[str, ...]) -> Action:
    named = zip(("swap", "wanted", "remove", "add"), lists, strict=False)
    return Action.of("edit_order", order_id=order.number, **{k: list(v) for k, v in named if v})


def _ask_what_to_change(
    request: Request, order: OrderFact, buttons: list[Button], about: str
) -> Say:
    text = _("What would you like to change in order %(order)s?") % {"order": about}
    if about != order.number:
        text = _("What would you like to change about %(item)s?") % {"item": about}
    if wrote := request.slots.description:
        label = _("Send my message to the team")
        buttons.append(choice(label, request, order.number, wanted=wrote))
    form = questions.one_line_form(_("Something else"), "wanted", _("What to change"))
    because = "The change is not known for sure: ask."
    return questions.ask(text, because, Question.EDIT, order, buttons, form)


def _ways_to_edit(
    request: Request, order: OrderFact, item: ItemFact, shelf: Shelf | None
) -> list[Button]:
    def button(label: str, items: tuple[str, ...], **slots: object) -> Button:
        return choice(label, request, order.number, items=items, **slots)

    units, buttons = questions.units(order, item), []
    if shelf and len(shelf.product.variants) > 1:
        buttons.append(button(_("Another size or colour"), units, resolution="swap"))
        if item.units > 1:
            label = _("Another size or colour for one of them")
            buttons.append(button(label, units[:1], resolution="swap"))
    if item.quantity is not None:
        buttons.append(button(_("Change the quantity"), units, resolution="quantity"))
    if len(order.items) > 1:
        buttons.append(button(_("Take it off the order"), (), removed=units))
    return buttons


def _new_quantity(request: Request, order: OrderFact, item: ItemFact) -> Action | Say:
    typed, unit = request.slots.quantity, questions.units(order, item)[:1]
    more = int(typed) - item.units if typed.isdecimal() and len(typed) < 4 else 0
    leaves_nothing = -more == sum(each.units for each in order.items)
    if more and abs(more) <= MOST_UNITS and not leaves_nothing:
        return _edit(order, (), (), unit * -more, unit * more)
    text = _("The order has %(items)s. How many would you like?") % {"items": item.label}
    form = questions.one_line_form(_("Change the quantity"), "quantity", _("Quantity"))
    cancel = choice(_("Cancel my order"), Request(Intent.CANCEL_ORDER, ""), order.number)
    because = "No new quantity is known: ask."
    return questions.ask(text, because, Question.QUANTITY, order, [cancel] * leaves_nothing, form)


def return_items(request: Request, order: OrderFact, state: State) -> Action | Act | Say:
    slots, items = request.slots, questions.chosen_items(request, order, state)
    if order.items and not items:
        text = _("Which items from order %(order)s would you like to return?")
        return questions.ask_for_items(text % {"order": order.number}, request, order)
    resolution = slots.resolution or resolution_in(request.text, state.goal.language) or "refund"
    if not slots.reason and not slots.replacements:
        return _ask_for_reason(request, order, items, resolution)
    wanted = _wanted(request, order, items, state) if resolution == "exchange" else ()
    if not isinstance(wanted, tuple):
        return wanted
    return Action.of(
        "request_return",
        order_id=order.number,
        items=list(items),
        return_reason=slots.reason,
        resolution=resolution,
        **{"wanted": list(wanted)} if wanted else {},
    )


def _ask_for_reason(
    request: Request, order: OrderFact, items: tuple[str, ...], resolution: str
) -> Say:
    usual = [_("It doesn't fit"), _("I changed my mind")]
    buttons = [choice(reason, request, order.number, reason=reason) for reason in usual]
    # These are the shop's fault, so they are claims: no fee, and perhaps nothing to send back.
    claim = replace(request, intent=Intent.ITEM_PROBLEM, slots=Slots(items=items))
    for problem in ("damaged", "wrong"):
        buttons.append(choice(str(PROBLEM_LABELS[problem]), claim, order.number, problem=problem))
    others = {"exchange": _("I'd prefer an exchange")}
    if order.store_credit_bonus is not None:
        others["store_credit"] = _("I'd prefer store credit")
    if resolution == "refund":
        buttons += [
            choice(label, request, order.number, resolution=k) for k, label in others.items()
        ]
    form = questions.one_line_form(_("Another reason"), "reason", _("Reason"))
    text = _("What is the reason for the return?")
    if resolution == "exchange":
        text = _("What is the reason for the exchange?")
    return questions.ask(text, "No reason was given: ask.", Question.REASON, order, buttons, form)


def _wanted(
    request: Request, order: OrderFact, items: tuple[str, ...], state: State
) -> tuple[str, ...] | Act | Say:
    """Returns the variant that they want for each unit, asking about one item at a time."""
    chosen, typed = request.slots.replacements, request.slots.wanted
    if chosen and len(chosen) >= len(items):
        return chosen
    shelves = [_shelf(item, state) for item in _lines(items[len(chosen) :], order)]
    if look_up := next((each for each in shelves if isinstance(each, Act)), None):
        return look_up
    refund = choice(_("A refund instead"), request, order.number, resolution="refund")
    shelf = shelves[0] if shelves and all(shelves) else None
    if not isinstance(shelf, Shelf):
        text = _("What would you like instead? Please give the size or colour.")
        because = "An exchange needs to say what is wanted: ask."
        form = questions.one_line_form(_("Exchange"), "wanted", _("Wanted instead"))
        asking = questions.ask(text, because, Question.WANTED, order, [refund], form)
        return (typed[:200],) if typed else asking
    count, is_last = Counter(items[len(chosen) :])[items[len(chosen)]], len(shelves) == 1
    request = request.with_slots(items=items)
    if is_last and (new := _typed_variant(request, shelf)):
        return (*chosen, *[new] * count)
    asking = _ask_for_variant(request, order, shelf, is_last, count=count)
    others = (*items[: len(chosen)], *(k for k in items[len(chosen) :] if k != items[len(chosen)]))
    keep = choice(_("I'll keep this one"), request, order.number, items=others, wanted="")
    return replace(asking, buttons=(*asking.buttons, *[keep] * bool(others), refund))


def _lines(units: tuple[str, ...], order: OrderFact) -> list[ItemFact]:
    named = (next((i for i in order.items if key in (i.sku, i.name)), None) for key in units)
    return list(dict.fromkeys(filter(None, named)))


def _shelf(item: ItemFact, state: State) -> Shelf | Act | None:
    """Looks the item up in the catalogue. Returns None if it is not there."""
    key = name_key(item.name)
    for query in filter(None, dict.fromkeys([item.sku, item.name])):
        search = Action.of("search_products", query=query)
        if (result := state.result_of(search)) is None:
            return Act(search, f"The choice depends on what there is of {item.name}: look it up.")
        for product in result.fact.products[:1] if isinstance(result.fact, ProductList) else ():
            same = [each for each in product.variants if item.sku and each.sku == item.sku]
            named = [v for v in product.variants if name_key(f"{product.name} {v.label}") == key]
            if current := same if len(same) == 1 else named:
                return Shelf(item, product, current[0], state.goal.language)
    return None


def _ask_for_variant(
    request: Request, order: OrderFact, shelf: Shelf, may_type: bool, count: int = 1
) -> Say:
    def button(label: str, variant: VariantFact) -> Button:
        chosen = (*request.slots.replacements, *[shelf.name_of(variant)] * count)
        return choice(label, request, order.number, replacements=chosen, wanted="")

    values = {"item": shelf.item.name}
    text = _("Which would you like instead of %(item)s?") % values
    buttons = [button(shelf.label(each), each) for each in shelf.nearest(request.text)]
    if not buttons:
        text = _("No other size or colour of %(item)s is in stock.") % values
    if request.intent is Intent.RETURN and shelf.current.availability != "sold_out":
        buttons.append(button(_("The same again"), shelf.current))
    buttons = buttons or [ask_for_person()]
    if may_type and request.slots.wanted:
        typed = shelf.typed(request.slots.wanted)
        is_sold_out = typed and typed.availability == "sold_out"
        miss = (
            _("That one is out of stock.") if is_sold_out else _("I can't tell which one that is.")
        )
        text = paragraph([miss, text])
    form = questions.one_line_form(_("Another one"), "wanted", _("Wanted instead"))
    has_more = may_type and len(shelf.others) > MOST_VARIANTS
    because = "The variant that they want is not known: offer those that are not sold out."
    return questions.ask(text, because, Question.WANTED, order, buttons, form if has_more else None)


def _typed_variant(request: Request, shelf: Shelf) -> str:
    """Returns the name of the variant that they typed, if it is one that they can have."""
    typed = shelf.typed(request.slots.wanted)
    return shelf.name_of(typed) if typed and typed in shelf.others else ""
