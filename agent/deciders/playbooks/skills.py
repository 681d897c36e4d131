"""Carries out the shop's own actions and procedures with no model, by buttons and a form."""

from dataclasses import replace

from django.utils.translation import gettext as _

from agent.core.facts import Values
from agent.core.goal import Question, Request
from agent.core.skills import OfferedSkill, SkillInput
from agent.core.state import State
from agent.core.steps import Action, Button, Form, FormField, Kind, Observation
from agent.deciders.parsing.inputs import BadInput, read_input
from agent.deciders.playbooks import changes
from agent.deciders.playbooks.needs import Act, Need, Say, ask_for_person, choice
from agent.deciders.playbooks.suggestions import skill_button
from agent.deciders.playbooks.which_order import identify, which_orders
from orders.skills.answers import field_label
from orders.statuses import ChangeStatus

MOST_BUTTONS = 8
UNAGREED = (ChangeStatus.PROPOSED, ChangeStatus.WITHDRAWN, ChangeStatus.EXPIRED)
FIELD_KINDS = {"integer": "number", "number": "number", "date": "date"}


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
        return _to_staff(f'The customer chose "{skill.title}". {action}: {tried[-1].summary}')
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
    options = rules.choices or ((_("Yes"), _("No")) if rules.type == "boolean" else ())
    kind = "choice" if options else FIELD_KINDS.get(rules.type, "text")
    return FormField(rules.name, rules.label, value, kind, rules.required, options=options)


def _note(rules: SkillInput) -> str:
    """A mail shows no list of choices, so the text has to."""
    return " ".join(filter(None, [rules.description, " / ".join(_field(rules, "").options)]))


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
