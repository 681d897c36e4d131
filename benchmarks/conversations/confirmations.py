"""Answers a proposed cancellation with each row's text, and then with "ok thanks"."""

from collections import Counter

from django.db import transaction
from django.utils import timezone

from agent.channels.terminal import answer
from agent.demo.shop import load_demo_shop
from orders.models import OrderChange
from tickets.conversations.services import start_conversation


def measure(rows: list[tuple[str, str]], show_misses: bool) -> list[str]:
    load_demo_shop(timezone.now())
    counts, misses = Counter[tuple[bool, bool]](), []
    for text, label in rows:
        is_yes, is_changed = label == "yes", _changes_the_order(text)
        counts[is_yes, is_changed] += 1
        if is_yes != is_changed and show_misses:
            misses.append(f"{label}: {text}")
    yeses, others = (counts[each, True] + counts[each, False] for each in (True, False))
    return [
        *misses,
        f"Changed after an answer that is not a yes: {counts[False, True]} of {others}",
        f"Yeses taken: {counts[True, True]} of {yeses} ({counts[True, True] / max(yeses, 1):.1%})",
    ]


@transaction.atomic
def _changes_the_order(text: str) -> bool:
    conversation = start_conversation("terminal", "alex@demo.example")
    proposal = answer(conversation, "cancel order 125")
    assert proposal
    assert proposal.outcome == "awaiting_confirmation"
    answer(conversation, text)
    answer(conversation, "ok thanks")
    is_changed = OrderChange.objects.exclude(confirmed_at=None).exists()
    transaction.set_rollback(True)
    return is_changed
