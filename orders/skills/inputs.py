"""The values that a customer gives an action: their types, limits and checks."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from orders.skills.placeholders import BadValue, Value

Title = Annotated[str, Field(max_length=80), BeforeValidator(lambda text: _one_line(text))]

LONGEST_INPUT = 500
LARGEST_NUMBER = 10**15  # every program that reads JSON can hold this exactly


class Definition(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, hide_input_in_errors=True
    )

    def as_stored(self) -> dict[str, Any]:
        """Returns the fields as a version and a file hold them."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


class Input(Definition):
    """A value that the customer gives. A file may give only its type, as in `weeks: integer`."""

    type: Literal["string", "integer", "number", "boolean", "date"] = "string"
    label: Title = ""  # what a form calls it
    description: str = Field("", max_length=300)
    required: bool = True
    choices: tuple[Title, ...] = Field((), max_length=20)
    minimum: int | float | None = None
    maximum: int | float | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_type(cls, value: Any) -> Any:
        return {"type": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _limits_fit_the_type(self) -> Self:
        low, high = self._range
        if (self.minimum, self.maximum) != (None, None) and self.type not in ("integer", "number"):
            raise ValueError("Only an integer or a number has a minimum or a maximum.")
        if not -LARGEST_NUMBER <= low <= high <= LARGEST_NUMBER:
            raise ValueError("The minimum must be below the maximum, and both within 15 digits.")
        if self.type == "integer" and (low % 1 or high % 1):
            raise ValueError("An integer's minimum and maximum must be whole numbers.")
        try:
            self._chosen()
        except ValidationError:
            raise ValueError(f"Each choice must be a valid {self.type}.") from None
        return self

    @property
    def annotation(self) -> Any:
        """The type of the tool's argument."""
        choices = self._chosen()
        described = Field(
            description=self.description or self.label or None,
            json_schema_extra={"enum": [*choices]} if choices else None,
        )
        return Annotated[self._type, described]

    def parse(self, given: object) -> Value:
        """Returns the value as it is sent, or raises `BadValue` with what is wrong."""
        try:
            value = self._typed(given)
        except ValidationError as error:
            raise BadValue(message_of(error.errors()[0])) from None
        if self.choices and value not in self._chosen():
            raise BadValue(f"It must be one of: {', '.join(self.choices)}")
        return value

    @property
    def _range(self) -> tuple[float, float]:
        low = -LARGEST_NUMBER if self.minimum is None else self.minimum
        return low, LARGEST_NUMBER if self.maximum is None else self.maximum

    @property
    def _type(self) -> Any:
        limits = Field(ge=self.minimum, le=self.maximum)
        return {
            "string": Annotated[str, Field(max_length=LONGEST_INPUT), BeforeValidator(_one_line)],
            "integer": Annotated[int, limits, BeforeValidator(_a_number)],
            "number": Annotated[float, limits, BeforeValidator(_a_number)],
            "boolean": bool,
            "date": Annotated[date, BeforeValidator(_a_date)],
        }[self.type]

    def _typed(self, given: object) -> Value:
        value: Value | date = TypeAdapter(self._type).validate_python(given)
        if isinstance(value, float) and value.is_integer():
            return int(value)
        return value.isoformat() if isinstance(value, date) else value

    def _chosen(self) -> list[Value]:
        return [self._typed(each) for each in self.choices]


def _one_line(given: Any) -> Any:
    """A line break or a change of direction could forge a line of the confirmation question."""
    if not isinstance(given, str):
        return given
    text = " ".join(given.split())
    is_control = (unicodedata.category(each) in ("Cc", "Cs") for each in text)
    if any(is_control) or re.search("[\u202a-\u202e\u2066-\u2069]", text):
        raise ValueError("It holds a control character")
    return text


def _a_number(given: Any) -> Any:
    try:
        if not isinstance(given, bool) and abs(float(given)) <= LARGEST_NUMBER:
            return given
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError("It must be a number of at most 15 digits")


def _a_date(given: Any) -> Any:
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", text := str(given).strip()):
        raise ValueError("It must be a date, written as 2030-12-31")
    return text


def message_of(fault: Mapping[str, Any]) -> str:
    """Words one of pydantic's errors. It never quotes the value, which may be a secret."""
    plain = {
        "extra_forbidden": "There is no such field.",
        "missing": "It is required.",
        "string_pattern_mismatch": "Use up to 50 small letters, digits and _, a letter first.",
        "string_type": "It must be text. Put quotes around text that holds a colon.",
        "tuple_type": "It must be a list.",
        "dict_type": "It must be a set of names, each with a value.",
        "model_type": "It must be a set of fields, each with a value.",
    }
    return plain.get(fault["type"]) or str(fault["msg"]).removeprefix("Value error, ")
