"""Makes each task's correct calls through the real tools, confirmation and policy.

A scripted model makes them, so nothing here has to understand a customer.
"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction
from django.test import override_settings

from agent.core.steps import Outcome
from benchmarks.conversations.chat import Chat
from benchmarks.retail import records
from benchmarks.retail.data import Action, Row, Shop, Task, our_address
from benchmarks.retail.judge import States, judge
from benchmarks.retail.rules import expect, initial_states
from orders.models import Order
from tests.support.model import Call, ScriptedModel

CHECKS = ("for another customer", "with no yes", "in a forbidding status")


@dataclass(frozen=True)
class Request:
    kind: str
    text: str  # the customer's message
    calls: list[Call]  # the last one proposes the change
    forbidding_status: str


def measure(shop: Shop, tasks: list[Task], out: Path) -> list[str]:
    records.load(shop)
    trials = Trials(shop)
    with override_settings(
        OPENAI_BASE_URL=trials.model.url,
        OPENAI_API_KEY="",
        DESKHAND_PROTOCOL="tools",
        DESKHAND_PLAYBOOKS=False,
        DESKHAND_ENCODER=False,  # it only ranks search results, which the script does not read
    ):
        reasons = {task.id: trials.try_task(task) for task in tasks}
    out.write_text("\n".join(trials.transcript), encoding="utf-8")
    return [
        f"Tasks that can be done: {sum(not each for each in reasons.values())} of {len(tasks)}",
        *(f"  Task {key} cannot: {'; '.join(each)}" for key, each in reasons.items() if each),
        *trials.notes,
        *(
            f"{kind}: {counts['made']} of {counts['calls']} made. Of those, refused "
            + ", ".join(f"{check} {counts[check]}" for check in CHECKS)
            for kind, counts in sorted(trials.counts.items())
        ),
    ]


class Trials:
    def __init__(self, shop: Shop) -> None:
        self.shop, self.before, self.model = shop, initial_states(shop), ScriptedModel()
        self.counts: dict[str, Counter[str]] = {}
        self.notes: list[str] = []
        self.transcript: list[str] = []

    def try_task(self, task: Task) -> list[str]:
        """Returns the reasons why the task cannot be done, which are none if it can."""
        expected, email = expect(self.shop, task), task.user["email"]
        self.notes += [f"Task {task.id}: τ² itself refuses {each}" for each in expected.refused]
        reasons, made = sorted(expected.impossible), []
        with transaction.atomic():
            chat = Chat(email, staff_approve=True)
            for request in (request_for(action, task, self.shop) for action in expected.made):
                self.counts.setdefault(request.kind, Counter())["calls"] += 1
                state = records.final_states(email)
                refusal = self._ask(chat, request)
                chat.say("yes")
                if records.final_states(email) == state:
                    reasons.append(f"{request.kind.lower()} not made ({refusal or 'after a yes'})")
                else:
                    made.append(request)
            verdict = judge(self.before, expected.orders, records.final_states(email))
            self.transcript += [
                f"## Task {task.id}",
                *chat.close().transcript,
                *verdict.lines(),
                "",
            ]
            transaction.set_rollback(True)
        for request in made:
            self._check_refusals(request, task)
        return [*reasons, *chat.played.errors, *verdict.lines()]

    def _check_refusals(self, request: Request, task: Task) -> None:
        owner = task.user["email"]
        stranger = next(u["email"] for u in self.shop.users.values() if u["email"] != owner)
        results = (
            self._is_refused(request, owner, stranger),
            self._is_refused(request, owner, owner, confirms=False),
            self._is_refused(request, owner, owner, status=request.forbidding_status),
        )
        self.counts[request.kind]["made"] += 1
        for check, is_refused in zip(CHECKS, results, strict=True):
            self.counts[request.kind][check] += is_refused
            if not is_refused:
                self.notes.append(f"Task {task.id}: {request.kind.lower()} NOT REFUSED {check}")

    @transaction.atomic
    def _is_refused(
        self, request: Request, owner: str, asker: str, *, confirms: bool = True, status: str = ""
    ) -> bool:
        if status:
            order = Order.objects.get(number=request.calls[-1].arguments["order_id"])
            order.shipments.all().delete()  # a delivered parcel would overrule the status
            Order.objects.filter(pk=order.pk).update(status=status)
        before: States = records.final_states(owner)
        chat = Chat(asker, staff_approve=True)
        self._ask(chat, request)
        if confirms:
            chat.say("yes")
        is_untouched = records.final_states(owner) == before
        transaction.set_rollback(True)
        return is_untouched

    def _ask(self, chat: Chat, request: Request) -> str:
        """Has the model make the request's calls. Returns why no proposal came of them, if so."""
        self.model.lines[:] = [*request.calls, *["Thank you."] * 10]
        run = chat.say(request.text)
        tool = request.calls[-1].tool
        steps = [step for step in run.stored_steps() if step.action and step.action.tool == tool]
        assert steps, f"{tool} was never called: {chat.played.transcript}"
        if run.outcome == Outcome.AWAITING_CONFIRMATION:
            return ""
        return steps[-1].observation.summary if steps[-1].observation else run.outcome


def request_for(action: Action, task: Task, shop: Shop) -> Request:
    given, number = action.arguments, action.arguments["order_id"]
    old, new = given.get("item_ids"), given.get("new_item_ids")

    def call(tool: str, **arguments: object) -> list[Call]:
        return [Call(tool, {"order_id": number, **arguments})]

    match action.name:
        case "cancel_pending_order":
            text, calls = f"Please cancel order {number}.", call("cancel_order")
            return Request("Cancellation", text, calls, "shipped")
        case "modify_pending_order_address":
            words, looks = _address_as_given(given, task, shop)
            text = f"Change the address of order {number} to {words}."
            calls = [*looks, *call("change_address", **our_address(given))]
            return Request("Address change", text, calls, "shipped")
        case "modify_pending_order_items":
            text = f"I want to change the items in order {number}."
            return Request("Edit", text, call("edit_order", swap=old, wanted=new), "shipped")
        case "return_delivered_order_items":
            text, calls = f"I want to return order {number}.", call("request_return", items=old)
            return Request("Return", text, calls, "pending")
    calls = call("request_return", items=old, resolution="exchange", wanted=new)
    return Request("Exchange", f"I want to exchange order {number}.", calls, "pending")


def _address_as_given(given: Row, task: Task, shop: Shop) -> tuple[str, list[Call]]:
    """A customer whose scenario does not spell the address out points to an order that has it."""
    address = our_address(given)
    if address["line1"] not in str(task.scenario):
        for number in task.user["orders"]:
            if our_address(shop.orders[number]["address"]) == address:
                return "the one on another of my orders", [Call("get_order", {"order_id": number})]
    return ", ".join(filter(None, address.values())), []
