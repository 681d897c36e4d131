"""Describes the shop's skills to a run, and lets a model open one that was not chosen for it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from agent.core.facts import OpenedSkills
from agent.core.skills import LEAST_SCORES, Fit, OfferedSkill, SkillInput
from agent.core.steps import Kind, Observation
from agent.tools.actions import LOOKED_UP
from agent.tools.tool import Context, Tool, tool
from orders.models import SkillVersion
from orders.skills import versions
from orders.skills.definitions import Procedure


def index_tool(index: Sequence[str], skills: Collection[int]) -> Tool:
    """Returns a tool that lists these names, and opens them in the versions among `skills`."""

    def open_skill(context: Context, name: str) -> Observation:
        known = describe_all(SkillVersion.objects.filter(pk__in=skills).order_by("pk"))
        named = [each for each in known if each.name == name]
        if not named:
            return Observation(Kind.DENIED, "The shop has no procedure or action with that name.")
        actions = {action for each in named for action in each.actions} - {name}
        named += [each for each in known if each.name in actions and not each.is_procedure]
        opened = tuple(replace(each, score=LEAST_SCORES[Fit.LIKELY]) for each in named)
        summary = f"Now among the procedures and tools: {'; '.join(map(str, opened))}."
        return Observation(Kind.FOUND, summary, OpenedSkills(opened=opened))

    open_skill.__doc__ = f"Get the shop's own procedure or tool, if one fits: {', '.join(index)}."
    return tool(progress=LOOKED_UP)(open_skill)


def describe_all(rows: Collection[SkillVersion]) -> tuple[OfferedSkill, ...]:
    actions = [each.definition["name"] for each in rows if not each.is_procedure]
    return tuple(_describe(each, actions) for each in rows)


def _describe(version: SkillVersion, actions: Sequence[str]) -> OfferedSkill:
    found = versions.read(version)
    skill = OfferedSkill(version=version.pk, number=version.number, name=found.name)
    if isinstance(found, Procedure):
        named = [[w for w in re.findall(r"\w+", s, re.ASCII) if w in actions] for s in found.steps]
        return replace(
            skill,
            title=found.title,
            when=found.when,
            steps=found.steps,
            actions=tuple(dict.fromkeys(name for names in named for name in names)),
            needs_staff=not all(named),
        )
    inputs = (
        SkillInput(name=name, label=found.label_of(name), **rules.model_dump(exclude={"label"}))
        for name, rules in found.inputs.items()
    )
    return replace(
        skill,
        title=found.label,
        when=found.description,
        inputs=tuple(inputs),
        needs_customer=found.needs_customer,
        needs_order=found.uses_order,
    )
