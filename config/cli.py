"""The `deskhand` command."""

import sys
from io import TextIOWrapper

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import OperationalError, ProgrammingError


def main() -> None:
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
        sys.exit(f"Database error: {error}\nAfter installing or upgrading, run migrate first.")
