"""Limits the tokens that a model may use in a day: for the shop, and for each network address."""

from datetime import timedelta

from django.conf import settings
from django.db.models import F, Sum
from django.utils import timezone

from agent.models import Run
from tickets.limits import Limit
from tickets.models import DeskSettings


def allows_model(run: Run) -> bool:
    """Whether both budgets have tokens left for this run."""
    if is_spent():
        return False
    address = _address(run)
    return not (address and _address_limit().is_spent(address, timezone.now()))


def is_spent() -> bool:
    """Whether today's runs, by the shop's clock, have used the shop's daily budget."""
    budget = DeskSettings.current().daily_token_budget
    if budget is None:
        return False
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    today = Run.objects.filter(created_at__gte=midnight)
    used: int = today.aggregate(used=Sum(F("input_tokens") + F("output_tokens"), default=0))["used"]
    return used >= budget


def spend(run: Run, tokens: int) -> None:
    """Count tokens against the visitor's address. The shop's total is summed from its runs."""
    if address := _address(run):
        _address_limit().spend(address, timezone.now(), tokens)


def _address_limit() -> Limit:
    return Limit("tokens per address", settings.DESKHAND_ADDRESS_TOKENS, timedelta(days=1))


def _address(run: Run) -> str:
    """The hashed address of the widget visitor who caused this chat or triage run, if any."""
    conversation = run.ticket.origin if run.ticket else run.conversation
    return conversation.visitor if conversation else ""
