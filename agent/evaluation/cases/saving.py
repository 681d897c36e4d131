"""Saves a run, with its earlier turns and its orders, as an anonymised test case."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.utils.text import Truncator
from pydantic import ValidationError

from agent.core.facts import HeldBack, ProductList
from agent.core.goal import Question
from agent.core.steps import Form, Kind
from agent.deciders.parsing.answers import filled_in
from agent.deciders.router.classifier import built_in
from agent.evaluation.cases import action_answers, snapshot
from agent.evaluation.cases.anonymise import Anonymiser
from agent.evaluation.cases.expectations import default_expectations
from agent.evaluation.cases.products import product_timelines
from agent.evaluation.cases.snapshot import CannotSave, PastTurn, turns_up_to
from agent.evaluation.judging import answer_of
from agent.evaluation.scenarios import ActionAnswer, Line, Scenario, Shop, Thread, Turn, as_data
from agent.languages import DEFAULT
from agent.models import Case, Run
from agent.tools.identity import CODE
from orders.importers.jsonl import explain
from orders.models import Customer, OrderChange
from orders.numbers import plain
from orders.records import OrderRecord
from orders.statuses import ChangeStatus
from tickets.inbox.staff import record
from tickets.mail import incoming
from tickets.models import Article, Message

PERSONAL = (Question.DETAILS, Question.ADDRESS)
Timeline = Sequence[OrderRecord]  # one order at each turn


def save_case(run: Run, staff: User, *, was_wrong: bool, corrected_answer: str = "") -> Case:
    """Creates the run's case. An existing case is updated only if the verdict has changed."""
    turns = turns_up_to(run)
    try:
        orders = snapshot.relevant_orders(turns)
        timelines = [list(snapshot.at_each_turn(order, turns)) for order in orders]
        called = action_answers.seen_in(turns)
        anonymiser = _anonymiser_for(turns, timelines, called)
        scenario = _scenario(turns, timelines, called, anonymiser)
    except ValidationError as error:
        raise CannotSave(f"Its orders cannot be copied: {'; '.join(explain(error))}") from error
    answers = [answer_of(turn.run) for turn in turns]
    for answer in answers:
        answer.reply = anonymiser.text(answer.reply)
    corrected = anonymiser.text(corrected_answer.strip()) if was_wrong else ""
    expected = default_expectations(answers[-1], was_wrong=was_wrong, corrected=corrected)
    if any(turns[-1].facts(HeldBack)):  # a replay carries out what a draft held back
        expected |= {"outcome": "", "uses": [], "never_uses": []}

    verdict = {"was_wrong": was_wrong, "corrected_answer": corrected}
    content = {"scenario": as_data(scenario), "answers": [each.model_dump() for each in answers]}
    fields = verdict | content | expected
    case, is_new = Case.objects.get_or_create(
        run=run, defaults=fields | {"name": scenario.name, "saved_by": staff}
    )
    if is_new:
        record(staff, case, "Saved.")
    elif (case.was_wrong, case.corrected_answer) != (was_wrong, corrected):
        Case.objects.filter(pk=case.pk).update(**fields)
        case.refresh_from_db()
        record(staff, case, "Saved again, after a new verdict.")
    return case


def _anonymiser_for(
    turns: Sequence[PastTurn], timelines: Sequence[Timeline], called: Sequence[ActionAnswer]
) -> Anonymiser:
    orders = [order for timeline in timelines for order in timeline]
    requests = [request for turn in turns for request in turn.state.goal.requests]
    numbers = [order.number for order in orders]
    numbers += [parcel.tracking_number for order in orders for parcel in order.shipments]
    numbers += [number for request in requests for number in request.orders + request.parcels]
    public = _everyday_words(turns) + [item.name for order in orders for item in order.items]
    found = (each for turn in turns for each in turn.facts(ProductList))
    products = [product for each in found for product in each.products]
    public += [product.name for product in products]
    public += [value for p in products for each in p.variants for value in each.options.values()]
    public += Article.objects.filter(published=True).values_list("body", flat=True)
    for skill in (skill for turn in turns for skill in turn.state.goal.offered):
        public.append(skill.title)  # a replay presses its buttons and fills in its form
        public += [text for each in skill.inputs for text in (each.label, *each.choices)]
    anonymiser = Anonymiser(numbers, "\n".join(public))

    conversation = turns[0].run.conversation
    assert conversation
    customers = [each.customer_id for turn in turns for each in turn.principals if each.customer_id]
    for customer in Customer.objects.filter(pk__in=customers):
        anonymiser.learn_person(customer.name, customer.email)
    anonymiser.learn_person("", conversation.contact_email)
    anonymiser.learn_message(conversation.subject, asked=False)
    for order in orders:
        anonymiser.learn_order(order)
    changes = OrderChange.objects.filter(order__number__in=[order.number for order in orders])
    for address in changes.order_by("expires_at").values_list("address", flat=True):
        anonymiser.learn_address(address)
    for answer in called:
        for value in answer.fields.values():
            anonymiser.learn_message(value, asked=False)
    for request in requests:
        if request.slots.address:  # even one that was never valid, and so never proposed
            anonymiser.learn_address(asdict(request.slots.address))
    asked = {a.text for request in requests for a in request.answers if a.question in PERSONAL}
    forms = [reply.form for turn in turns if (reply := turn.state.reply) and reply.form]
    for turn in turns:
        for message in turn.messages:
            if message.staff:
                anonymiser.learn_person(message.staff.get_full_name())
            if message.came_by_mail:
                anonymiser.learn_person(incoming.read(message.mail_in).sender_name)
            text = message.text_for_agent
            _learn_message(anonymiser, text, forms, asked=text in asked)
        for step in turn.state.steps:
            if step.action and step.action.tool == "change_address":
                anonymiser.learn_address({k: str(v) for k, v in step.action.arguments.items()})
    return anonymiser


