"""Who decides a step: a playbook where one applies, else the model, else nobody but a person."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from agent.core.check import check_reply
from agent.core.facts import OrderFact, Passages, Values
from agent.core.goal import Intent
from agent.core.state import State
from agent.core.steps import Action, DecidedBy, Decision
from agent.deciders.model.decider import ModelDecider
from agent.deciders.playbooks.needs import Act, Say, must_act
from agent.deciders.playbooks.plan import Plan

TRIES_AT_A_REPLY = 2


@dataclass
class Team:
    model: ModelDecider | None
    playbooks: bool
    today: date
    _last_plan: Plan | None = None

    def decide(self, state: State) -> Decision:
        plan = self._plan(state)
        if state.is_with_staff:
            why = "The customer must be told that a person is taking over."
            return Decision(DecidedBy.GUARD, "handoff_notice", why, plan.reply())
        entry = plan.next
        if entry.by_code:
            by = DecidedBy.PLAYBOOK if self._uses_playbooks(state) else DecidedBy.GUARD
            move = entry.need.action if isinstance(entry.need, Act) else plan.reply()
            return Decision(by, entry.request.intent, entry.need.because, move)
        if self.model and not _model_is_out(state):
            return self.model.decide(plan)
        name, why = "no_model", "No playbook or article settles this, and no model is available."
        if self.model:
            name, why = "reply_check", "The model's reply failed the check twice."
        return Decision(DecidedBy.GUARD, name, why, Action.of("hand_off", summary=why))

    def next_step(self, state: State) -> str:
        if state.reply:
            return "Wait for the customer."
        if state.is_with_staff:
            return "A person has been asked for: tell the customer."
        return self._plan(state).next.need.because

    def has_work_to_do(self, state: State) -> bool:
        """Whether a request is known to need an action before any reply."""
        return must_act(self._plan(state).next.need)

    def check(self, text: str, state: State) -> list[str]:
        """What keeps a model's reply from being sent."""
        plan = self._plan(state)
        return [*check_reply(text, state, self.today), *_out_of_turn(text, plan)]

    def _uses_playbooks(self, state: State) -> bool:
        return self.playbooks or _model_is_out(state)

    def _plan(self, state: State) -> Plan:
        """A step's next-step line, the decision after it and that one's check share a plan."""
        plan = self._last_plan
        if plan is None or _evidence(plan.state) != _evidence(state):
            plan = Plan.of(state, playbooks=self._uses_playbooks(state), model=bool(self.model))
        self._last_plan = plan = replace(plan, state=state)
        return plan


def _evidence(state: State) -> list[object]:
    return [state.goal, *((step.decision, step.observation) for step in state.steps)]


def _model_is_out(state: State) -> bool:
    return state.rejected_replies >= TRIES_AT_A_REPLY


def _out_of_turn(text: str, plan: Plan) -> Iterator[str]:
    state = plan.state
    searched = any(step.action and step.action.tool == "search_help" for step in state.steps)
    has_source = bool([*state.facts(Passages), *state.facts(Values)])
    for entry in plan.entries:
        request, need = entry.request, entry.need
        is_general = request.intent is Intent.OPEN and searched and not state.facts(OrderFact)
        if (request.intent is Intent.HELP or is_general) and not has_source:
            yield "No article was found that covers this, so it must not be answered."
        elif isinstance(need, Act) and (
            plan.entries[1:] or request.intent is not Intent.ORDER_STATUS
        ):
            yield f"A request has not been seen to yet. {need.because}"
        elif entry.by_code and isinstance(need, Say) and need.question and re.search("[?？]", text):
            yield "The customer is being asked a question already, so ask none."
