"""Asks the model which action is next."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from agent.core.steps import Action, DecidedBy, Decision, Exchange, Fault, Move, Reply
from agent.deciders.model.briefing import about_the_shop, briefing
from agent.deciders.model.client import Deadline, Model
from agent.deciders.model.errors import ModelError
from agent.deciders.model.offers import few_tools, relevant
from agent.deciders.model.prompt import Prompt, Round, history, prompt_file, quoted
from agent.deciders.model.protocols import PROTOCOLS
from agent.deciders.model.protocols.text import SOLE_PARAMETER
from agent.deciders.model.replies import models_reply
from agent.deciders.model.turns import Answer, Call, Unusable
from agent.deciders.model.wire import tokens_used
from agent.deciders.playbooks.needs import must_act
from agent.deciders.playbooks.plan import Plan
from agent.tools.dispatcher import Dispatcher
from orders.models import Outage

log = logging.getLogger(__name__)

OUTAGE = "The model"
KEPT_FIELDS = ("model", "choices", "output", "status", "incomplete_details", "usage")


@dataclass(frozen=True)
class ModelDecider:
    model: Model
    dispatcher: Dispatcher
    today: date
    deadline: Deadline

    @property
    def is_small(self) -> bool:
        return self.model.is_small

    def decide(self, plan: Plan, *, is_last_word: bool = False) -> Decision:
        version, shops_own = briefing(plan.state)
        prompt = self._narrowed_prompt(plan) if self.is_small else self._prompt(plan, is_last_word)
        reply = partial(models_reply, plan, is_last_word=is_last_word)
        decision = self.ask(replace(prompt, shops_own=shops_own), reply)
        return replace(decision, prompt_version=version)

    def ask(self, prompt: Prompt, reply: Callable[[str], Reply]) -> Decision:
        protocol = PROTOCOLS[self.model.protocol]
        if waiting := self._call_not_yet_run(prompt):
            return self._decision(waiting.reasoning, self._action(waiting))
        try:
            body = self.model.post(protocol.PATH, protocol.request(prompt), self.deadline)
        except ModelError as error:
            log.error("The model failed: %s", error)
            Outage.report(OUTAGE, error)
            return self._decision("", Fault(str(error), retry=False))
        if not any(isinstance(each, Round) for each in prompt.history):  # once in a run will do
            Outage.clear(OUTAGE)

        exchange = Exchange(
            self.model.protocol,
            {name: body[name] for name in KEPT_FIELDS if name in body},
            *tokens_used(body.get("usage")),
        )
        try:
            turn = protocol.read(body)
        except Unusable as cause:
            return self._decision("", Fault(str(cause)), exchange)
        if isinstance(turn, Answer):
            return self._decision(turn.reasoning, reply(turn.text), exchange)
        return self._decision(turn[0].reasoning, self._action(turn[0]), exchange)

    def _prompt(self, plan: Plan, is_last_word: bool) -> Prompt:
        state, notes = plan.state, []
        added = [say.text for entry, say in plan.said if entry.by_code]
        if state.proposal:
            notes.append(prompt_file("proposed.md").format(question=quoted(added[-1:])))
        elif state.handoff:
            notes.append(prompt_file("handed_off.md"))
        elif is_last_word:
            notes.append(f"Say this to the customer, in their language: {quoted(added)}")
        elif added:
            notes.append(f"This follows your reply, so do not repeat it: {quoted(added)}")
        return Prompt(
            tools=self.dispatcher.listed,
            offers=lambda: self.dispatcher.offers(state),
            may_reply=True,
            history=history(state, self.model.protocol, self.today, closing=notes),
            shop=about_the_shop(state),
        )

    def _narrowed_prompt(self, plan: Plan) -> Prompt:
        state, notes = plan.state, []
        first = Plan.of(replace(state, steps=()), playbooks=False, model=True).next
        if any(entry.by_code for entry in plan.entries):
            rest = " ".join(entry.request.text for entry in plan.entries if not entry.by_code)
            notes.append(f"The rest is answered already. Answer only this: {quoted(rest)}")
        elif must_act(first.need) and not first.by_code:
            notes.append(f"Next: {first.need.because}")
        tools = few_tools(self.dispatcher.listed, plan)
        return Prompt(
            tools=tools,
            offers=lambda: relevant(
                [o for o in self.dispatcher.offers(state) if o.tool in tools], plan
            ),
            may_reply=not must_act(plan.next.need),
            history=history(state, self.model.protocol, self.today, notes),
            is_small=True,
        )

    def _call_not_yet_run(self, prompt: Prompt) -> Call | None:
        """A reply may hold several calls. Each is a step, and the model waits for them all."""
        last = next((each for each in prompt.history[::-1] if isinstance(each, Round)), None)
        if last is None:
            return None
        turn = PROTOCOLS[self.model.protocol].read(last.body)
        return None if isinstance(turn, Answer) else next(iter(turn[len(last.steps) :]), None)

    def _action(self, call: Call) -> Action:
        action = call.action
        if list(action.arguments) == [SOLE_PARAMETER] and action.tool in self.dispatcher.tools:
            names = self.dispatcher.tools[action.tool].arguments.model_fields
            return Action(action.tool, dict(zip(names, action.arguments.values(), strict=False)))
        return action

    def _decision(self, reasoning: str, move: Move, exchange: Exchange | None = None) -> Decision:
        return Decision(DecidedBy.MODEL, self.model.name[:200], reasoning[:2000], move, exchange)