def _learn_message(
    anonymiser: Anonymiser, text: str, forms: Sequence[Form], *, asked: bool
) -> None:
    """Reads a form's values apart from its labels, which the replay needs unchanged."""
    values: dict[str, str] = {}
    other_lines = []
    for line in text.splitlines():
        found = {name: value for form in forms for name, value in filled_in(line, form).items()}
        values |= found
        if not found:
            other_lines.append(line)
    anonymiser.learn_address(values)
    anonymiser.learn_message("\n".join(other_lines), asked=asked)
    for value in values.values():
        anonymiser.learn_message(value, asked=False)


def _everyday_words(turns: Sequence[PastTurn]) -> list[str]:
    """Lists the lower-case words in the router's examples. Capitalised ones may be names."""
    languages = {DEFAULT, *(turn.state.goal.language for turn in turns)}
    examples = (text for language in languages for text, _ in built_in(language))
    return [word for text in examples for word in text.split() if word == word.lower()]


def _scenario(
    turns: Sequence[PastTurn],
    timelines: Sequence[Timeline],
    called: Sequence[ActionAnswer],
    anonymiser: Anonymiser,
) -> Scenario:
    played, products = [], product_timelines(turns)
    for place, turn in enumerate(turns):
        moved = [each[place] for each in timelines if place and each[place] != each[place - 1]]
        fields = _turn(turn, anonymiser) | {"meanwhile": list(map(anonymiser.order, moved))}
        if place:
            fields["products"] = [
                each[place] for each in products if each[place] != each[place - 1]
            ]
            fields["at"] = turn.run.clock.replace(microsecond=0)
        played.append(Turn(**{name: value for name, value in fields.items() if value}))
    changes = snapshot.earlier_changes(turns)
    for change in changes:
        change.address = anonymiser.text(change.address)
    asked = next((turn.say for turn in reversed(played) if len(turn.say) > 15), played[0].say)
    return Scenario(
        name=Truncator(" ".join(asked.split())).chars(80),
        clock=turns[0].run.clock.replace(microsecond=0),
        customer=anonymiser.text(_signed_in_as(turns)),
        email=_thread(turns[0].run, anonymiser),
        turns=played,
        shop=Shop(
            orders=[anonymiser.order(timeline[0]) for timeline in timelines],
            products=[timeline[0] for timeline in products],
            changes=changes,
            tickets=snapshot.earlier_tickets(turns, [each[0].number for each in timelines]),
            action_answers=[anonymiser.action_answer(each) for each in called],
        ),
    )


def _thread(run: Run, anonymiser: Anonymiser) -> Thread | None:
    if not (conversation := run.conversation) or not conversation.origin_channel.is_threaded:
        return None
    sender, subject = map(anonymiser.text, (conversation.email, conversation.subject))
    return Thread(sender=sender, subject=subject[:200])


def _signed_in_as(turns: Sequence[PastTurn]) -> str:
    """Returns the signed-in customer's email, or nothing for a guest who verified by code."""
    for turn in turns:
        given, *proved = turn.principals
        if given.verified:
            emails = Customer.objects.filter(pk=given.customer_id or 0).values_list("email")
            return next((email for (email,) in emails), "")
        if any(principal.verified for principal in proved):
            break
    return ""


def _turn(turn: PastTurn, anonymiser: Anonymiser) -> dict[str, Any]:
    lines = [
        Line(author=message.author, text=anonymiser.text(_without_code(message, turn)))
        for message in turn.messages
    ]
    change = turn.run.change
    if change and turn.run.trigger == "link":
        refused = change.status == ChangeStatus.WITHDRAWN and not change.confirmed_at
        return {"before": lines, "link": "decline" if refused else "confirm"}
    if change:
        decision = "decline" if change.status == ChangeStatus.DECLINED else "approve"
        return {"before": lines, "staff": decision, "note": anonymiser.text(change.note)}
    return {"before": lines[:-1], "say": lines[-1].text}


def _without_code(message: Message, turn: PastTurn) -> str:
    text = message.text_for_agent or message.text  # a mail may be only its subject
    answers = (answer for request in turn.state.goal.requests for answer in request.answers)
    if not any(each.question is Question.CODE and each.text == text for each in answers):
        return text
    was_right = any(
        step.action and step.action.tool == "check_code" and step.observation.kind is Kind.FOUND
        for step in turn.state.steps
        if step.observation
    )
    return CODE.sub("{code}" if was_right else "000000", plain(text))
