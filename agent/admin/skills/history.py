"""Says in a manager's words what each version holds, and how it differs from the one before."""

import json
from typing import Any

from config.lib.differences import differences
from orders.models import SkillVersion

LABELS = {
    "title": "Title",
    "description": "What it does",
    "when": "When to follow it",
    "steps": "Steps",
    "inputs": "What the customer gives",
    "method": "Method",
    "url": "Address",
    "headers": "Headers",
    "json": "Data to send",
    "mcp": "MCP tool",
    "show": "Fields that the agent may see",
    "confirm": "Question for the customer",
    "needs_approval": "Staff must approve it",
    "only_reads": "It only looks something up",
}
TYPES = {
    "string": "Text",
    "integer": "Whole number",
    "number": "Any number",
    "date": "Date",
    "boolean": "Yes or no",
}


def changes(version: SkillVersion, before: SkillVersion | None) -> dict[str, list[tuple[str, str]]]:
    """Returns the marked parts of each field that differs, by its label."""
    new = _texts(version)
    if before is None:
        return {label: [("kept", text)] for label, text in new.items()}
    old = _texts(before)
    return {
        label: list(differences(old.get(label, ""), new.get(label, "")))
        for label in new | old
        if old.get(label) != new.get(label)
    }


def _texts(version: SkillVersion) -> dict[str, str]:
    fields = {**version.definition, **version.definition.get("request", {})}
    if inputs := fields.get("inputs"):
        fields["inputs"] = {name: _input(rules) for name, rules in inputs.items()}
    names = [*LABELS, *sorted(fields.keys() - {*LABELS, "name", "request"})]
    texts = {LABELS.get(name, name): _text(fields[name]) for name in names if name in fields}
    if version.is_from_operator and not version.is_procedure:
        texts["May reach private networks"] = "Yes"
    return texts


def _input(rules: dict[str, Any]) -> str:
    parts = [
        rules.get("label"),
        TYPES[rules.get("type", "string")].lower(),
        "minimum" in rules and f"at least {rules['minimum']}",
        "maximum" in rules and f"at most {rules['maximum']}",
        " or ".join(rules.get("choices", ())),
        "required" in rules and "optional",
        rules.get("description"),
    ]
    return ", ".join(part for part in parts if isinstance(part, str) and part)


def _text(value: Any) -> str:
    match value:
        case bool():
            return "Yes" if value else "No"
        case list():
            return "\n".join(map(_one_line, value))
        case dict():
            return "\n".join(f"{name}: {_one_line(each)}" for name, each in value.items())
    return str(value)


def _one_line(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
