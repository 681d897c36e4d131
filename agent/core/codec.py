"""Converts the core's dataclasses to and from JSON values."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def dump(value: object) -> Any:
    return None if value is None else _adapter(type(value)).dump_python(value, mode="json")


def dump_briefly(value: object) -> Any:
    """Dumps a value without its empty fields, which would only cost a model tokens."""

    def brief(data: Any) -> Any:
        if isinstance(data, dict):
            return {key: brief(each) for key, each in data.items() if each and key != "type"}
        return list(map(brief, data)) if isinstance(data, list) else data

    return brief(dump(value))


def load(kind: type[T], data: Any) -> T:
    value: T = _adapter(kind).validate_python(data)
    return value
