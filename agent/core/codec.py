"""The core's types to and from JSON values."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def dump(value: object) -> Any:
    return None if value is None else _adapter(type(value)).dump_python(value, mode="json")


def load(kind: type[T], data: Any) -> T:
    value: T = _adapter(kind).validate_python(data)
    return value
