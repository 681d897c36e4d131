"""Lists the tools of runs that serve a customer. CONTRIBUTING.md says how to add one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, wraps

from django.conf import settings

from agent.core.facts import HeldBack
from agent.core.steps import Action, Kind, Observation
from agent.tools import (
    calculate,
    changes,
    help,
    identity,
    items,
    orders,
    products,
    shop,
    tickets,
)
from agent.tools.skills import index_tool, tools_for
from agent.tools.tool import Context, Tool
from orders.changes.kinds import KINDS

CUSTOMER_TOOLS = [
    orders.get_order,
    orders.list_orders,
    orders.track_shipping,
    help.search_help,
    products.search_products,
    *(changes.PROPOSING_TOOLS[kind.tool] for kind in KINDS if kind.tool),
    changes.resolve_change,
    changes.send_action,
    calculate.calculate,
    identity.check_details,
    identity.send_code,
    identity.check_code,
    tickets.get_tickets,
    tickets.create_ticket,
    items.report_item_problem,
    tickets.hand_off,
    tickets.leave_email,
]


def toolset(
    name: str, skills: Collection[int] = (), index: Sequence[str] = ()
) -> Mapping[str, Tool]:
    """Returns a run's tools, with one for each action among these versions of skills."""
    if name == "draft":  # a look-up changes no order
        reading = _read_only(toolset("customer", skills, index))
        return reading | {"check_details": identity.check_details}
    if name == "suggestion":  # staff make any change, so only a stop's handoff is left
        reading = {tool.name: tool for tool in toolset("customer").values() if not tool.writes}
        return reading | {"hand_off": toolset("draft")["hand_off"]}
    if name == "triage":
        return _read_only(toolset("customer", skills)) | {"file_ticket": tickets.file_ticket}
    if name != "customer":
        raise KeyError(name)
    tools = {tool.name: tool for tool in CUSTOMER_TOOLS}
    for path in settings.DESKHAND_TOOLS:
        own = shop.load(path)
        if tools.setdefault(own.name, own) is not own:
            raise shop.Misconfigured(path, f"there is already a tool named {own.name}")
    for action in tools_for(skills) if skills else ():  # polls ask too, with none
        tools.setdefault(action.name, action)
    if index:
        tools["open_skill"] = index_tool(index, skills)
    return tools


def _read_only(tools: Mapping[str, Tool]) -> dict[str, Tool]:
    return {name: _for_drafts(tool) if tool.writes else tool for name, tool in tools.items()}


@lru_cache(maxsize=50)  # an action's tool is made anew for each run
def _for_drafts(tool: Tool) -> Tool:
    """Replaces a tool that writes with one that only reports what it would have done."""

    @wraps(tool.function)
    def held_back(context: Context, **arguments: object) -> Observation:
        action = Action(tool.name, {name: str(value) for name, value in arguments.items()})
        summary = "Not done: this run only drafts a reply for staff."
        return Observation(Kind.DENIED, summary, HeldBack(action=str(action)))

    return replace(tool, function=held_back, writes=False)
