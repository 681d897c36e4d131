"""The `deskhand` command."""

import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    try:
        # Django would hide a bad setting behind "Unknown command", so read them first.
        import config.settings  # noqa: F401
    except ImproperlyConfigured as error:
        sys.exit(f"Bad setting: {error}")
    execute_from_command_line()
