"""Carries out the shop's own actions and procedures with no model, by buttons and a form."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal

from babel import Locale
from babel.numbers import NumberFormatError, parse_decimal
from django.utils.translation import gettext as _

from agent.core.facts import Values
from agent.core.goal import Question, Request
from agent.core.skills import OfferedSkill, SkillInput
from agent.core.state import State
from agent.core.steps import Action, Button, Form, FormField, Kind, Observation
from agent.deciders.parsing.answers import count_in
from agent.deciders.parsing.consent import Consent, read_consent
from agent.deciders.playbooks import changes
from agent.deciders.playbooks.needs import Act, Need, Say, ask_for_person, choice
from agent.deciders.playbooks.suggestions import skill_button
from agent.deciders.playbooks.which_order import identify, which_orders
from agent.languages.phrases import words
from agent.replies.formats import paragraph
from orders.skills.answers import field_label
from orders.skills.inputs import LONGEST_INPUT, Input
from orders.skills.placeholders import BadValue
from orders.statuses import ChangeStatus

MOST_BUTTONS = 8
UNAGREED = (ChangeStatus.PROPOSED, ChangeStatus.WITHDRAWN, ChangeStatus.EXPIRED)
FIELD_KINDS = {"integer": "number", "number": "number", "date": "date"}
# One number, with at most a few words around it: "4 weeks please".
LONE_NUMBER = re.compile(r"[^\d−-]{0,30}?(-?[.,]?\d+(?:[.,]\d+)*)\D{0,30}")


class BadInput(ValueError):
    """Its message is for the customer, in their language."""


def carry_out(request: Request, state: State) -> Need:
    """Takes a skill that the customer chose as far as code can."""
    procedure = state.goal.skill(request.procedure, is_procedure=True)
    if request.change:
        settled = changes.settle(request, state)
        agreed = (c for c in state.changes if c.key == request.change and c.status not in UNAGREED)
        return _then_staff(settled, procedure, state) if any(agreed) else settled
    skill = state.goal.skill(request.action)
    if skill and (procedure or not request.procedure):
        return _run(request, skill, procedure, state)
    if request.action or not procedure:
        text = _("That isn't available here any more. A person can help, if you like.")
        return Say(text, "It has been switched off: say so.", True, buttons=(ask_for_person(),))
    actions = [action for name in procedure.actions if (action := state.goal.skill(name))]
    if not actions:
        return _to_staff(f'The customer chose "{procedure.title}", which needs a person.')
    # Only a model or a person can tell from the steps which of them applies.
    buttons = [skill_button(each, request) for each in actions[:MOST_BUTTONS]]
    person = ask_for_person()
    person = replace(person, requests=(replace(person.requests[0], procedure=procedure.name),))
    text = _("Which of these is closest to what you need?")
    because = "The procedure names several actions: let the customer choose."
    return Say(text, because, True, buttons=(*buttons, person), suggests=True)


def _run(
    request: Request, skill: OfferedSkill, procedure: OfferedSkill | None, state: State
) -> Need:
    arguments: dict[str, object] = {}
    if skill.needs_order:
        orders = which_orders(request, state, verified=True)
        if not isinstance(orders, list):
            return orders
        arguments["order_id"] = orders[0].number
        request = replace(request, orders=(orders[0].number,))
    elif skill.needs_customer and (proof := identify(request, state, verified=True)):
        return proof
    faults = []
    given = dict(request.inputs or ())
    for each in skill.inputs:
        try:
            if (value := read_input(each, given.get(each.name, ""), state.goal.language)) != "":
                arguments[each.name] = value
        except BadInput as fault:
            faults.append(f"{each.label}: {fault}")
    if skill.inputs and request.inputs is None:
        return _ask(request, skill, [])
    if faults:
        return _ask(request, skill, faults)
    action = Action(skill.name, arguments)
    tried = [s.observation for s in state.steps if s.action == action and s.observation]
    if not tried:
        return Act(action, f'The customer chose "{skill.title}", and its inputs are known.', True)
    if not tried[-1].conclusive:
        return _to_staff(f'The customer chose "{skill.title}". {action}: {tried[-1].for_staff}')
    return _then_staff(_answer(request, skill, tried[-1]), procedure, state)


def _ask(request: Request, skill: OfferedSkill, faults: list[str]) -> Say:
    given = dict(request.inputs or ())
    fields = tuple(_field(each, given.get(each.name, "")) for each in skill.inputs)
    notes = [f"{each.label}: {note}" for each in skill.inputs if (note := _note(each))]
    opening = _("Please fill this in for “%(title)s”.") % {"title": skill.title}
    buttons: list[Button] = []
    if len(fields) == 1 and len(fields[0].options) <= MOST_BUTTONS:
        name, options = fields[0].name, fields[0].options
        buttons = [choice(each, replace(request, inputs=((name, each),))) for each in options]
    if not any(each.required for each in skill.inputs):
        buttons.append(choice(_("Leave it blank"), replace(request, inputs=())))
    return Say(
        "\n".join(faults or [opening, *notes]),
        "An input is not valid: say why." if faults else "The action needs its inputs: ask.",
        guarded=True,
        question=Question.INPUTS,
        buttons=tuple(buttons),
        order=next(iter(request.orders), "") if skill.needs_order else "",
        form=Form(skill.title, fields),
    )


def _field(rules: SkillInput, value: str) -> FormField:
    options = _options(rules)
    kind = "choice" if options else FIELD_KINDS.get(rules.type, "text")
    return FormField(rules.name, rules.label, value, kind, rules.required, options=options)


def _options(rules: SkillInput) -> tuple[str, ...]:
    return rules.choices or ((_("Yes"), _("No")) if rules.type == "boolean" else ())


def _note(rules: SkillInput) -> str:
    """A mail shows no list of choices, so the text has to."""
    return " ".join(filter(None, [rules.description, " / ".join(_options(rules))]))


def _answer(request: Request, skill: OfferedSkill, result: Observation) -> Say:
    if result.kind is Kind.FOUND and isinstance(result.fact, Values):
        lines = [f"{field_label(name)}: {value}" for name, value in result.fact.values.items()]
        return Say("\n".join(lines), "The action answered: show its fields.", guarded=True)
    again = (choice(_("Try again"), replace(request, inputs=None)),) if skill.inputs else ()
    text = _("I found nothing for that.")
    return Say(text, "Nothing was found: say so.", True, buttons=(*again, ask_for_person()))


def _then_staff(need: Need, procedure: OfferedSkill | None, state: State) -> Need:
    """Once the action is over, hands staff the steps that code could not take."""
    if not (procedure and procedure.needs_staff and isinstance(need, Say)):
        return need
    if state.is_with_staff or need.question or need.buttons:
        return need
    told = f'The customer chose "{procedure.title}", and was told: {need.text}'
    return _to_staff(f"{told}\n\nThe steps that name no action have not been taken.")


def _to_staff(summary: str) -> Act:
    hand_off = Action.of("hand_off", summary=summary[:2000])
    return Act(hand_off, "Code can take this no further: pass it to staff.", guarded=True)


def read_input(rules: SkillInput, typed: str, language: str) -> object:
    """Returns what the customer typed as the action takes it, or "" for a blank optional input."""
    typed = typed.strip()
    if not typed:
        if rules.required:
            raise BadInput(_("Please fill this in."))
        return ""
    # A mistyped value must not become another one, so the action's own rules have the last word.
    checked = Input(
        type=rules.type, choices=rules.choices, minimum=rules.minimum, maximum=rules.maximum
    )
    with suppress(BadValue, ValueError):
        return checked.parse(_value(rules, typed, language))
    raise BadInput(_expected(rules))


def _value(rules: SkillInput, typed: str, language: str) -> object:
    if typed in rules.choices:
        return typed
    if same := [each for each in rules.choices if words(each) == words(typed)]:
        return same[0] if len(same) == 1 else typed
    match rules.type:
        case "integer" | "number":
            found = LONE_NUMBER.fullmatch(typed)
            return str(_number(found[1], language)) if found else count_in(typed, language)
        case "boolean":
            named = {tuple(words(_("Yes"))): True, tuple(words(_("No"))): False}
            said = {Consent.YES: True, Consent.NO: False, None: None}
            return named.get(tuple(words(typed)), said.get(read_consent(typed, language)))
    return typed


def _number(written: str, language: str) -> Decimal:
    """Reads "1,5" as the customer's language does, and refuses what it could only guess."""
    with suppress(NumberFormatError):
        return parse_decimal(written, Locale.parse(language, sep="-"), strict=True)
    return Decimal(str(float(written)))


def _expected(rules: SkillInput) -> str:
    if listed := ", ".join(_options(rules)):
        return _("Please choose one of these: %(choices)s.") % {"choices": listed}
    if rules.type == "date":
        return _("Please give a date in this form: %(date)s.") % {"date": date(2030, 12, 31)}
    if rules.type == "string":
        return _("Please use plain text of at most %(most)s characters.") % {"most": LONGEST_INPUT}
    sentences = [
        _("Please give a whole number.") if rules.type == "integer" else _("Please give a number.")
    ]
    if rules.minimum is not None:
        sentences.append(_("The lowest is %(number)s.") % {"number": rules.minimum})
    if rules.maximum is not None:
        sentences.append(_("The highest is %(number)s.") % {"number": rules.maximum})
    return paragraph(sentences)
