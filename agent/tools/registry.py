"""Which tools a run may use. A new tool is one function, and one line here."""

from collections.abc import Mapping

from django.conf import settings

from agent.tools import calculate, changes, help, identity, orders, parcels, shop, tickets
from agent.tools.tool import Tool

TOOLSETS = {
    "customer": [
        orders.get_order,
        orders.list_orders,
        parcels.track_shipping,
        help.search_help,
        changes.cancel_order,
        changes.change_address,
        changes.request_return,
        changes.resolve_change,
        calculate.calculate,
        identity.check_details,
        identity.send_code,
        identity.check_code,
        tickets.create_ticket,
        tickets.hand_off,
    ],
}


def toolset(name: str) -> Mapping[str, Tool]:
    tools = {tool.name: tool for tool in TOOLSETS[name]}
    for path in settings.DESKHAND_TOOLS if name == "customer" else ():
        own = shop.load(path)
        if tools.setdefault(own.name, own) is not own:
            raise shop.Misconfigured(path, f"there is already a tool named {own.name}")
    return tools
