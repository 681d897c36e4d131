"""The two roles that Deskhand keeps up to date. A shop's own groups are left alone."""

from django.contrib.auth.models import Group, Permission
from django.db import transaction

SUPPORT, MANAGER = "Support", "Manager"

READ, WORK, EDIT = ("view",), ("view", "change"), ("view", "change", "add", "delete")
SUPPORT_MAY = {
    "tickets.conversation": WORK,
    "tickets.ticket": (*WORK, "add"),
    "tickets.tag": (*READ, "add"),
    "tickets.incomingmail": WORK,
    "tickets.article": EDIT,
    "tickets.website": READ,
    "tickets.savedreply": EDIT,
    "orders.orderchange": WORK,
    "orders.order": READ,
    "orders.item": READ,
    "orders.refund": READ,
    "orders.customer": READ,
    "orders.shipment": READ,
    "orders.trackingevent": READ,
    "orders.product": READ,
    "orders.variant": READ,
    "orders.watch": READ,
    "orders.skill": READ,
    "agent.run": READ,
    "agent.dashboard": READ,
    "agent.verdict": (*WORK, "add"),
    "agent.routerexample": EDIT,
    "agent.topic": WORK,
    "agent.case": EDIT,
    "agent.replay": (*WORK, "add"),
}


@transaction.atomic
def update_roles() -> None:
    everything = list(Permission.objects.select_related("content_type"))
    grants = {MANAGER: everything, SUPPORT: list(filter(_is_for_support, everything))}
    for name, permissions in grants.items():
        group, _ = Group.objects.get_or_create(name=name)
        group.permissions.set(permissions)


def _is_for_support(permission: Permission) -> bool:
    model = ".".join(permission.content_type.natural_key())
    return permission.codename.partition("_")[0] in SUPPORT_MAY.get(model, ())
