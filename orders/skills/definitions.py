"""The shapes of an action and a procedure, whether they come from a file or a staff page."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,49}$")]
Title = Annotated[str, Field(max_length=80)]


class Definition(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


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


class HttpRequest(Definition):
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    url: str = Field(max_length=2000)
    headers: dict[str, str] = Field({}, max_length=20)
    body: JsonValue = Field(None, alias="json")


class Action(Definition):
    name: Name
    title: Title = ""  # what customers see on its button
    description: str = Field(min_length=1, max_length=500)
    inputs: dict[Name, Input] = Field({}, max_length=10)
    request: HttpRequest
    show: tuple[str, ...] = Field((), max_length=20)  # the answer's fields that the agent may see
    confirm: str = Field("", max_length=300)  # the question for the customer, if it is a change
    needs_approval: bool = False
    only_reads: bool = False

    @model_validator(mode="after")
    def _changes_need_a_yes(self) -> Self:
        if self.request.method != "GET" and not (self.confirm or self.only_reads):
            raise ValueError(
                f"A {self.request.method} request needs `confirm`, the question that the customer "
                "answers first. If it changes nothing, set `only_reads`."
            )
        return self


class Procedure(Definition):
    name: Name
    title: Annotated[Title, Field(min_length=1)]  # what customers see on its button
    when: str = Field(min_length=1, max_length=500)
    steps: tuple[Annotated[str, Field(min_length=1, max_length=500)], ...] = Field(
        min_length=1, max_length=12
    )
