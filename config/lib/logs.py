"""Formats log lines as text or JSON. Each names its run, and secrets are hidden."""

import json
import logging
import os
import re
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import cache
from typing import Any

# The run that this thread is working on.
run_id: ContextVar[str | None] = ContextVar("run_id", default=None)

SECRET_NAME = re.compile("KEY|SECRET|PASSWORD|TOKEN(?!S)", re.IGNORECASE)
SHORTEST_SECRET = 8  # anything shorter would blot out ordinary words
PASSWORD_IN_URL = re.compile(r"(?<=://)([^\s:/]*):[^\s/]+@")  # the user may be a mail address
JSON_PAIR = re.compile(r'"([\w-]+)"\s*:\s*"([^"]+)"')


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        run = f" (run {run_id.get()})" if run_id.get() else ""
        return f"{self.formatTime(record)} {record.levelname} {record.name}{run}: {_text(record)}"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "run": run_id.get(),
            "message": _text(record),
        }
        return json.dumps(line)


def configuration(as_json: bool) -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"line": {"()": JsonFormatter if as_json else TextFormatter}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            "django.request": {"level": "ERROR"},
            "httpx2": {"level": "WARNING"},  # below that it logs each URL, which can hold a key
            "gunicorn.error": {"level": "WARNING", "propagate": True},
            "agent.runtime.runner": {"level": "INFO" if as_json else "WARNING"},
        },
    }


def _text(record: logging.LogRecord) -> str:
    """Return the message and any traceback, with secrets hidden."""
    text = PASSWORD_IN_URL.sub(r"\1:[hidden]@", logging.Formatter().format(record))
    for secret in _secrets():
        text = text.replace(secret, "[hidden]")
    return text


@cache
def _secrets() -> list[str]:
    """Return the environment's secrets, including those inside a setting that holds JSON."""
    named = [*os.environ.items(), *JSON_PAIR.findall(" ".join(os.environ.values()))]
    values = (value.strip() for name, value in named if SECRET_NAME.search(name))
    values = (part.strip() for value in values for part in {value, *value.split(",")})  # old keys
    return sorted((value for value in values if len(value) >= SHORTEST_SECRET), key=len)[::-1]
