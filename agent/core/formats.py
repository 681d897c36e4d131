"""Formats dates and statuses in English, for staff and for the model."""

from datetime import date


def day(value: date) -> str:
    return f"{value.day} {value:%B %Y}"


def days(count: int) -> str:
    return "1 day" if count == 1 else f"{count} days"


def words(status: str) -> str:
    return status.replace("_", " ")
