"""The variables of saved replies, such as {first_name}. They are plain text, not templates."""

import re
from collections.abc import Mapping

from django.core.exceptions import ValidationError

NAMES = (
    "first_name",
    "order_number",
    "order_status",
    "tracking_link",
    "ticket_number",
    "shop_name",
    "staff_name",
)
LISTED = ", ".join(f"{{{name}}}" for name in NAMES)
# Other help desks write {{ First name }}, so that spelling is read too.
PLACEHOLDER = re.compile(r"\{\{? ?([^\W\d][\w .|-]{0,60})\}\}?")


def validate(text: str) -> None:
    if unknown := [each[0] for each in PLACEHOLDER.finditer(text) if _name(each) not in NAMES]:
        listed = ", ".join(dict.fromkeys(unknown))
        raise ValidationError(f"There is no variable {listed}. The variables are {LISTED}.")


def fill(text: str, values: Mapping[str, str]) -> str:
    """Put in each value that is known, and leave the other placeholders as they are."""
    return PLACEHOLDER.sub(lambda each: values.get(_name(each)) or each[0], text)


def unfilled(text: str) -> list[str]:
    found = (each[0] for each in PLACEHOLDER.finditer(text) if _name(each) in NAMES)
    return list(dict.fromkeys(found))


def _name(placeholder: re.Match[str]) -> str:
    return "_".join(placeholder[1].lower().replace("-", " ").split())
