"""Loads a shop's own tools, which are the functions that DESKHAND_TOOLS names."""

import inspect
import json
import logging
from collections.abc import Callable, Mapping
from contextvars import copy_context
from dataclasses import replace
from functools import cache, partial, wraps
from itertools import islice
from typing import Any, get_type_hints

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connections
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy
from pydantic import PydanticUserError

from agent.core.facts import Values
from agent.core.steps import Kind, Observation
from agent.tools.tool import Context, Tool, tool
from config.lib import sandbox
from config.lib.threads import call_within
from orders.skills.answers import LONGEST_NAME, LONGEST_VALUE, MOST_FIELDS, shortened

log = logging.getLogger(__name__)

RESERVED = {"reason", "context"}  # a model's reasoning, and what the dispatcher hands in


class Misconfigured(ImproperlyConfigured):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"DESKHAND_TOOLS names {path}, but {cause}.")


@cache
def load(path: str) -> Tool:
    try:
        found = import_string(path)
    except Exception as error:
        cause = f"it cannot be imported from PYTHONPATH ({type(error).__name__}: {error})"
        raise Misconfigured(path, cause) from error
    if fault := _why_unusable(found.function if isinstance(found, Tool) else found):
        raise Misconfigured(path, fault)
    try:
        made = found if isinstance(found, Tool) else _as_tool(found)
        parameters = set(made.schema["properties"])
    except (PydanticUserError, NameError, ValueError) as error:
        cause = f"its parameters are not usable ({str(error).partition('. ')[0]})"
        raise Misconfigured(path, f"{cause}; use plain types, OwnOrder or OwnShipment") from error
    if reserved := parameters & RESERVED:
        raise Misconfigured(path, f"the parameter name {min(reserved)!r} is reserved")
    # A tool that writes must stay on the thread that holds its step's transaction.
    return made if made.writes else replace(made, function=_with_deadline(made.function))


def _why_unusable(function: object) -> str | None:
    if not inspect.isfunction(function) or inspect.iscoroutinefunction(function):
        return "it is not a function defined with a plain `def`"
    if not inspect.getdoc(function):
        return "it has no docstring, which is what tells the model when to use it"
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            return f"its parameter {parameter.name!r} cannot be passed by name"
        if parameter.annotation is parameter.empty:
            return f"its parameter {parameter.name!r} has no type annotation"
    return None


def _as_tool(function: Callable[..., object]) -> Tool:
    hints = get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters.values()
    contexts = [each.name for each in parameters if hints[each.name] is Context]

    @wraps(function)
    def observe(context: Context, /, **arguments: Any) -> Observation:
        result = function(**dict.fromkeys(contexts, context), **arguments)
        return _observation(function.__name__, result)

    first = inspect.Parameter("_context", inspect.Parameter.POSITIONAL_ONLY)
    chosen = [each for each in parameters if each.name not in contexts]
    vars(observe)["__signature__"] = inspect.Signature([first, *chosen])
    return tool(progress=gettext_lazy("Looked it up"))(observe)


def _observation(name: str, result: object) -> Observation:
    if isinstance(result, Observation):
        return result
    given = result if isinstance(result, Mapping) else {"result": result}
    texts = ((str(key), text) for key, value in given.items() if (text := _text(value)))
    values = {
        shortened(key, LONGEST_NAME): shortened(text, LONGEST_VALUE)
        for key, text in islice(texts, MOST_FIELDS)
    }
    if not values:
        return Observation(Kind.EMPTY, f"{name} found nothing.")
    listing = "; ".join(f"{key}: {text}" for key, text in values.items())
    return Observation(Kind.FOUND, f"{name} found {listing}", Values(values=values))


def _text(value: object) -> str:
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=str) if value else ""
    return "" if value is None else str(value).strip()


def _with_deadline(function: Callable[..., Observation]) -> Callable[..., Observation]:
    """Limits how long a tool may take, since nothing renews the run's lease meanwhile."""

    @wraps(function)
    def bounded(context: Context, /, **arguments: Any) -> Observation:
        name, seconds = function.__name__, settings.DESKHAND_TOOL_SECONDS
        call = partial(copy_context().run, sandbox.carried(function), context, **arguments)
        try:
            return call_within(seconds, lambda: _observe(name, call))
        except TimeoutError:
            log.warning("The tool %s did not answer within %s s.", name, seconds)
            return Observation(Kind.ERROR, f"{name} did not answer within {seconds} s.")

    return bounded


def _observe(name: str, call: Callable[[], Observation]) -> Observation:
    try:
        return call()
    except Exception as error:
        log.exception("The tool %s failed.", name)
        return Observation(Kind.ERROR, f"{name} failed ({type(error).__name__}).")
    finally:
        connections.close_all()
