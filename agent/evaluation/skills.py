"""Gives a scenario its actions and procedures, and answers its actions without any request."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.db.models import F

from agent.evaluation.scenarios import ActionAnswer, Shop
from config.lib import http
from orders.models import Order
from orders.numbers import order_key, plain
from orders.skills import calls, secrets, versions
from orders.skills.definitions import Action, Procedure
from orders.skills.placeholders import as_text


def set_up(shop: Shop) -> None:
    for fields in shop.procedures:
        versions.publish(versions.save_draft(Procedure.model_validate(fields), None))
    for fields in shop.actions:
        version = versions.save_draft(Action.model_validate(fields), None)
        versions.publish(version)
        action = versions.read_action(version)
        for name in secrets.missing(version.skill, action):
            secrets.save(version.skill, action, name, "not a real secret")
        if "order.external_id" in action.placeholders:  # a saved case leaves the store's ids out
            Order.objects.filter(external_id="").update(external_id=F("key"))


@contextmanager
def answered_from(shop: Shop, failures: list[str]) -> Iterator[None]:
    """A change succeeds unless the scenario says otherwise. A look-up needs a listed answer."""

    def answer(action: Action, inputs: Mapping[str, Any], order: Order | None) -> tuple[int, Any]:
        for each in shop.action_answers:
            if each.action == action.name and _fits(each, inputs, order):
                if not each.status:
                    raise http.RemoteError("No answer came.")
                return each.status, _nested(each.fields)
        if action.confirm:
            return 200, {}
        failures.append(f"it used {action.name}, and there is no saved answer for those inputs")
        raise http.Unreachable("A replay calls nothing outside.")

    token = calls.stand_in.set(answer)
    try:
        yield
    finally:
        calls.stand_in.reset(token)


def _fits(saved: ActionAnswer, inputs: Mapping[str, Any], order: Order | None) -> bool:
    if saved.order and not (order and order.key == order_key(saved.order)):
        return False
    return all(_key(value) == _key(inputs.get(name, "")) for name, value in saved.inputs.items())


def _key(value: Any) -> str:
    return " ".join(plain(as_text(value)).casefold().split())


def _nested(fields: Mapping[str, str]) -> dict[Any, Any]:
    """Rebuilds the answer from names such as `plans.0.price`, so that today's `show` applies."""
    answer: dict[Any, Any] = {}
    for name, value in fields.items():
        *path, last = [int(each) if each.isdecimal() else each for each in name.split(".")]
        place = answer
        for key in path:
            place = place.setdefault(key, {}) if isinstance(place, dict) else place
        if isinstance(place, dict):
            place[last] = value
        else:  # the name itself holds a dot
            answer[name] = value
    return answer
