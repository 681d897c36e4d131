"""Runs tools through the real dispatcher, as one of the demo shop's customers."""

from django.utils import timezone

from agent.core.facts import Principal
from agent.core.goal import Goal, Intent, Request
from agent.core.state import State
from agent.core.steps import Action, DecidedBy, Decision, Step
from agent.tools.dispatcher import Dispatcher
from agent.tools.registry import toolset
from orders.models import Customer
from tickets.models import Conversation


class Visit:
    def __init__(self, who=None, orders=(), parcels=()):
        customer = Customer.objects.get(email=f"{who}@demo.example").pk if who else None
        goal = Goal("", (Request(Intent.OPEN, "", orders, parcels),))
        self.state = State(goal, Principal(customer_id=customer))
        self.dispatcher = Dispatcher(toolset("customer"), Conversation(), timezone.now())

    def call(self, tool, **arguments):
        action = Action(tool, arguments)
        observation = self.dispatcher.prepare(action, self.state)()
        self.state = self.state.after(Step(Decision(DecidedBy.MODEL, "", "", action), observation))
        return observation

    @property
    def offered(self):
        return [offer.tool.name for offer in self.dispatcher.offers(self.state)]
