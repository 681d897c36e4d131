"""Collects every pack's mail words, which the settings hand down to `tickets.mail`."""

import tomllib
from importlib.resources import files

from agent.languages import codes, pack_file
from agent.languages.phrases import spelled_out


def mail_words() -> dict[str, list[str]]:
    """All languages together, since a mail program's language need not be its user's."""
    others = files(__package__).joinpath("other_mail.toml").read_text(encoding="utf-8")
    found: dict[str, list[str]] = {}
    for lists in [*(pack_file(code, "mail") for code in codes()), tomllib.loads(others)]:
        for name, listing in lists.items():
            found.setdefault(name, []).extend(spelled_out(listing))
    return found
