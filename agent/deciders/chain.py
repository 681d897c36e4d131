"""Chooses who decides each step: a playbook if code understood the request, or else the model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from agent.core.check import check_reply
from agent.core.facts import OrderFact, Passages, ProductList, Values
from agent.core.goal import Intent
from agent.core.state import State
from agent.core.steps import LOOK_AHEAD, Action, DecidedBy, Decision, Kind, Reply, Verdict
from agent.deciders.look_ahead import look_ahead
from agent.deciders.model.claim_check import check_claims
from agent.deciders.model.decider import ModelDecider
from agent.deciders.playbooks.needs import Act, must_act
from agent.deciders.playbooks.plan import Plan

TRIES_AT_A_REPLY = 2


@dataclass(frozen=True)
class DeciderChain:
    model: ModelDecider | None
    playbooks: bool
    today: date

    def decide(self, state: State) -> Decision:
        plan = self._plan(state)
        by = DecidedBy.PLAYBOOK if self._uses_playbooks(state) else DecidedBy.GUARD
        if state.is_with_staff:
            why = "The customer must be told that a person is taking over."
            notice = Decision(DecidedBy.GUARD, "handoff_notice", why, plan.reply())
            return self._reworded_by_model(notice, plan)
        entry = plan.next
        if entry.by_code:
            intent, need = entry.request.intent, entry.need
            if isinstance(need, Act):
                return Decision(by, intent, need.because, need.action)
            return self._reworded_by_model(Decision(by, intent, need.because, plan.reply()), plan)
        if self.model and not _model_has_failed(state):
            unsettled = [each.request for each in plan.entries if not each.by_code]
            if act := look_ahead(unsettled, state, is_small=self.model.is_small):
                return Decision(by, LOOK_AHEAD, act.because, act.action)
            return self.model.decide(plan)
        name, why = "no_model", "No playbook or article settles this, and no model is available."
        if self.model:
            name, why = "reply_check", "The model's reply did not pass the check."
        return Decision(DecidedBy.GUARD, name, why, Action.of("hand_off", summary=why))

    def next_step(self, state: State) -> str:
        if state.reply:
            return "Wait for the customer."
        if state.is_with_staff:
            return "A person has been asked for: tell the customer."
        return self._plan(state).next.need.because

    def has_work_to_do(self, state: State) -> bool:
        """Returns whether a request needs an action before any reply is sent."""
        return must_act(self._plan(state).next.need)

    def check(self, reply: Reply, state: State) -> Verdict:
        """Checks a model's reply, and returns the faults that keep it from being sent."""
        assert self.model
        own_buttons = (button.label for button in reply.buttons if not button.requests)
        text = "\n".join([reply.text, *(() if state.proposal else own_buttons)])
        has_judge = self.model.model.checks_claims
        faults = check_reply(text, state, self.today, claims_checked=has_judge)
        faults += _premature_reply_faults(self._plan(state), self.model.is_small)
        if faults or not has_judge or not text.strip():
            return Verdict(faults)
        rules = self.model.instructions.text if self.model.instructions else ""
        return check_claims(self.model.model, self.model.deadline, text, state, self.today, rules)

    def _reworded_by_model(self, by_code: Decision, plan: Plan) -> Decision:
        """Lets the model reword code's reply if it led the turn or the language has no pack.

        If the model fails, code's reply is sent.
        """
        state = plan.state
        if not self.model or self.model.is_small or state.goal.draft or state.rejected_replies:
            return by_code
        acted = [step for step in state.steps if step.action]
        is_open = any(request.intent is Intent.OPEN for request in state.goal.requests)
        has_led = is_open and bool(acted) and acted[-1].decision.by is DecidedBy.MODEL
        if not (state.goal.is_foreign or (has_led and (state.proposal or state.handoff))):
            return by_code
        worded = self.model.decide(plan, is_rewording=True)
        may_act = not state.is_with_staff and not any(step.failed for step in acted[-1:])
        if isinstance(worded.move, Reply) or (isinstance(worded.move, Action) and may_act):
            return worded
        return replace(by_code, exchange=worded.exchange)

    def _uses_playbooks(self, state: State) -> bool:
        return self.playbooks or _model_has_failed(state)

    def _plan(self, state: State) -> Plan:
        # A small model loses the thread when a message interrupts one of code's questions.
        has_model = self.model is not None and not (self.model.is_small and state.goal.paused)
        return Plan.of(state, playbooks=self._uses_playbooks(state), model=has_model)


def _model_has_failed(state: State) -> bool:
    replies = (step.observation for step in state.steps if isinstance(step.decision.move, Reply))
    went_unchecked = any(each and each.kind is Kind.ERROR for each in replies)
    return went_unchecked or state.rejected_replies >= TRIES_AT_A_REPLY


def _premature_reply_faults(plan: Plan, is_small: bool) -> Iterator[str]:
    """Yields a fault if the reply skips a request's action, or has no source to answer from."""
    state = plan.state
    has_source = state.facts(Values) or any(found.is_sure for found in state.facts(Passages))
    has_source = has_source or bool(state.facts(ProductList))
    has_source = has_source or any(each.is_likely for each in state.goal.offered)
    for entry in plan.entries:
        request, need = entry.request, entry.need
        is_general = request.intent in (Intent.HELP, Intent.OPEN) and not state.facts(OrderFact)
        if is_small and is_general and not (has_source or state.effects or state.listed_orders):
            yield "No article was found that covers this, so it must not be answered."
        elif isinstance(need, Act) and (
            plan.entries[1:] or request.intent is not Intent.ORDER_STATUS
        ):
            yield f"A request has not been seen to yet. {need.because}"
