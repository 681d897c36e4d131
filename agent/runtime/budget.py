"""Limits the tokens that a model may use in a day: for the shop, and for each network address."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from agent.models import Run
from config.lib import sandbox
from tickets.limits import Limit
from tickets.models import DeskSettings


def allows_model(run: Run | None) -> bool:
    """Whether both budgets have tokens left for this run."""
    if is_spent():
        return False
    address = _address(run)
    return not (address and _address_limit().is_spent(address, timezone.now()))


def is_spent() -> bool:
    """Whether today's model calls, by the shop's clock, have used the shop's daily budget."""
    budget = DeskSettings.current().daily_token_budget
    today = timezone.localdate()
    with sandbox.outside():  # a trial's tokens are real
        return budget is not None and _shop_limit(budget).is_spent(today, timezone.now())


def spend(run: Run | None, tokens: int) -> None:
    """Count tokens against the shop, and against the visitor's address."""
    now, today = timezone.now(), timezone.localdate()
    # A replay is one long transaction, and every customer's turn would wait for its lock.
    with sandbox.outside():
        transaction.on_commit(lambda: _shop_limit().spend(today, now, tokens))
    if address := _address(run):
        _address_limit().spend(address, now, tokens)


def _shop_limit(budget: int = 0) -> Limit:
    """Each date has its own count, which is kept for longer than the longest day."""
    return Limit("tokens on a date", budget, timedelta(days=2))


def _address_limit() -> Limit:
    return Limit("tokens per address", settings.DESKHAND_ADDRESS_TOKENS, timedelta(days=1))


def _address(run: Run | None) -> str:
    """The hashed address of the widget visitor who caused this chat or triage run, if any."""
    if run is None:
        return ""
    conversation = run.ticket.origin if run.ticket else run.conversation
    return conversation.visitor if conversation else ""
