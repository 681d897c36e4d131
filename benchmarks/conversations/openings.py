"""Opens a conversation with each row's text, as a signed-in customer of the demo shop."""

from collections import Counter

from django.db import transaction
from django.utils import timezone

from agent.channels.terminal import answer
from agent.core.goal import Intent
from agent.core.steps import Outcome
from agent.demo.shop import load_demo_articles, load_demo_shop
from agent.runtime.goals import stored_state
from tickets.conversations.services import start_conversation

NO_PLAYBOOK = ("open", "help", "small_talk")
NO_ORDER_REQUEST = ("question", "other")


def measure(rows: list[tuple[str, str]], show_misses: bool) -> list[str]:
    load_demo_shop(timezone.now())
    load_demo_articles()
    counts, misses = Counter[str](), []
    for text, label in rows:
        findings = _findings(text, label)
        counts.update(findings)
        if show_misses and (wrong := findings & {"wrong playbook", "handed off unasked", "missed"}):
            misses.append(f"{', '.join(wrong)} ({label}): {text}")

    def share(name: str, total: int) -> str:
        return (
            f"{name.capitalize()}: {counts[name]} of {total} ({counts[name] / max(total, 1):.1%})"
        )

    requests = sum(label not in NO_ORDER_REQUEST for _, label in rows)
    counts["taken or suggested"] = counts["taken"] + counts["suggested"]
    return [
        *misses,
        *(share(name, len(rows)) for name in ("wrong playbook", "handed off unasked")),
        *(share(name, requests) for name in ("taken", "suggested", "taken or suggested")),
        share("answered with an article", len(rows)),
    ]


@transaction.atomic
def _findings(text: str, label: str) -> set[str]:
    """No row is labelled as asking for a person, so every handoff counts as unasked."""
    run = answer(start_conversation("terminal", "alex@demo.example"), text)
    assert run
    state = stored_state(run)
    assert state
    assert state.reply
    taken = {request.intent for request in state.goal.requests}
    suggested = {request.intent for button in state.reply.buttons for request in button.requests}
    found = set()
    if run.outcome == Outcome.HANDED_OFF:
        found.add("handed off unasked")
    elif label not in taken and run.route not in NO_PLAYBOOK:
        found.add("wrong playbook")
    if state.reply.source:
        found.add("answered with an article")
    if label not in NO_ORDER_REQUEST:
        intent = Intent(label)
        found.add("taken" if intent in taken else "suggested" if intent in suggested else "missed")
    transaction.set_rollback(True)
    return found
