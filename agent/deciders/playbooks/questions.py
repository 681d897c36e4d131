"""The questions that playbooks ask about an order, with their buttons and forms."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, replace

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent.core.facts import Address, ItemFact, OrderFact
from agent.core.goal import Question, Request
from agent.core.state import State
from agent.core.steps import Button, Form, FormField
from agent.deciders.parsing.mentions import named_items
from agent.deciders.playbooks.needs import Say, choice
from agent.languages.phrases import says
from agent.replies.formats import country_name, every
from orders.addresses import check_address

MOST_BUTTONS = 8
ADDRESS_LABELS = {
    "name": gettext_lazy("Recipient"),
    "line1": gettext_lazy("Street and number"),
    "line2": gettext_lazy("Apartment or floor"),
    "city": gettext_lazy("City"),
    "region": gettext_lazy("State or region"),
    "postal_code": gettext_lazy("Postcode"),
    "country": gettext_lazy("Country"),
}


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


def ask_for_address(
    request: Request, order: OrderFact, given: Address | None, faults: Mapping[str, str]
) -> Say:
    """Asks with a form, filled in with what they typed or else with the order's address."""
    values = asdict(given or order.address_parts or Address())
    text = _("What is the new address for order %(order)s?") % {"order": order.number}
    buttons = []
    if "country" in faults:
        as_before = replace(given or Address(), country=(order.address_parts or Address()).country)
        if not check_address(asdict(as_before))[1]:
            label = country_name(as_before.country)
            buttons.append(choice(label, request, order.number, address=as_before))
        text = _("Which country is that address in? Please check the rest of it too.")
    elif faults:
        at_fault = every([str(ADDRESS_LABELS[name]) for name in faults])
        text = _("That address isn't complete or valid yet. Please check: %(fields)s.")
        text %= {"fields": at_fault}
    # Every field is shown, since they may change the country.
    values["country"] = country_name(values["country"])
    fields = tuple(
        FormField(
            name,
            str(label),
            values[name],
            kind="country" if name == "country" else "text",
            is_required=name in ("line1", "country"),
        )
        for name, label in ADDRESS_LABELS.items()
    )
    because = "No valid new address is known: ask for it."
    return ask(text, because, Question.ADDRESS, order, buttons, Form(_("New address"), fields))


def ask(
    text: str,
    because: str,
    question: Question,
    order: OrderFact,
    buttons: list[Button],
    form: Form | None = None,
) -> Say:
    offered = tuple(buttons)
    return Say(text, because, question=question, buttons=offered, order=order.number, form=form)


def one_line_form(title: str, slot: str, label: str) -> Form:
    return Form(title, (FormField(slot, label, is_required=True),))


def units(order: OrderFact, *items: ItemFact) -> tuple[str, ...]:
    return tuple(key for item in items for key in [_key(order, item)] * item.units)


def _key(order: OrderFact, item: ItemFact) -> str:
    """Names an item by its SKU, unless another item of the order has the same one."""
    is_shared = any(each.sku == item.sku and each.name != item.name for each in order.items)
    return item.sku if item.sku and not is_shared else item.name
