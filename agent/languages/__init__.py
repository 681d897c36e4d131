"""Language packs. Each folder here holds the words that code knows in one language.

docs/languages.md lists a pack's files. What code says to customers is in `locale/`.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

DEFAULT = "en"


@cache
def codes() -> tuple[str, ...]:
    """Returns the language code of each pack, English first."""
    folders = files(__package__).iterdir()
    found = (each.name for each in folders if each.joinpath("language.toml").is_file())
    return tuple(sorted(found, key=lambda code: (code != DEFAULT, code)))


def with_english(language: str) -> tuple[str, ...]:
    """Returns the language's pack, if it has one, and the English one: people mix English in."""
    return tuple(code for code in dict.fromkeys([language, DEFAULT]) if code in codes())


@cache
def pack_file(code: str, name: str) -> Mapping[str, Any]:
    """Returns the content of `<code>/<name>.toml`, or of the base pack's file of that name."""
    path = files(__package__).joinpath(code, f"{name}.toml")
    if path.is_file():
        return tomllib.loads(path.read_text(encoding="utf-8"))
    base = pack_file(code, "language").get("base")
    return pack_file(base, name) if base else {}


def shared_file(name: str) -> Mapping[str, Any]:
    """Returns the content of `<name>.toml`, which lies beside the packs."""
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def read_as(code: str) -> Mapping[str, str]:
    """Maps a pack's characters to those of its base pack, such as Traditional to Simplified."""
    pairs = "".join(pack_file(code, "language").get("read_as", "").split())
    return dict(zip(pairs[::2], pairs[1::2], strict=True))
