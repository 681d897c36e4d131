import re
from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.core import checks


class AgentConfig(AppConfig):
    name = "agent"

    def ready(self) -> None:
        checks.register(check_shop_tools)


def check_shop_tools(**options: Any) -> list[checks.Error]:
    """A mistake in DESKHAND_TOOLS stops the start, instead of the first customer's turn."""
    from agent.tools import extras, registry, shop  # these import models

    try:
        registry.toolset("customer")
    except shop.Misconfigured as error:
        return [checks.Error(str(error), id="agent.E001")]
    faults = [
        str(shop.Misconfigured(path, f"{name} is not set"))
        for path in settings.DESKHAND_TOOLS
        for name in extras.REQUIRED_SETTINGS.get(path, ())
        if not getattr(settings, name)
    ]
    faults += [
        f"DESKHAND_SEARCH_DOMAINS has {domain!r}; use bare domains, such as ups.com."
        for domain in settings.DESKHAND_SEARCH_DOMAINS
        if not re.fullmatch(r"[\w-]+(\.[\w-]+)+", domain)
    ]
    if (
        settings.DESKHAND_TOOLS
        and settings.DESKHAND_TOOL_SECONDS >= settings.DESKHAND_LEASE_SECONDS
    ):
        faults.append("DESKHAND_TOOL_SECONDS must be less than DESKHAND_LEASE_SECONDS.")
    return [checks.Error(fault, id="agent.E002") for fault in faults]
