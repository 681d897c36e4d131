"""Reads settings from the environment and `.env`, and names the one that is wrong."""

import base64
import json
import os
import secrets
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import environ
from django.core.exceptions import ImproperlyConfigured

_PACKAGE = Path(__file__).resolve().parent
INSTALLED = (_PACKAGE / "bundled").is_dir()
# A wheel carries templates and static files inside this package; a checkout has them beside it.
ASSETS = _PACKAGE / "bundled" if INSTALLED else _PACKAGE.parent

if (_dotenv := (Path.cwd() if INSTALLED else ASSETS) / ".env").is_file():
    environ.Env.read_env(_dotenv)


def text(name: str, default: str = "") -> str:
    """Return a setting's text. One that is present but blank counts as unset."""
    return os.environ.get(name, "").strip() or default


def given() -> frozenset[str]:
    """Return the names of Deskhand's variables that are set."""
    return frozenset(name for name in os.environ if name.startswith("DESKHAND_") and text(name))


def listed(name: str) -> list[str]:
    return [part.strip() for part in text(name).split(",") if part.strip()]


def choice(name: str, options: Sequence[str], default: str) -> str:
    value = text(name, default).lower()
    if value not in options:
        raise ImproperlyConfigured(f"{name} is {value!r}; use one of: {', '.join(options)}.")
    return value


def switch(name: str, default: str) -> bool:
    return choice(name, ["on", "off"], default) == "on"


def count(name: str, default: int, least: int = 1) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < least:
        raise ImproperlyConfigured(f"{name} is {value!r}; use a whole number from {least} up.")
    return int(value)


def url(name: str, schemes: Sequence[str]) -> str:
    value = text(name)
    if value and value.partition("://")[0] not in schemes:
        raise ImproperlyConfigured(f"{name} must start with {':// or '.join(schemes)}://.")
    try:
        _ = urlsplit(value).port
    except ValueError:  # whose own words would show a part of the password
        advice = "In a password, write / as %2F, # as %23, ? as %3F and [ as %5B."
        raise ImproperlyConfigured(f"{name} has no readable host and port. {advice}") from None
    return value


def time_zone(name: str) -> str:
    value = text(name, "UTC")
    try:
        return ZoneInfo(value).key
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        message = f"{name} is {value!r}; use a name such as Europe/Berlin."
        raise ImproperlyConfigured(message) from error


def json_object(name: str) -> dict[str, Any]:
    try:
        value = json.loads(text(name, "{}"))
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise ImproperlyConfigured(f'{name} must be a JSON object, such as {{"temperature": 0}}.')
    return value


def signing_key(name: str) -> bytes:
    """Decode a secret that is written in the Standard Webhooks form, `whsec_` and base64."""
    try:
        key = base64.b64decode(text(name).removeprefix("whsec_"), validate=True)
    except ValueError:
        key = b""
    if len(key) < 24:
        example = "echo whsec_$(openssl rand -base64 32)"
        raise ImproperlyConfigured(f"{name} must be 24 bytes or more in base64. Try: {example}")
    return key


def folder(path: Path) -> Path:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        message = f"DESKHAND_DATA_DIR: cannot create {path}: {error.strerror}."
        raise ImproperlyConfigured(message) from error
    if not os.access(path, os.W_OK):
        raise ImproperlyConfigured(f"DESKHAND_DATA_DIR: this user cannot write to {path}.")
    return path


def encryption_keys(name: str, path: Path) -> list[str]:
    """Return the keys, newest first. A generated key stays, as it may have encrypted something."""
    keys = dict.fromkeys(listed(name), name)
    if not keys or path.exists():
        keys[kept_secret(path).strip()] = str(path)
    for key, source in keys.items():
        if len(key) < 32:
            advice = "Try: openssl rand -hex 32"
            raise ImproperlyConfigured(f"{source} must hold 32 or more random characters. {advice}")
    return list(keys)


def kept_secret(path: Path, length: int = 48) -> str:
    """Return the random secret in `path`, made on first use. Racing processes all get the same."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(length))
            draft.flush()
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text()
