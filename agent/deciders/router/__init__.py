"""Picks a playbook for a message that plainly asks where an order is, and leaves the rest open."""

import re
from dataclasses import dataclass

from agent.core.goal import Intent

WHEREABOUTS = re.compile(
    r"\b(where|track|tracking|status|arriv\w*|deliver\w*|receiv\w*|ship\w*|late|delayed|stuck|lost"
    r"|when|eta|update|waiting|come|came|coming|sampai|tiba|mana|lacak|dikirim)\b",
    re.IGNORECASE,
)
AN_ORDER = re.compile(
    r"\b(order|parcel|package|delivery|shipment|pesanan|paket)|\d{3}", re.IGNORECASE
)
SOMETHING_ELSE = re.compile(
    r"\b(cancel\w*|refund\w*|return|exchange|address|human|person|agent|broken|wrong|invoice"
    r"|cost|free|international\w*|batal\w*|alamat)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Part:
    intent: Intent
    text: str


def route(text: str) -> tuple[Part, ...]:
    plain = WHEREABOUTS.search(text) and AN_ORDER.search(text) and not SOMETHING_ELSE.search(text)
    return (Part(Intent.ORDER_STATUS if plain else Intent.OPEN, text),)
