"""What an order holds, what it cost and where it is going."""

from django.utils.translation import gettext as _

from agent.core.facts import OrderFact
from agent.core.goal import Request
from agent.core.state import State
from agent.deciders.playbooks.needs import Need, Say
from agent.deciders.playbooks.which_order import which_orders
from agent.replies.formats import every, money, paragraph


def order_details(request: Request, state: State) -> Need:
    orders = which_orders(request, state, verified=True)
    if not isinstance(orders, list):
        return orders
    return Say("\n\n".join(map(_about, orders)), "The order is read: say what it holds.")


def _about(order: OrderFact) -> str:
    items = every([item.label for item in order.items])
    values = {"order": order.number, "items": items, "address": order.address}
    sentences = [
        _("Order %(order)s holds %(items)s.") if items else _("Order %(order)s lists no items."),
        _("I have no total on record.") if order.total is None else _("Its total is %(total)s."),
        _("Its delivery address is %(address)s.")
        if order.address
        else _("I have no delivery address on record."),
    ]
    total = "" if order.total is None else money(order.total, order.currency)
    return paragraph([sentence % {**values, "total": total} for sentence in sentences])
