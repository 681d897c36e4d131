import json

import pytest

from orders.skills import versions
from orders.skills.definitions import Action, Procedure
from tests.support.remote import Remote


class ShopSystem(Remote):
    def answer(self, call):
        return (404, {}) if "NONE" in call.path else (200, {"balance": "25.00", "valid": "2030"})

    @property
    def bodies(self):
        return [json.loads(call.body) for call in self.calls]


@pytest.fixture
def system():
    with ShopSystem() as server:
        yield server


@pytest.fixture
def teach(shop):
    def publish(name, **fields):
        shape = Procedure if "steps" in fields else Action
        definition = shape.model_validate({"name": name, **fields})
        version = versions.save_draft(definition, None, is_from_operator=True)
        versions.publish(version)
        return version

    return publish


@pytest.fixture
def pause(teach, system):
    body = {"email": "{customer.email}", "weeks": "{weeks}"}
    return teach(
        "pause_subscription",
        description="Pause the customer's subscription.",
        inputs={"weeks": {"type": "integer", "minimum": 1, "maximum": 12}},
        confirm="Pause your subscription for {weeks} weeks?",
        request={"method": "POST", "url": f"{system.url}/pause", "json": body},
    )


@pytest.fixture
def gift_card(teach, system):
    return teach(
        "check_gift_card",
        title="Gift card balance",
        description="Look up what is left on a gift card.",
        inputs={"code": "string"},
        request={"url": f"{system.url}/cards/{{code}}"},
    )


@pytest.fixture
def fault(teach):
    return teach(
        "fault",
        title="Warranty claim",
        when="A customer reports a fault within two years",
        steps=["Send them to https://repairs.example/form. Repairs take 21 days.", "Hand off."],
    )
