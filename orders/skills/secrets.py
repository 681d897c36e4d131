"""Keeps an action's keys apart from its versions. Each is kept for the origin it was entered for.

A version that points somewhere else finds no secret, so editing an address cannot leak a key.
An MCP server's keys are kept with the server, since its actions share them.
"""

import json
import re
from base64 import b64encode
from collections.abc import Callable, Iterable
from itertools import count
from urllib.parse import quote, quote_plus, unquote, unquote_plus, urlsplit

from django.db import transaction
from pydantic import JsonValue, ValidationError

from orders.models import McpServer, Skill
from orders.skills.definitions import NAME, STORED, Action
from orders.skills.inputs import message_of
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
MASK_IN_ADDRESS = re.compile(r"\(secret(-\d+)?\)")  # square brackets are not valid there

Hide = Callable[[str, str], str]  # takes a key's name and value, and returns what replaces it


class Unsavable(ValueError):
    """A secret, or an action once its keys are placeholders, is past a limit."""


def needed(action: Action) -> list[str]:
    """Returns the names of the secrets that the action uses."""
    return [name.removeprefix(SECRET) for name in action.placeholders if name.startswith(SECRET)]


def missing(skill: Skill, action: Action) -> list[str]:
    return [name for name in needed(action) if name not in values(skill, action)]


def values(skill: Skill, action: Action) -> dict[str, str]:
    return _stored(skill).get(action.request.origin, {})


@transaction.atomic
def save(skill: Skill, action: Action, name: str, value: str) -> None:
    """Stores a secret for the action's origin, or removes it if the value is empty."""
    value = value.strip()
    if not re.match(NAME, name):
        raise Unsavable("A secret's name holds up to 50 small letters, digits and _.")
    if len(value) > LONGEST or not value.isprintable():
        raise Unsavable(f"A secret is one line of at most {LONGEST:,} characters.")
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


def extract_keys(skill: Skill, action: Action) -> Action:
    """Moves the keys that are written into a request to the skill's secrets."""

    def hide(key: str, value: str) -> str:
        """A different value gets a new name, so that a draft cannot alter the live version."""
        stem = re.sub(r"^[^a-z]+", "", re.sub(r"[^a-z0-9]", "_", key.lower()))[:40] or "key"
        known, value = values(skill, action), value.strip()
        numbered = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        name = next(each for each in numbered if known.get(each, value) == value)
        save(skill, action, name, value)
        return f"{{{SECRET}{name}}}"

    def in_header(name: str, value: str) -> str:
        if PLAIN_HEADER.fullmatch(name) or any(n.startswith(SECRET) for n in names_in(value)):
            return _hide_random_words(value, name, hide)
        scheme = found[0] if (found := SCHEME.match(value)) else ""
        parts = PLACEHOLDER.split(value.removeprefix(scheme))  # texts and names by turns
        parts[1::2] = [f"{{{each}}}" for each in parts[1::2]]
        parts[::2] = [
            each.replace(each.strip(), hide(name, each)) if re.search(r"\w", each) else each
            for each in parts[::2]
        ]
        return scheme + "".join(parts)

    def in_json(value: JsonValue, key: str = "") -> JsonValue:
        if isinstance(value, dict):
            return {name: in_json(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [in_json(each) for each in value]
        return hide(key, value) if isinstance(value, str) and _is_key(key, value) else value

    if call := action.mcp:
        server = server_at(call.server)
        moved = {"server": server.url, "arguments": in_json(call.arguments), "token": ""}
        checked = _within_limits(action.model_copy(update={"mcp": call.model_copy(update=moved)}))
        if call.token or server.secret_url:
            server.token = call.token or server.token
            server.save()
        return checked
    headers = login_header(action.request.url) | action.request.headers
    moved = {
        "url": _hide_in_address(action.request.url, hide),
        "headers": {name: in_header(name, value) for name, value in headers.items()},
        "body": in_json(action.request.body),
    }
    request = action.request.model_copy(update=moved)
    return _within_limits(action.model_copy(update={"http": request}))


def _within_limits(action: Action) -> Action:
    """A placeholder may be longer than its key, and what is stored must load again."""
    try:
        Action.model_validate(action.as_stored(), context=STORED)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise Unsavable(
            "Its keys are stored as placeholders, such as {secret.key}, and it is then past a "
            f"limit. {where}: {message_of(fault)}"
        ) from None
    return action


def server_at(address: str) -> McpServer:
    """Returns the MCP server that has this address, or an unsaved one.

    Its `url` masks the login, the query and any random text in the path. Two addresses that
    differ only there may be two accounts, so the second gets a mask with a number.
    """
    url, number = _masked(address, "(secret)"), 1
    if url == address:
        return McpServer.objects.filter(url=url).first() or McpServer(url=url)
    while (server := McpServer.objects.filter(url=url).first()) and server.secret_url != address:
        number += 1
        url = _masked(address, f"(secret-{number})")
    return server or McpServer(url=url, secret_url=address)


def _masked(address: str, mask: str) -> str:
    def hide(name: str, text: str) -> str:
        return text if not text or MASK_IN_ADDRESS.fullmatch(text) else mask

    url = urlsplit(address)
    login, at, host = url.netloc.rpartition("@")
    path = _hide_random_words(url.path, "path", hide)
    masked = url._replace(
        netloc=hide("login", login) + at + host, path=path, query=hide("query", url.query)
    )
    return address if masked == url else masked.geturl()


def keys_in(address: str) -> list[str]:
    """Returns the keys in an address, so that an answer that repeats one can be masked."""
    found = [urlsplit(address).query]
    found += [each.removeprefix("Basic ") for each in login_header(address).values()]

    def note(name: str, value: str) -> str:
        found.append(value)
        return ""

    _hide_in_address(address, note)
    return found


def login_header(address: str) -> dict[str, str]:
    """Returns the header that carries the address's login, if it has one."""
    url = urlsplit(address)
    if not (url.username or url.password):
        return {}
    login = f"{unquote(url.username or '')}:{unquote(url.password or '')}"
    return {"Authorization": f"Basic {b64encode(login.encode()).decode()}"}


def without_login(address: str) -> str:
    url = urlsplit(address)
    return url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()


def _hide_in_address(address: str, hide: Hide) -> str:
    """Returns the address without its login, and with the keys in its path and query replaced."""

    def in_query(pair: str) -> str:
        key, equals, value = pair.partition("=")
        if not equals:
            return hide("key", unquote_plus(pair)) if _looks_random(pair) else pair
        if _is_key(key, value) or _looks_random(value):
            return f"{key}={hide(key, unquote_plus(value))}"
        return f"{key}={_hide_random_words(value, key, hide)}"  # such as one beside a placeholder

    url = urlsplit(address)
    if password := url.password or url.username:
        hide("password", unquote(password))  # so that it is masked in answers
    query = "&".join(map(in_query, url.query.split("&")))
    path = _hide_random_words(url.path, "path_key", hide)
    return without_login(url._replace(path=path, query=query).geturl())


def _hide_random_words(text: str, name: str, hide: Hide) -> str:
    return LONG_WORD.sub(
        lambda word: hide(name, word[0]) if _looks_random(word[0]) else word[0], text
    )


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
