"""The Test page, which sends an action's real request and lets a manager pick its fields."""

import json
import uuid
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from agent.admin.skills.editing import find, may_change, newest, page, save
from config.lib import http, outages
from orders.models import Customer, Order, Skill, SkillVersion
from orders.numbers import order_key
from orders.skills import answers, calls, files, versions
from orders.skills.definitions import Action
from orders.skills.inputs import Input
from orders.skills.placeholders import BadValue
from tickets.inbox.staff import record
from tickets.inbox.views import staff_of

SHOWN = "skill_test"  # in the session: the key of the one request that may be sent next
LONGEST_ANSWER = 20_000


class TestForm(forms.Form):
    def __init__(self, action: Action, data: Any) -> None:
        super().__init__(data)
        self.action = action
        self.customer: Customer | None = None
        self.order: Order | None = None
        if action.uses_order:
            self.fields["order"] = forms.CharField(
                label="Order number", help_text="The test acts for that order's customer."
            )
        elif action.needs_customer:
            self.fields["customer"] = forms.CharField(
                label="Customer", help_text="Their email address, or one of their order numbers."
            )
        for name, rules in action.inputs.items():
            self.fields[f"input-{name}"] = _field(action.label_of(name), rules)

    @property
    def inputs(self) -> dict[str, str]:
        return {name: self.cleaned_data.get(f"input-{name}", "") for name in self.action.inputs}

    def clean(self) -> None:
        for name, value in self.inputs.items():
            try:
                if value:
                    self.action.inputs[name].parse(value)
            except BadValue as fault:
                self.add_error(f"input-{name}", f"{fault}.")
        if number := self.cleaned_data.get("order"):
            self.order = Order.objects.filter(key=order_key(number)).first()
            if self.order is None:
                self.add_error("order", "There is no order with this number.")
            self.customer = self.order.customer if self.order else None
        if who := self.cleaned_data.get("customer"):
            known = Customer.objects.filter
            found = known(email=who.lower()) or known(orders__key=order_key(who))
            if not found:
                self.add_error("customer", "No customer has this email address or order number.")
            self.customer = found.first()


def _field(label: str, rules: Input) -> forms.Field:
    offered = {"true": "Yes", "false": "No"} if rules.type == "boolean" else {}
    if offered := {each: each for each in rules.choices} or offered:
        return forms.ChoiceField(label=label, required=rules.required, choices={"": ""} | offered)
    widget = forms.TextInput({"type": "date"} if rules.type == "date" else {})
    return forms.CharField(label=label, required=rules.required, widget=widget)


@may_change
def test_page(request: HttpRequest, pk: int) -> HttpResponse:
    skill = find(pk)
    if skill.kind != Skill.Kind.ACTION:
        raise Http404
    version = newest(skill)
    action = versions.read_action(version)
    form = TestForm(action, request.POST if request.method == "POST" else None)
    context: dict[str, Any] = {"form": form, "action": action}
    if form.is_valid():
        try:
            context |= _test(request, version, form)
        except http.Unreachable as fault:
            context["fault"] = f"Nothing was sent. {fault}"
        except http.RemoteError as fault:
            unknown = " The change may have been made. Check in the other system."
            context["fault"] = f"{fault}{unknown if action.confirm else ''}"
    return page(request, "test", skill, **context)


def _test(request: HttpRequest, version: SkillVersion, form: TestForm) -> dict[str, Any]:
    """Sends a look-up at once, and a change only after this very request has been shown."""
    action, key = form.action, ""
    sent = calls.preview(version, form.inputs, customer=form.customer, order=form.order)
    if action.confirm:
        if outages.is_on_hold():
            raise http.Unreachable("This is a restored copy, which is on hold.")
        key = request.session.pop(SHOWN, "")
        if not key or request.POST.get("send") != _token(key, version, sent):
            key = request.session[SHOWN] = uuid.uuid4().hex
            return {"sent": sent, "token": _token(key, version, sent), "customer": form.customer}
        whose = f"customer {form.customer.pk}" if form.customer else "no customer"
        record(staff_of(request), version.skill, f"Tested version {version.number} on {whose}.")
    result = calls.call(version, form.inputs, customer=form.customer, order=form.order, key=key)
    whole = result.answer
    if not isinstance(whole, str):
        whole = json.dumps(whole, indent=2, ensure_ascii=False)
    fields = dict.fromkeys(action.show, "") | answers.offered(result.answer)
    works = result.is_made if action.confirm else result.ok
    shown: dict[str, Any] = {"sent": sent, "whole": whole[:LONGEST_ANSWER], "fields": fields}
    return shown | {"status": result.status, "works": works}


def _token(key: str, version: SkillVersion, sent: str) -> str:
    return uuid.uuid5(uuid.UUID(key), f"{version.pk} {sent}").hex


@require_POST
@may_change
def choose_fields(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    version = get_object_or_404(SkillVersion, skill=pk, skill__kind="action", number=number)
    try:
        if version == newest(version.skill):
            chosen = {"show": request.POST.getlist("show")}
            return save(request, Action.model_validate(version.definition | chosen), is_tested=True)
        fault = "The action has been edited since that test. Test it again."
    except ValidationError as error:
        fault = " ".join(files.explain(error))
    messages.error(request, f"Nothing was saved. {fault}")
    return redirect("admin:orders_skill_test", pk)
