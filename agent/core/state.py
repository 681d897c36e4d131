"""All that a run knows. It is derived from the goal and the steps, so it is never stored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from agent.core.facts import Fact, OrderFact, OrderList, ParcelFact, TicketFact
from agent.core.goal import Goal, Principal
from agent.core.steps import Action, Kind, Observation, Reply, Step
from orders.numbers import order_key, tracking_key

F = TypeVar("F")


@dataclass(frozen=True)
class State:
    goal: Goal
    principal: Principal
    steps: tuple[Step, ...] = ()

    def after(self, step: Step) -> Self:
        return replace(self, steps=(*self.steps, step))

    @property
    def reply(self) -> Reply | None:
        return self.steps[-1].reply if self.steps else None

    # What was observed

    def facts(self, kind: type[F]) -> list[F]:
        return [fact for fact in self._facts() if isinstance(fact, kind)]

    def _facts(self) -> Iterator[Fact | None]:
        yield from self.goal.inherited
        yield from (step.observation.fact for step in self.steps if step.observation)

    def order(self, number: str) -> OrderFact | None:
        key = order_key(number)
        return next((o for o in self.facts(OrderFact)[::-1] if order_key(o.number) == key), None)

    def parcel(self, tracking_number: str) -> ParcelFact | None:
        key = tracking_key(tracking_number)
        return next(
            (p for p in self.facts(ParcelFact) if tracking_key(p.tracking_number) == key), None
        )

    @property
    def listed_orders(self) -> list[OrderFact]:
        return [order for listing in self.facts(OrderList) for order in listing.orders]

    @property
    def order_numbers(self) -> list[str]:
        """Every order number that the customer gave or a tool showed, the former first."""
        given = [number for request in self.goal.requests for number in request.orders]
        shown = [order.number for order in (*self.facts(OrderFact), *self.listed_orders)]
        shown += [parcel.order for parcel in self.facts(ParcelFact)]
        return list(dict.fromkeys([*given, *shown, *self.goal.recalled_orders]))

    @property
    def tracking_numbers(self) -> list[str]:
        given = [number for request in self.goal.requests for number in request.parcels]
        shown = [number for order in self.facts(OrderFact) for number in order.tracking_numbers]
        return list(dict.fromkeys([*given, *shown]))

    # What was done

    def result_of(self, action: Action) -> Observation | None:
        """What the action came to. An error is no result, so the action may be tried again."""
        results = [
            step.observation
            for step in self.steps
            if step.action and step.action.key == action.key
            if step.observation and step.observation.kind is not Kind.ERROR
        ]
        return next((r for r in results if r.conclusive), results[-1] if results else None)

    def has_done(self, action: Action) -> bool:
        result = self.result_of(action)
        return result is not None and result.conclusive

    @property
    def effects(self) -> list[TicketFact]:
        """What has changed in the world, which the customer must be told."""
        return self.facts(TicketFact)

    @property
    def handoff(self) -> TicketFact | None:
        own = (step.observation.fact for step in self.steps if step.observation)
        return next((fact for fact in own if isinstance(fact, TicketFact) and fact.handoff), None)

    @property
    def tokens(self) -> int:
        exchanges = (step.decision.exchange for step in self.steps)
        return sum(each.input_tokens + each.output_tokens for each in exchanges if each)
