"""Keeps an action's keys apart from its versions. Each is kept for the origin it was entered for.

A version that points somewhere else finds no secret, so editing an address cannot leak a key.
"""

import json
import re
from base64 import b64encode
from collections.abc import Iterable
from itertools import count
from urllib.parse import quote, quote_plus, unquote, unquote_plus, urlsplit

from django.db import transaction
from pydantic import JsonValue

from orders.models import McpServer, Skill
from orders.skills.definitions import NAME, Action
from orders.skills.placeholders import PLACEHOLDER, SECRET, names_in

MASK = "[secret]"
LONGEST = 4000
PLAIN_HEADER = re.compile(r"(?i)accept(-\w+)?|content-type|user-agent|.*-version")
KEY_NAME = re.compile(
    r"(?i)(.*[_.-])?((api|access|auth|client|secret)?(key|token|secret)|pass(word)?|pwd|sig(nature)?"
    r"|auth|appid)"
)
LONG_WORD = re.compile(r"\{[^}]*\}|[\w-]{16,}", re.ASCII)  # or a placeholder, which is skipped
UUID = re.compile(r"(?i)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}")
SCHEME = re.compile(r"(?i)(bearer|basic|token) +")


def needed(action: Action) -> list[str]:
    """Returns the names of the secrets that the action uses."""
    return [name.removeprefix(SECRET) for name in action.placeholders if name.startswith(SECRET)]


def missing(skill: Skill, action: Action) -> list[str]:
    return [name for name in needed(action) if name not in values(skill, action)]


def values(skill: Skill, action: Action) -> dict[str, str]:
    return _stored(skill).get(action.request.origin, {})


@transaction.atomic
def set(skill: Skill, action: Action, name: str, value: str) -> None:
    """Stores a secret for the action's origin, or removes it if the value is empty."""
    value = value.strip()
    if not re.match(NAME, name):
        raise ValueError("A secret's name holds up to 50 small letters, digits and _.")
    if len(value) > LONGEST or not value.isprintable():
        raise ValueError(f"A secret is one line of at most {LONGEST:,} characters.")
    stored = _stored(Skill.objects.select_for_update().get(pk=skill.pk))
    own = stored.get(action.request.origin, {}) | {name: value}
    stored[action.request.origin] = {key: each for key, each in own.items() if each}
    skill.secrets = json.dumps(stored)
    skill.save(update_fields=["secrets"])


def mask(text: str, secrets: Iterable[str]) -> str:
    """Hides each secret, as it is and as a URL or JSON spells it."""
    spellings = {
        spelt
        for each in secrets
        for spelt in (each, quote(each, safe=""), quote_plus(each), json.dumps(each)[1:-1])
    }
    for spelt in sorted(spellings, key=len, reverse=True):
        if len(spelt) >= 8:
            text = text.replace(spelt, MASK)
        elif len(spelt) >= 3:  # so short a text is also a part of ordinary words and numbers
            text = re.sub(rf"(?<![\w\[]){re.escape(spelt)}(?!\w)", MASK, text)
    return text


def take_out(skill: Skill, action: Action) -> Action:
    """Moves the keys that are written into a request to the skill's secrets."""

    def hide(key: str, value: str) -> str:
        """A different value gets a new name, so that a draft cannot alter the live version."""
        stem = re.sub(r"^[^a-z]+", "", re.sub(r"[^a-z0-9]", "_", key.lower()))[:40] or "key"
        known, value = values(skill, action), value.strip()
        numbered = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        name = next(each for each in numbered if known.get(each, value) == value)
        set(skill, action, name, value)
        return f"{{{SECRET}{name}}}"

    def in_header(name: str, value: str) -> str:
        if PLAIN_HEADER.fullmatch(name) or any(n.startswith(SECRET) for n in names_in(value)):
            return value
        scheme = found[0] if (found := SCHEME.match(value)) else ""
        parts = PLACEHOLDER.split(value.removeprefix(scheme))  # texts and names by turns
        parts[1::2] = [f"{{{each}}}" for each in parts[1::2]]
        parts[::2] = [
            each.replace(each.strip(), hide(name, each)) if re.search(r"\w", each) else each
            for each in parts[::2]
        ]
        return scheme + "".join(parts)

    def in_query(pair: str) -> str:
        key, _, value = pair.partition("=")
        is_key = _is_key(key, value) or _looks_random(value)
        return f"{key}={hide(key, unquote_plus(value))}" if is_key else pair

    def in_path(found: re.Match[str]) -> str:
        return hide("path_key", found[0]) if _looks_random(found[0]) else found[0]

    def in_json(value: JsonValue, key: str = "") -> JsonValue:
        if isinstance(value, dict):
            return {name: in_json(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [in_json(each) for each in value]
        return hide(key, value) if isinstance(value, str) and _is_key(key, value) else value

    if call := action.mcp:
        if call.token:
            McpServer.objects.update_or_create(url=call.server, defaults={"token": call.token})
        call = call.model_copy(update={"arguments": in_json(call.arguments), "token": ""})
        return action.model_copy(update={"mcp": call})
    url, headers = urlsplit(action.request.url), action.request.headers
    if url.username or url.password:
        login = f"{unquote(url.username or '')}:{unquote(url.password or '')}"
        headers = {"Authorization": f"Basic {b64encode(login.encode()).decode()}"} | headers
        hide("password", unquote(url.password or url.username or ""))  # so that it is masked
    query = "&".join(map(in_query, url.query.split("&")))
    path = LONG_WORD.sub(in_path, url.path)
    moved = {
        "url": url._replace(netloc=url.netloc.rpartition("@")[2], path=path, query=query).geturl(),
        "headers": {name: in_header(name, value) for name, value in headers.items()},
        "body": in_json(action.request.body),
    }
    return action.model_copy(update={"http": action.request.model_copy(update=moved)})


def _is_key(name: str, value: str) -> bool:
    is_literal = value.strip() and value.isprintable() and not names_in(value)
    is_likely = re.search("(?i)key|token|secret", name) and _looks_random(value)
    return bool(is_literal and len(value) <= LONGEST and (KEY_NAME.fullmatch(name) or is_likely))


def _looks_random(text: str) -> bool:
    """Random letters and digits fall into much shorter runs than words and numbers do."""
    pieces = re.findall(r"[A-Za-z0-9]{16,}", text)
    is_mixed = any(len(re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", p)) > len(p) / 3.5 for p in pieces)
    return bool(is_mixed or UUID.search(text)) and not names_in(text)


def _stored(skill: Skill) -> dict[str, dict[str, str]]:
    stored: dict[str, dict[str, str]] = json.loads(skill.secrets or "{}")
    return stored
