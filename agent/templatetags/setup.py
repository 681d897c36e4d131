"""Shows parts of the set-up on pages whose own apps cannot import it."""

from typing import Any

from django import template
from django.http import HttpRequest

from agent.setup import checklist
from agent.setup.snippet import snippet
from agent.setup.steps import STEPS

register = template.Library()
# The start of the URL names of each step's pages, such as "admin:orders_store_".
STEP_PAGES = tuple(
    page.rpartition("_")[0] + "_" for step in STEPS for page in step.pages.values() if "_" in page
)


@register.filter
def is_setting_up(request: HttpRequest) -> bool:
    """Tell whether this is the page of a step, while the checklist leads."""
    page = request.resolver_match.view_name if request and request.resolver_match else ""
    is_step = page.startswith(STEP_PAGES) and page != "admin:agent_setup_changelist"
    return is_step and checklist.leads(request)


@register.inclusion_tag("setup/snippet.html")
def widget_snippet(request: HttpRequest) -> dict[str, Any]:
    return {"snippet": snippet(request)}
