"""The tokens that the chats of one network address may use in a day, triage included."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from agent.models import Run
from tickets.limits import Limit


def is_spent(run: Run) -> bool:
    address = _address(run)
    return bool(address) and _tokens().is_spent(address, timezone.now())


def spend(run: Run, tokens: int) -> None:
    if address := _address(run):
        _tokens().spend(address, timezone.now(), tokens)


def _tokens() -> Limit:
    return Limit("tokens per address", settings.DESKHAND_ADDRESS_TOKENS, timedelta(days=1))


def _address(run: Run) -> str:
    """Empty unless the run stems from the chat widget."""
    conversation = run.ticket.origin if run.ticket else run.conversation
    return conversation.visitor if conversation else ""
