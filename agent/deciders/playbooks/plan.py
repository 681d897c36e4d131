"""The plan: what each of the goal's requests still needs. It is worked out anew at every step."""

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.translation import gettext as _

from agent.core.goal import Intent, Request
from agent.core.state import State
from agent.core.steps import Action, Outcome, Reply
from agent.deciders.playbooks.needs import Act, Need, Say, Unsettled
from agent.deciders.playbooks.order_status import order_status

PLAYBOOKS: dict[Intent, Callable[[Request, State], Need]] = {
    Intent.ORDER_STATUS: order_status,
}


def no_playbook(request: Request, state: State) -> Need:
    for number in request.orders:
        if not state.order(number) and not state.result_of(Action.of("get_order", order_id=number)):
            return Unsettled(f"Nothing is known about order {number} yet: look it up.", True)
    return Unsettled("No playbook covers this request: answer from what is known, or hand off.")


@dataclass(frozen=True)
class Plan:
    needs: tuple[tuple[Request, Need], ...]

    @classmethod
    def of(cls, state: State) -> "Plan":
        return cls(
            tuple(
                (request, PLAYBOOKS.get(request.intent, no_playbook)(request, state))
                for request in state.goal.requests
            )
        )

    @property
    def next(self) -> tuple[Request, Need]:
        """Act where we can; then see to what is unsettled; speak last."""
        order = [Act, Unsettled, Say]
        return min(self.needs, key=lambda entry: order.index(type(entry[1])))

    @property
    def reply(self) -> Reply:
        """All that the playbooks have to say so far."""
        said = [(request, need) for request, need in self.needs if isinstance(need, Say)]
        unfinished = [(r, say) for r, say in said if say.outcome is not Outcome.ANSWERED]
        return Reply(
            "\n\n".join(dict.fromkeys(say.text for _request, say in said)),
            unfinished[0][1].outcome if unfinished else Outcome.ANSWERED,
            unfinished[0][1].buttons if unfinished else (),
            tuple(request for request, _say in unfinished),
        )

    @property
    def handoff_notice(self) -> Reply:
        """The answers that we have, and the news that a person will take the rest."""
        answers = [
            need.text
            for _request, need in self.needs
            if isinstance(need, Say) and need.outcome is Outcome.ANSWERED
        ]
        notice = _("I've passed this to a person on our team, who will get back to you.")
        return Reply("\n\n".join([*answers, notice]), Outcome.HANDED_OFF)


def next_step(state: State) -> str:
    if state.reply:
        return "Wait for the customer."
    if state.handoff:
        return "A person has been asked for: tell the customer."
    return Plan.of(state).next[1].because
