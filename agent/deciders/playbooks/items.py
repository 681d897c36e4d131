"""Gathers the details of an edit, a return, an exchange or a claim, with buttons and forms."""

from dataclasses import replace

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent.core.facts import ItemFact, OrderFact, TicketFact
from agent.core.goal import Intent, Question, Request, Slots
from agent.core.state import State
from agent.core.steps import Action, Button
from agent.deciders.parsing.answers import MOST_UNITS, resolution_in, resolution_of
from agent.deciders.parsing.consent import PROBLEMS
from agent.deciders.parsing.mentions import item_phrases, named_items
from agent.deciders.playbooks.needs import Act, Need, Say, Unsettled, ask, choice, one_line_form
from agent.deciders.playbooks.which_items import (
    MOST_BUTTONS,
    ItemVariants,
    ask_for_items,
    ask_for_variant,
    chosen_items,
    items_of,
    look_up_variants,
    units,
)
from agent.deciders.playbooks.which_order import which_orders
from agent.languages.phrases import says, words_without
from agent.replies.delivery import about_ticket
from agent.replies.formats import paragraph

PROBLEM_LABELS = {
    "damaged": gettext_lazy("It arrived damaged"),
    "wrong": gettext_lazy("It's the wrong item"),
    "missing": gettext_lazy("It's missing from the parcel"),
    "faulty": gettext_lazy("It doesn't work"),
}
REMEDIES = {"exchange": "replacement", "refund": "refund"}  # by the language packs' names


def edit(request: Request, order: OrderFact, state: State) -> Action | Act | Say:
    slots, item = request.slots, next(iter(items_of(request.slots.items, order)), None)
    if slots.removed or slots.added or slots.replacements:
        wanted = slots.replacements
        swap = slots.items if wanted else ()
        return _edit(order, swap=swap, wanted=wanted, remove=slots.removed, add=slots.added)
    if slots.wanted and slots.resolution != "swap":
        return _typed_edit(request, order, state)
    if "edit" not in order.possible:
        return _ask_what_to_change(request, order, [])
    item = item or (order.items[0] if len(order.items) == 1 else None)
    if item is None:
        return _ask_which_item(request, order)
    if slots.resolution == "quantity":
        return _new_quantity(request, order, item)
    if isinstance(variants := look_up_variants(item, state), Act):
        return variants
    if slots.resolution == "swap" and variants:
        if new := variants.available_name(slots.wanted):
            return _edit(order, swap=slots.items, wanted=(new,))
        return ask_for_variant(request, order, variants, may_type=True)
    return _ask_what_to_change(request, order, _ways_to_edit(request, order, item, variants), item)


def _typed_edit(request: Request, order: OrderFact, state: State) -> Action | Act | Say:
    """Takes words that only name an item or a variant as its button. Others go to staff."""
    slots, language = request.slots, state.goal.language
    named = (named_items(text, order.items) for text in request.said(Question.EDIT))
    items = items_of(slots.items, order) or next(filter(None, named), list(order.items))
    if len(items) == 1 and "edit" in order.possible:
        if isinstance(variants := look_up_variants(items[0], state), Act):
            return variants
        chosen = request.with_slots(items=slots.items or units(order, items[0]))
        if variants and variants.explains(slots.wanted) and variants.typed(slots.wanted):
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
        choice(each.name, request, order.number, items=units(order, each))
        for each in order.items[:MOST_BUTTONS]
    ]
    return _ask_what_to_change(request, order, buttons)


def _edit(order: OrderFact, **lists: tuple[str, ...]) -> Action:
    given = {name: list(each) for name, each in lists.items() if each}
    return Action.of("edit_order", order_id=order.number, **given)


def _ask_what_to_change(
    request: Request, order: OrderFact, buttons: list[Button], item: ItemFact | None = None
) -> Say:
    text = _("What would you like to change in order %(order)s?") % {"order": order.number}
    if item:
        text = _("What would you like to change about %(item)s?") % {"item": item.name}
    if wrote := request.slots.description:
        label = _("Send my message to the team")
        buttons.append(choice(label, request, order.number, wanted=wrote))
    form = one_line_form(_("Something else"), "wanted", _("What to change"))
    because = "The change is not known for sure: ask."
    return ask(text, because, Question.EDIT, order, buttons, form)


def _ways_to_edit(
    request: Request, order: OrderFact, item: ItemFact, variants: ItemVariants | None
) -> list[Button]:
    def button(label: str, items: tuple[str, ...], **slots: object) -> Button:
        return choice(label, request, order.number, items=items, **slots)

    all_units, buttons = units(order, item), []
    if variants and len(variants.product.variants) > 1:
        buttons.append(button(_("Another size or colour"), all_units, resolution="swap"))
        if item.units > 1:
            label = _("Another size or colour for one of them")
            buttons.append(button(label, all_units[:1], resolution="swap"))
    if item.quantity is not None:
        buttons.append(button(_("Change the quantity"), all_units, resolution="quantity"))
    if len(order.items) > 1:
        buttons.append(button(_("Take it off the order"), (), removed=all_units))
    return buttons


def _new_quantity(request: Request, order: OrderFact, item: ItemFact) -> Action | Say:
    typed, unit = request.slots.quantity, units(order, item)[:1]
    more = int(typed) - item.units if typed.isdecimal() and len(typed) < 4 else 0
    leaves_nothing = -more == sum(each.units for each in order.items)
    if more and abs(more) <= MOST_UNITS and not leaves_nothing:
        return _edit(order, remove=unit * -more, add=unit * more)
    text = _("The order has %(items)s. How many would you like?") % {"items": item.label}
    form = one_line_form(_("Change the quantity"), "quantity", _("Quantity"))
    cancel = choice(_("Cancel my order"), Request(Intent.CANCEL_ORDER, ""), order.number)
    because = "No new quantity is known: ask."
    return ask(text, because, Question.QUANTITY, order, [cancel] * leaves_nothing, form)


