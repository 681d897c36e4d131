"""A shop's own system on loopback, and short ways to give the agent actions that call it."""

import json

import pytest

from orders.skills import versions
from orders.skills.definitions import Action
from tests.support.remote import Remote

PAUSE = {
    "name": "pause_subscription",
    "description": "Pause the customer's subscription.",
    "inputs": {"weeks": "integer"},
    "confirm": "Pause your subscription for {weeks} weeks?",
    "request": {
        "method": "POST",
        "url": "/pause",
        "json": {"email": "{customer.email}", "weeks": "{weeks}"},
    },
}
GIFT_CARD = {
    "name": "check_gift_card",
    "description": "Look up what is left on a gift card.",
    "inputs": {"code": "string"},
    "request": {"url": "/cards/{code}"},
}


class System(Remote):
    says = (200, {})

    def answer(self, call):
        return self.says

    @property
    def bodies(self):
        return [json.loads(call.body) for call in self.calls]

    def offer(self, fields, *, request=(), is_from_operator=True, **changed):
        """Publishes an action. Its `url` is a path on this server."""
        request = fields["request"] | dict(request)
        request["url"] = self.url + request["url"]
        action = Action.model_validate(fields | changed | {"request": request})
        version = versions.save_draft(action, None, is_from_operator=is_from_operator)
        versions.publish(version)
        return version


@pytest.fixture
def system(db):
    with System() as server:
        yield server
