"""The `deskhand` command."""

import sys
import tomllib
from importlib import metadata
from io import TextIOWrapper

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError, ProgrammingError

from config import environment as env


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):  # Django would give its own
        print(_version())
        return
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # exports and JSON are UTF-8 in every locale
    try:
        # Django would hide a bad setting behind "Unknown command", so read them first.
        import config.settings  # noqa: F401
    except ImproperlyConfigured as error:
        sys.exit(f"Bad setting: {error}")
    try:
        execute_from_command_line()
    except (OperationalError, ProgrammingError) as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(f"Database error: {error}\n{_advice(error)}")


def _version() -> str:
    if env.INSTALLED:
        return metadata.version("deskhand")
    return str(tomllib.loads((env.ASSETS / "pyproject.toml").read_text())["project"]["version"])


def _advice(error: Exception) -> str:
    if isinstance(error, ProgrammingError) or "no such" in str(error):  # PostgreSQL's, SQLite's
        return "After installing or upgrading, run migrate first."
    return "Check that the database is up, and that DATABASE_URL and DESKHAND_DATA_DIR are right."
