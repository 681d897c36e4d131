"""Collects what the shop's own actions answered in a conversation, so that a replay calls none."""

from collections.abc import Iterator, Sequence

from agent.core.facts import ChangeFact, Values
from agent.core.steps import Kind
from agent.evaluation.cases.snapshot import PastTurn
from agent.evaluation.scenarios import ActionAnswer
from orders.models import OrderChange, SkillVersion
from orders.skills import versions
from orders.skills.placeholders import BadValue, as_text
from orders.statuses import ChangeStatus

STATUSES = {Kind.FOUND: 200, Kind.EMPTY: 404, Kind.ERROR: 0}


def seen_in(turns: Sequence[PastTurn]) -> list[ActionAnswer]:
    return [*_look_ups(turns), *_changes(turns)]


def _look_ups(turns: Sequence[PastTurn]) -> Iterator[ActionAnswer]:
    for turn in turns:
        offered = SkillVersion.objects.filter(pk__in=turn.state.goal.skills, skill__kind="action")
        actions = {action.name: action for action in map(versions.read_action, offered)}
        for step in turn.state.steps:
            if not (step.action and step.observation and step.observation.kind in STATUSES):
                continue
            if (action := actions.get(step.action.tool)) is None or action.confirm:
                continue
            given, fact = dict(step.action.arguments), step.observation.fact
            order = given.pop("order_id", "")
            try:
                inputs = action.parse_inputs(given)
            except BadValue:
                continue  # so nothing was sent
            yield ActionAnswer(
                action=action.name,
                inputs={name: as_text(inputs.get(name, "")) for name in action.inputs},
                order=str(order),
                status=STATUSES[step.observation.kind],
                fields=dict(fact.values) if isinstance(fact, Values) else {},
            )


def _changes(turns: Sequence[PastTurn]) -> Iterator[ActionAnswer]:
    """Reads each change's last state in these turns, since staff may have settled it since."""
    seen = {fact.key: fact for turn in turns for fact in turn.facts(ChangeFact)}
    for change in OrderChange.objects.filter(pk__in=seen).select_related("skill", "order"):
        fact = seen[str(change.pk)]
        if change.skill and (fact.status is ChangeStatus.DONE or fact.awaits_store):
            yield ActionAnswer(
                action=change.skill.definition["name"],
                inputs={name: as_text(value) for name, value in change.inputs.items()},
                order=change.order.number if change.order else "",
                status=0 if fact.awaits_store else 200,
                fields=change.answer,
            )
