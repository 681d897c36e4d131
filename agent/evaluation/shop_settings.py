"""Copies the real shop's current settings into a scenario's `shop`."""

from typing import Any
from urllib.parse import urlsplit

from django.db import connection
from django.forms import model_to_dict

from agent.evaluation.scenarios import HelpArticle, Scenario, Shift
from agent.models import Instructions, RouterExample
from orders.models import ShopPolicy, SkillVersion
from orders.skills import versions
from tickets.models import Article, DeskSettings, Holiday, OpeningHours, Ticket, TicketSettings


def published_settings() -> dict[str, Any]:
    """Returns the settings that are public anyway: articles, policy, hours, name and tone."""
    articles = Article.objects.filter(published=True).order_by("is_demo", "pk")
    policy = model_to_dict(ShopPolicy.current(), exclude=["id"])
    policy = {name: value for name, value in policy.items() if value is not None}
    targets, priorities = TicketSettings.current(), map(str.lower, Ticket.Priority.names)
    desk = DeskSettings.current()
    return {
        "name": desk.shop_name,
        "tone": desk.tone,
        "articles": list(articles.values(*HelpArticle.model_fields)),
        "policy": {name: v if isinstance(v, list) else str(v) for name, v in policy.items()},
        "hours": list(OpeningHours.objects.values(*Shift.model_fields)),
        "holidays": list(Holiday.objects.values_list("day", flat=True)),
        "answer_hours": {name: getattr(targets, f"{name}_hours") for name in priorities},
    }


def training_settings(instructions: Instructions | None) -> dict[str, Any]:
    """Returns the router examples and the model instructions that staff have written."""
    return {
        "router_examples": dict(RouterExample.objects.order_by("pk").values_list("text", "intent")),
        "instructions": instructions and {"version": instructions.pk, "text": instructions.text},
    }


def skill_settings(draft: SkillVersion | None = None) -> dict[str, list[dict[str, Any]]]:
    """Returns the live actions and procedures, with `draft` in its place. None holds a secret."""
    chosen = {version.skill_id: version for version in (*versions.in_use(), draft) if version}
    return {
        "actions": [each.definition for each in chosen.values() if not each.is_procedure],
        "procedures": [each.definition for each in chosen.values() if each.is_procedure],
    }


def without_servers(skills: dict[str, list[dict[str, Any]]]) -> dict[str, list[dict[str, Any]]]:
    """A scenario calls no server, so a file that may be shared need not name the shop's."""

    def hidden(action: dict[str, Any]) -> dict[str, Any]:
        part, field = ("mcp", "server") if "mcp" in action else ("request", "url")
        address = urlsplit(action[part][field])._replace(netloc="shop.invalid").geturl()
        return action | {part: action[part] | {field: address}}

    return skills | {"actions": list(map(hidden, skills["actions"]))}


def with_own_settings(scenarios: list[Scenario], *, everything: bool) -> list[Scenario]:
    """Adds the shop's router examples and instructions to scenarios that do not set their own.

    Scenarios about the demo shop get neither. With `everything`, all scenarios get all settings.
    """
    if Instructions._meta.db_table not in connection.introspection.table_names():
        return scenarios  # never migrated, so there is no shop
    training = training_settings(Instructions.in_use())
    if everything:
        published = published_settings() | skill_settings()
        return [scenario.given(**published, **training) for scenario in scenarios]

    def trained(scenario: Scenario) -> Scenario:
        unset = training.keys() - scenario.shop.model_fields_set
        return scenario.given(**{name: training[name] for name in sorted(unset)})

    return [each if each.shop.demo else trained(each) for each in scenarios]
