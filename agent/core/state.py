"""A run's state. It is derived from the goal and the steps, so it is never stored."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeVar

from agent.core.facts import (
    ChangeFact,
    Effect,
    Fact,
    HeldBack,
    IdentityNeeded,
    OpenedSkills,
    OrderFact,
    OrderList,
    ParcelFact,
    Principal,
    TicketFact,
)
from agent.core.goal import Goal
from agent.core.skills import FOLLOWED, OfferedSkill
from agent.core.steps import Action, DecidedBy, Kind, Observation, Reply, Step
from orders.numbers import order_key, tracking_key
from orders.statuses import ChangeStatus

F = TypeVar("F")


@dataclass(frozen=True)
class State:
    goal: Goal
    arrived_as: Principal
    steps: tuple[Step, ...] = ()

    def __post_init__(self) -> None:
        """Adds the skills that a model has opened to the goal, where every reader looks."""
        facts = (each for each in self._own_facts() if isinstance(each, OpenedSkills))
        for skill in (skill for each in facts for skill in each.opened):
            if not self.goal.skill(skill.name, is_procedure=skill.is_procedure):
                goal = replace(self.goal, offered=(*self.goal.offered, skill))
                object.__setattr__(self, "goal", goal)

    def after(self, step: Step) -> Self:
        return replace(self, steps=(*self.steps, step))

    @property
    def reply(self) -> Reply | None:
        return self.steps[-1].reply if self.steps else None

    @property
    def is_worded_by_model(self) -> bool:
        return self.reply is not None and self.steps[-1].decision.by is DecidedBy.MODEL

    @property
    def principal(self) -> Principal:
        return [self.arrived_as, *self.facts(Principal)][-1]

    @property
    def rejected_replies(self) -> int:
        return sum(isinstance(step.decision.move, Reply) and step.failed for step in self.steps)

    # What was observed

    def facts(self, kind: type[F]) -> list[F]:
        return [fact for fact in self._facts if isinstance(fact, kind)]

    @cached_property
    def _facts(self) -> list[Fact | None]:
        seen = [*self.goal.inherited, *self._own_facts()]
        # A model may ask again for what code has fetched, and that is still one parcel.
        return [fact for place, fact in enumerate(seen) if fact not in seen[:place]]

    def _own_facts(self) -> list[Fact | None]:
        return [step.observation.fact for step in self.steps if step.observation]

    def order(self, number: str) -> OrderFact | None:
        key = order_key(number)
        return next((o for o in self.facts(OrderFact)[::-1] if order_key(o.number) == key), None)

    def parcel(self, tracking_number: str) -> ParcelFact | None:
        key = tracking_key(tracking_number)
        return next(
            (p for p in self.facts(ParcelFact) if tracking_key(p.tracking_number) == key), None
        )

    def tickets_for(self, order: str) -> list[TicketFact]:
        return [ticket for ticket in self.facts(TicketFact) if ticket.order == order]

    @property
    def listed_orders(self) -> list[OrderFact]:
        return [order for listing in self.facts(OrderList) for order in listing.orders]

    @property
    def order_numbers(self) -> list[str]:
        """The order numbers that the customer gave, followed by those that tools returned."""
        given = [number for request in self.goal.requests for number in request.orders]
        shown = [order.number for order in (*self.facts(OrderFact), *self.listed_orders)]
        shown += [parcel.order for parcel in self.facts(ParcelFact)]
        shown += [each.fact.number for each in self.goal.memory if isinstance(each.fact, OrderFact)]
        return list(dict.fromkeys([*given, *shown, *self.goal.recalled_orders]))

    @property
    def tracking_numbers(self) -> list[str]:
        given = [number for request in self.goal.requests for number in request.parcels]
        shown = [number for order in self.facts(OrderFact) for number in order.tracking_numbers]
        return list(dict.fromkeys([*given, *shown]))

    # What was done

    @cached_property
    def results(self) -> list[tuple[Action, Observation]]:
        """Each action that was taken, with its observation."""
        return [(s.action, s.observation) for s in self.steps if s.action and s.observation]

    def results_from(self, tool: str) -> list[Observation]:
        return [result for action, result in self.results if action.tool == tool]

    def has_tried(self, action: Action) -> bool:
        """Whether the action was taken, whatever its result."""
        return any(taken.key == action.key for taken, _ in self.results)

    def result_of(self, action: Action) -> Observation | None:
        """Returns the action's result. An error does not count, so the action may be retried."""
        results = [
            result
            for taken, result in self.results
            if taken.key == action.key and result.kind is not Kind.ERROR
            if not (isinstance(result.fact, IdentityNeeded) and self.facts(Principal))
        ]
        return next((r for r in results if r.conclusive), results[-1] if results else None)

    def has_done(self, action: Action) -> bool:
        result = self.result_of(action)
        return result is not None and result.conclusive

    def fetched_ahead(self, action: Action) -> Observation | None:
        """Returns the look-ahead's result for this action, unless it has been repeated since."""
        same = [step for step in self.steps if step.action and step.action.key == action.key]
        return same[0].observation if len(same) == 1 and same[0].is_look_ahead else None

    @property
    def procedure(self) -> OfferedSkill | None:
        """The procedure that the customer chose, or that the model last said it was following."""
        names = [request.procedure for request in self.goal.requests]
        for decision in (s.decision for s in self.steps if s.decision.by is DecidedBy.MODEL):
            names += FOLLOWED.findall(decision.reasoning)
            names += [decision.move.procedure] if isinstance(decision.move, Reply) else []
        named = (self.goal.skill(name, is_procedure=True) for name in names[::-1])
        return next(filter(None, named), None)

    @property
    def actions_used(self) -> list[OfferedSkill]:
        """The shop's own actions that this run called."""
        return [s for s in self.goal.offered if not s.is_procedure and self.results_from(s.name)]

    @property
    def changes(self) -> list[ChangeFact]:
        """The latest fact about each change."""
        return list({change.key: change for change in self.facts(ChangeFact)}.values())

    @property
    def proposal(self) -> ChangeFact | None:
        return next((each for each in self.changes if each.status is ChangeStatus.PROPOSED), None)

    @property
    def effects(self) -> list[Effect]:
        """The settled changes and the tickets, which the reply must tell the customer about."""
        settled = [each for each in self.changes if each.status is not ChangeStatus.PROPOSED]
        return [*settled, *self.facts(TicketFact)]

    @property
    def handoff(self) -> TicketFact | None:
        return next((f for f in self._own_facts() if isinstance(f, TicketFact) and f.handoff), None)

    @property
    def is_with_staff(self) -> bool:
        """Whether the run was handed to staff, so that only its final reply remains."""
        return bool(self.handoff or self.facts(HeldBack))

    @property
    def tokens(self) -> int:
        exchanges = (step.decision.exchange for step in self.steps)
        return sum(each.input_tokens + each.output_tokens for each in exchanges if each)
