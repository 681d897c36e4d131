"""What staff have set in the real shop today, as fields of a scenario's `shop`."""

from typing import Any

from django.db import connection
from django.forms import model_to_dict

from agent.evaluation.scenarios import HelpArticle, Scenario, Shift
from agent.models import Instructions, RouterExample
from orders.models import ShopPolicy
from tickets.models import Article, DeskSettings, Holiday, OpeningHours, Ticket, TicketSettings


def published_settings() -> dict[str, Any]:
    """Those that customers can learn anyway."""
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


def coaching(instructions: Instructions | None) -> dict[str, Any]:
    """What staff have taught the router and the model."""
    return {
        "router_examples": dict(RouterExample.objects.order_by("pk").values_list("text", "intent")),
        "instructions": instructions and {"version": instructions.pk, "text": instructions.text},
    }


def with_own_settings(scenarios: list[Scenario], *, everything: bool) -> list[Scenario]:
    """Coaching goes to each scenario that neither brings its own nor is about the demo shop."""
    if Instructions._meta.db_table not in connection.introspection.table_names():
        return scenarios  # never migrated, so there is no shop
    taught = coaching(Instructions.in_use())
    if everything:
        published = published_settings()
        return [scenario.given(**published, **taught) for scenario in scenarios]
    return [
        each
        if each.shop.demo
        else each.given(**{k: v for k, v in taught.items() if k not in each.shop.model_fields_set})
        for each in scenarios
    ]
