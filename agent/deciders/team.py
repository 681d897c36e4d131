"""Who decides a step: a playbook where one applies, else the model, else nobody but a person."""

from dataclasses import dataclass

from agent.core.loop import Decider
from agent.core.state import State
from agent.core.steps import Action, DecidedBy, Decision
from agent.deciders.playbooks.needs import Act, Say, Unsettled
from agent.deciders.playbooks.plan import Plan


@dataclass(frozen=True)
class Team:
    model: Decider | None
    playbooks: bool

    def decide(self, state: State) -> Decision:
        plan = Plan.of(state)
        if state.handoff:
            why = "The customer must be told that a person is taking over."
            return Decision(DecidedBy.GUARD, "handoff_notice", why, plan.handoff_notice)
        request, need = plan.next
        has_begun = any(step.decision.by is DecidedBy.MODEL for step in state.steps)
        if self.model and (has_begun or not self.playbooks or isinstance(need, Unsettled)):
            return self.model.decide(state)
        match need:
            case Act(action, because) if self.playbooks:
                return Decision(DecidedBy.PLAYBOOK, request.intent, because, action)
            case Say(because=because) if self.playbooks:
                return Decision(DecidedBy.PLAYBOOK, request.intent, because, plan.reply)
        why = "No playbook can settle this." if self.playbooks else "Playbooks are off."
        why += " No model is set, so it needs a person."
        return Decision(DecidedBy.GUARD, "no_model", why, Action.of("hand_off", summary=why))
