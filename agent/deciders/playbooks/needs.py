"""What a playbook returns: an action to take, something to say, or that it cannot go on.

`because` is the reason, which the trace shows. Code meets a `guarded` need even when playbooks
are off, since identity, consent and asking for a person are never left to a model.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext as _

from agent.core.facts import OrderFact, Passage
from agent.core.goal import Intent, Question, Request
from agent.core.steps import Action, Button, Form, FormField, Outcome


@dataclass(frozen=True)
class Act:
    action: Action
    because: str
    guarded: bool = False


@dataclass(frozen=True)
class Say:
    text: str
    because: str
    guarded: bool = False
    question: Question | None = None  # the request stays open until this is answered
    buttons: tuple[Button, ...] = ()
    order: str = ""  # the order that the request turned out to be about
    awaits_staff: bool = False
    form: Form | None = None
    source: Passage | None = None
    product: str = ""  # the product that it is about, with the options named
    suggests: bool = False  # it answers nothing, and the customer is to pick a button

    @property
    def outcome(self) -> Outcome:
        if self.question is Question.CONFIRMATION:
            return Outcome.AWAITING_CONFIRMATION
        if self.question or self.suggests:
            return Outcome.NEEDS_INPUT
        return Outcome.AWAITING_APPROVAL if self.awaits_staff else Outcome.ANSWERED


@dataclass(frozen=True)
class Unsettled:
    """No playbook can take this further."""

    because: str
    act_first: bool = False  # a reply now would be a guess


Need = Act | Say | Unsettled


def must_act(need: Need) -> bool:
    return isinstance(need, Act) or (isinstance(need, Unsettled) and need.act_first)


def ask(
    text: str,
    because: str,
    question: Question,
    order: OrderFact,
    buttons: Iterable[Button],
    form: Form | None = None,
) -> Say:
    """Returns a question about this order. The request stays open until it is answered."""
    offered = tuple(buttons)
    return Say(text, because, question=question, buttons=offered, order=order.number, form=form)


def one_line_form(title: str, slot: str, label: str) -> Form:
    return Form(title, (FormField(slot, label, is_required=True),))


def choice(label: str, request: Request, order: str = "", **slots: Any) -> Button:
    """Returns a button that continues the request with this order and these slots filled in."""
    orders = (order,) if order else request.orders
    chosen = replace(request, orders=orders, asked=None).with_slots(**slots)
    return Button(label, label, (chosen,))


def ask_for_person() -> Button:
    label = _("Talk to a person")
    return Button(label, label, (Request(Intent.HUMAN, label),))