def return_items(request: Request, order: OrderFact, state: State) -> Action | Act | Say:
    slots, items = request.slots, chosen_items(request, order, state)
    resolution = resolution_of(request, state.goal.language) or "refund"
    if order.items and not items:
        text = _("Which items from order %(order)s would you like to return?")
        if resolution == "exchange":
            text = _("Which items from order %(order)s would you like to exchange?")
        return ask_for_items(text % {"order": order.number}, request, order)
    if not slots.reason and not slots.replacements:
        return _ask_for_reason(request, order, items, resolution)
    wanted = _wanted_variants(request, order, items, state) if resolution == "exchange" else ()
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
    form = one_line_form(_("Another reason"), "reason", _("Reason"))
    text = _("What is the reason for the return?")
    if resolution == "exchange":
        text = _("What is the reason for the exchange?")
    return ask(text, "No reason was given: ask.", Question.REASON, order, buttons, form)


def _wanted_variants(
    request: Request, order: OrderFact, items: tuple[str, ...], state: State
) -> tuple[str, ...] | Act | Say:
    """Returns the variant that they want for each unit, asking about one item at a time."""
    chosen, typed = request.slots.replacements, request.slots.wanted
    if chosen and len(chosen) >= len(items):
        return chosen
    undecided = items[len(chosen) :]
    looked_up = [look_up_variants(item, state) for item in items_of(undecided, order)]
    if look_up := next((each for each in looked_up if isinstance(each, Act)), None):
        return look_up
    refund = choice(_("A refund instead"), request, order.number, resolution="refund")
    variants = looked_up[0] if looked_up and all(looked_up) else None
    if not isinstance(variants, ItemVariants):
        text = _("What would you like instead? Please give the size or colour.")
        because = "An exchange needs to say what is wanted: ask."
        form = one_line_form(_("Exchange"), "wanted", _("Wanted instead"))
        asking = ask(text, because, Question.WANTED, order, [refund], form)
        return (typed[:200],) if typed else asking
    count, is_last = undecided.count(undecided[0]), len(looked_up) == 1
    request = request.with_slots(items=items)
    if is_last and (new := variants.available_name(typed)):
        return (*chosen, *[new] * count)
    asking = ask_for_variant(request, order, variants, is_last, count=count)
    others = (*items[: len(chosen)], *(unit for unit in undecided if unit != undecided[0]))
    keep = choice(_("I'll keep this one"), request, order.number, items=others, wanted="")
    return replace(asking, buttons=(*asking.buttons, *[keep] * bool(others), refund))


def item_problem(request: Request, state: State) -> Need:
    orders = which_orders(request, state, fits=_has_shipped)
    if not isinstance(orders, list):
        return orders
    order, slots = orders[0], request.slots
    items = chosen_items(request, order, state)
    if order.items and not items:
        text = _("Which items from order %(order)s is it about?") % {"order": order.number}
        return ask_for_items(text, request, order)
    typed = slots.description if slots.description != request.text else ""
    sure_of = typed or ("" if slots.description else request.text)
    named = [each for each in PROBLEMS if says(sure_of, state.goal.language, each)]
    problem = slots.problem or (named[0] if len(named) == 1 else "other" if typed else "")
    if not problem:
        buttons = [
            choice(str(label), request, order.number, problem=name)
            for name, label in PROBLEM_LABELS.items()
        ]
        text, because = _("What is wrong?"), "The kind of problem is not known: ask."
        return ask(text, because, Question.PROBLEM, order, buttons)
    wrote = "\n".join(dict.fromkeys(filter(None, [request.text, typed])))[:1900]
    remedy = REMEDIES.get(slots.resolution or resolution_in(sure_of, state.goal.language))
    report = Action.of(
        "report_item_problem",
        order_id=order.number,
        problem=problem,
        items=list(items),
        details=f"The customer wrote: {wrote}",
        **{"remedy": remedy} if remedy else {},
    )
    ticket = _ticket_from(report, order, state)
    if not isinstance(ticket, TicketFact):
        return ticket
    sentences = about_ticket(ticket, disputed=False)
    if slots.resolution:  # they have just answered the question below
        sentences = [_("Thank you. Our team will see what you prefer, and let you know.")]
    if ticket.wants_photo:
        sentences.append(_("Please send a photo of it here, so that they can decide."))
    if ticket.remedy:
        return Say(paragraph(sentences), "Staff have the items, the problem and the wish: say so.")
    sentences.append(_("If they approve it, would you prefer a replacement or a refund?"))
    buttons = remedy_buttons(request.with_slots(items=items, problem=problem), order.number)
    because = "Staff have the claim, but not the remedy that the customer prefers: ask."
    return ask(paragraph(sentences), because, Question.REMEDY, order, buttons)


def remedy_buttons(request: Request, order: str = "") -> list[Button]:
    labels = {"exchange": _("A replacement"), "refund": _("A refund")}
    return [choice(label, request, order, resolution=name) for name, label in labels.items()]


def _has_shipped(order: OrderFact) -> bool:
    return not (order.status.unshipped or order.status.closed)


def _ticket_from(action: Action, order: OrderFact, state: State) -> TicketFact | Act | Unsettled:
    """Returns the ticket that this tool opened for the order, or the action that opens it."""
    for fact in (result.fact for result in state.results_from(action.tool)):
        if isinstance(fact, TicketFact) and fact.order == order.number:
            return fact
    if state.result_of(action):
        return Unsettled("The ticket could not be opened.")
    return Act(action, "Staff have to see to this, and all that they need is known: open a ticket.")
