"""Which tools a run may use. A new tool is one function, and one line here."""

from collections.abc import Mapping

from agent.tools import orders, parcels, tickets
from agent.tools.tool import Tool

TOOLSETS = {
    "customer": [
        orders.get_order,
        orders.list_orders,
        parcels.track_shipping,
        tickets.create_ticket,
        tickets.hand_off,
    ],
}


def toolset(name: str) -> Mapping[str, Tool]:
    return {tool.name: tool for tool in TOOLSETS[name]}
