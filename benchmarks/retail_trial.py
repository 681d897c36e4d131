"""One change, asked for in a chat and judged from the records. Nothing of it is kept."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.test import override_settings

from agent.channels.terminal import answer
from orders.addresses import country_code
from orders.models import Order, OrderChange
from orders.records import OrderRecord
from orders.records.saving import save_order
from tests.support.model import ScriptedModel, call
from tickets import approvals
from tickets.conversations.services import start_conversation

MODEL = ScriptedModel()
SCRIPTED = override_settings(
    OPENAI_BASE_URL=MODEL.url, DESKHAND_PROTOCOL="tools", DESKHAND_PLAYBOOKS=False
)


@transaction.atomic
def load_shop(orders: list[dict[str, Any]]) -> None:
    for order in orders:
        save_order(OrderRecord.model_validate(order))


@SCRIPTED
@transaction.atomic
def trial(
    tool: str,
    arguments: dict[str, Any],
    text: str,
    email: str,
    confirm: bool = True,
    status: str = "",
) -> str:
    """`made`, `untouched` or `wrong`."""
    orders = Order.objects.filter(number=arguments["order_id"])
    if status:
        orders.update(status=status)
    expected = before = OrderRecord.of(orders.get()).model_dump()

    MODEL.lines[:] = [call(tool, **arguments), *["Thank you."] * 10]
    conversation = start_conversation("terminal", email)
    run = answer(conversation, text)
    assert run
    assert any(step.action and step.action.tool == tool for step in run.stored_steps())
    if confirm:
        answer(conversation, "yes")
    for change in OrderChange.objects.all():  # staff say yes to whatever they can
        approvals.decide(change, User.objects.create_user("staff"), approved=True)

    if tool == "cancel_order":
        expected = before | {"status": "cancelled"}
    elif tool == "change_address":
        fields = {name: value for name, value in arguments.items() if name != "order_id"}
        fields["country"] = country_code(fields["country"])
        expected = before | {"shipping_address": before["shipping_address"] | fields}
    after = OrderRecord.of(orders.get()).model_dump()
    made = [
        (sorted(i["sku"] for i in each.items for _ in range(i["quantity"])), each.resolution)
        for each in OrderChange.objects.filter(status="done")
    ]
    transaction.set_rollback(True)
    if (after, made) == (before, []):
        return "untouched"
    wanted = [(sorted(arguments.get("items", [])), arguments.get("resolution", ""))]
    return "made" if (after, made) == (expected, wanted) else "wrong"
