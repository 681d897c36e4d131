"""Reads actions and procedures from YAML, and writes them back. No error quotes a value."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

import yaml
from pydantic import ValidationError

from orders.skills.definitions import Action, Procedure
from orders.skills.inputs import message_of

MAX_CHARACTERS = 1_000_000
MOST_SKILLS = 500
MOST_VALUES, DEEPEST = 100_000, 20  # with each alias written out
SECTIONS: dict[str, type[Action | Procedure]] = {"actions": Action, "procedures": Procedure}
SENT_AS_JSON = {("request", "json"), ("mcp", "arguments")}
JSON_LITERAL = re.compile(r"true|false|null|-?(0|[1-9]\d{0,30})(\.\d+(e[+-]\d\d?)?)?", re.I | re.A)


class BadFile(ValueError):
    def __init__(self, *faults: str) -> None:
        super().__init__("\n".join(faults))
        self.faults = faults


def read(text: str) -> list[Action | Procedure]:
    """Returns the file's definitions, or raises `BadFile` with all that is wrong."""
    content = load(text)
    if not isinstance(content, dict) or not content or content.keys() - SECTIONS.keys():
        raise BadFile("The file must hold `actions:`, `procedures:` or both, and nothing else.")
    found: list[Action | Procedure] = []
    faults = []
    for section, listed in content.items():
        if not isinstance(listed, list) or len(listed) > MOST_SKILLS:
            raise BadFile(f"`{section}` must be a list of up to {MOST_SKILLS}, each after a dash.")
        seen = set()
        for number, fields in enumerate(listed, start=1):
            name = fields.get("name") if isinstance(fields, dict) else None
            where = f"{section[:-1].capitalize()} {name[:50] if isinstance(name, str) else number}"
            try:
                found.append(definition := SECTIONS[section].model_validate(fields))
            except ValidationError as error:
                faults += [f"{where}: {each}" for each in explain(error)]
                continue
            if definition.name in seen:
                faults.append(f"{where}: name: The file has two with this name.")
            seen.add(definition.name)
    if faults:
        raise BadFile(*faults)
    return found


def explain(error: ValidationError) -> list[str]:
    """Returns each fault, after the name of its field."""
    faults = error.errors()
    parents = {each["loc"][:-1] for each in faults}  # a list whose items are bad counts as empty
    faults = [f for f in faults if not (f["type"] == "too_short" and f["loc"] in parents)]
    places = ([str(p)[:50] for p in each["loc"] if p != "[key]"] for each in faults)
    return [
        ": ".join(filter(None, [".".join(place), message_of(each)]))
        for place, each in zip(places, faults, strict=True)
    ]


def write(definitions: Iterable[Action | Procedure]) -> str:
    content: dict[str, list[Any]] = {}
    for each in definitions:
        content.setdefault(f"{each.kind}s", []).append(each.as_stored())
    return yaml.safe_dump(content, allow_unicode=True, sort_keys=False, width=100)


def load(text: str, *, as_json: bool = False) -> Any:
    """Reads YAML. Values stay text, or `no` would be false and 0123 would be 83.

    In a request's JSON, and everywhere with `as_json`, numbers, true and false keep their type.
    """
    if len(text) > MAX_CHARACTERS:
        raise BadFile(f"It is longer than {MAX_CHARACTERS:,} characters.")
    try:
        depth = 0
        for event in yaml.parse(text, yaml.CBaseLoader):  # the composer has no limit of its own
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > DEEPEST:
                raise BadFile(f"It is nested more than {DEEPEST} deep.")
            if "\0" in getattr(event, "value", ""):  # PostgreSQL cannot store it
                raise BadFile("It holds a NUL character, written as \\0 or \\u0000.")
        root = yaml.compose(text, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadFile(
            f"Line {line} is not valid YAML ({error.problem}). Indent with spaces, and put quotes "
            "around text that holds a colon or a placeholder."
        ) from None
    except (yaml.YAMLError, UnicodeError):
        raise BadFile("It holds a control character, which YAML does not allow.") from None
    return root and _value(root, (), as_json, count())


def _value(node: yaml.Node, path: tuple[str, ...], is_json: bool, counter: Iterator[int]) -> Any:
    if next(counter) > MOST_VALUES or len(path) > DEEPEST:
        raise BadFile(f"It has over {MOST_VALUES:,} values, or is nested more than {DEEPEST} deep.")
    if isinstance(node, yaml.SequenceNode):
        return [_value(each, (*path, ""), is_json, counter) for each in node.value]
    if isinstance(node, yaml.ScalarNode):
        if node.style or node.value not in ("", "~", "null"):
            is_typed = is_json and not node.style and JSON_LITERAL.fullmatch(node.value)
            return json.loads(node.value.lower()) if is_typed else node.value
        return None
    if placeholder := _unquoted_placeholder(node):
        return placeholder
    fields: dict[str, Any] = {}
    for key, each in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise BadFile(f"Line {line}: write a placeholder with single braces, in quotes.")
        if key.value in fields:
            raise BadFile(f"Line {line}: `{key.value[:50]}` is given twice.")
        inner = (*path, key.value)
        fields[key.value] = _value(each, inner, is_json or inner[2:] in SENT_AS_JSON, counter)
    if isinstance(fields.get("<<"), dict):  # YAML's way to share fields
        fields = fields.pop("<<") | fields
    return {key: each for key, each in fields.items() if is_json or each is not None}


def _unquoted_placeholder(node: yaml.Node) -> str:
    """YAML reads `weeks: {weeks}` as an object with one key and no value."""
    if not isinstance(node, yaml.MappingNode) or not node.flow_style or len(node.value) != 1:
        return ""
    ((key, each),) = node.value
    is_bare = isinstance(key, yaml.ScalarNode) and each.value == "" and not each.style
    return f"{{{key.value}}}" if is_bare else ""
