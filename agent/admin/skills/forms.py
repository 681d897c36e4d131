"""The forms that edit an action and a procedure. `orders.skills.definitions` holds the rules."""

import re
from itertools import count
from typing import Any, ClassVar

import yaml
from django import forms
from django.utils.text import slugify
from pydantic import ValidationError

from agent.admin.skills.history import LABELS, TYPES
from orders.models import Skill
from orders.skills import files
from orders.skills.definitions import Action, Procedure
from orders.skills.inputs import message_of

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
REQUEST = ("method", "url", "json", "headers")
ON_A_BUTTON = "Customers may see it on a button."


def text(label: str, help_text: str = "", *, rows: int = 0, required: bool = False) -> forms.Field:
    widget = forms.Textarea({"rows": rows}) if rows else forms.TextInput()
    widget.attrs["dir"] = "auto"
    return forms.CharField(
        label=label, help_text=help_text, widget=widget, required=required, max_length=20_000
    )


def lines(typed: str) -> list[str]:
    return [line.strip() for line in typed.splitlines() if line.strip()]


def short_name(words: str) -> str:
    return re.sub(r"^[^a-z]+", "", slugify(words).replace("-", "_"))[:45].rstrip("_")


class SkillForm(forms.Form):
    """Builds `definition`, and shows each of its faults beside the field that holds it."""

    shape: ClassVar[type[Action | Procedure]]
    definition: Action | Procedure

    def __init__(self, data: Any, stored: dict[str, Any]) -> None:
        self.stored = stored
        super().__init__(data, initial=self.as_typed())
        if stored:
            self.fields["name"].disabled = True
            self.fields["name"].help_text = "It cannot be changed."

    def as_typed(self) -> dict[str, Any]:
        """Returns the stored definition as the form's initial values."""
        raise NotImplementedError

    def as_stored(self) -> dict[str, Any]:
        """Returns what was typed as the fields of a definition."""
        raise NotImplementedError

    def clean(self) -> None:
        fields = self.stored | self.as_stored() | {"name": self._name()}
        had_errors = set(self.errors)
        try:
            self.definition = self.shape.model_validate(fields)
        except ValidationError as error:
            for fault in error.errors():
                form, field = self.place_of(fault["loc"], message_of(fault))
                message = _in_page_words(fault)
                if form is self and field is None and fault["loc"]:
                    message = f"{LABELS.get(str(fault['loc'][0]), 'The form')}: {message}"
                if form is not self or field not in had_errors:
                    form.add_error(field, message)

    def place_of(self, path: tuple[Any, ...], message: str) -> tuple[forms.Form, str | None]:
        return self, next((each for each in path[:2] if each in self.fields), None)

    def _name(self) -> str:
        name: str = self.cleaned_data.get("name", "")
        kind = self.shape.kind
        if self.stored:
            return name
        taken = set(Skill.objects.filter(kind=kind).values_list("name", flat=True))
        if name in taken:
            self.add_error("name", f"Another {kind} has this short name.")
        stem = short_name(self.cleaned_data.get("title", "")) or kind
        numbered = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        return name or next(each for each in numbered if each not in taken)


def _in_page_words(fault: Any) -> str:
    limit = fault.get("ctx", {}).get("max_length")
    if fault["type"] == "too_long":
        return f"Give at most {limit}."
    if fault["type"] == "string_too_long":
        place = fault["loc"][-1]
        what = f"Line {place + 1}" if isinstance(place, int) else "It"
        return f"{what} is longer than {limit} characters."
    return re.sub(r"`(\w+)`", lambda name: f"“{LABELS.get(name[1], name[1])}”", message_of(fault))


class ProcedureForm(SkillForm):
    shape = Procedure

    title = text(LABELS["title"], f"{ON_A_BUTTON} For example: Claim under warranty", required=True)
    when = text(
        LABELS["when"],
        "For example: A customer reports a fault within two years of buying.",
        rows=2,
        required=True,
    )
    steps = text(
        LABELS["steps"],
        "One step on each line, up to 12. Write them as you would for a new colleague.",
        rows=9,
        required=True,
    )
    name = text("Short name", "Traces and files use it. Leave it empty to take it from the title.")

    def as_typed(self) -> dict[str, Any]:
        steps = (" ".join(each.split()) for each in self.stored.get("steps", ()))
        return self.stored | {"steps": "\n".join(steps)}

    def as_stored(self) -> dict[str, Any]:
        typed = {name: self.cleaned_data.get(name, "") for name in ("title", "when", "steps")}
        steps = [re.sub(r"^(\d\d?[.)]|[-*•])\s+", "", each) for each in lines(typed["steps"])]
        return typed | {"steps": steps}


class InputForm(forms.Form):
    label = text("What to ask for", "For example: Number of weeks")
    name = text("Short name", "For example: weeks, which you then use as {weeks}")
    type = forms.ChoiceField(label="Kind", choices=TYPES, required=False, initial="string")
    minimum = forms.FloatField(label="Smallest number", required=False)
    maximum = forms.FloatField(label="Largest number", required=False)
    choices = text("Choices", "One on each line, if only these may be given.", rows=2)
    description = text("Note for the agent", "For example: It is printed on the back of the card.")
    is_optional = forms.BooleanField(label="The customer may leave it out", required=False)

    @property
    def is_removed(self) -> bool:
        return self.is_bound and not any(field.html_name in self.data for field in self)

    @property
    def has_limits(self) -> bool:
        limits = ("minimum", "maximum", "choices", "description", "is_optional")
        return any(self[name].value() not in (None, "", False) for name in limits)

    def as_stored(self) -> dict[str, Any]:
        typed = self.cleaned_data
        limits = {name: typed.get(name) for name in ("minimum", "maximum")}
        return {
            "type": typed.get("type") or "string",
            "label": typed.get("label", ""),
            "description": typed.get("description", ""),
            "required": not typed.get("is_optional"),
            "choices": lines(typed.get("choices", "")),
            **{name: n if n is None or n % 1 else int(n) for name, n in limits.items()},
        }


class BaseActionForm(SkillForm):
    """Has the fields that every action has, whether it sends a request or calls an MCP tool."""

    shape = Action

    title = text(LABELS["title"], f"{ON_A_BUTTON} For example: Pause my subscription")
    description = text(
        LABELS["description"],
        "The agent reads this to decide when to use it. For example: Pauses the customer's "
        "subscription for some weeks.",
        rows=2,
        required=True,
    )
    confirm = text(
        LABELS["confirm"],
        "Nothing is sent until they say yes. It is not translated. For example: Pause your "
        "subscription for {weeks} weeks?",
    )
    needs_approval = forms.BooleanField(label=LABELS["needs_approval"], required=False)
    only_reads = forms.BooleanField(
        label=LABELS["only_reads"],
        help_text="It then needs no question. A GET request counts as a look-up anyway.",
        required=False,
    )
    name = text("Short name", "Procedures use it. Leave it empty to take it from the title.")

    def __init__(self, data: Any, stored: dict[str, Any]) -> None:
        super().__init__(data, stored)
        self.fields["title"].required = not stored

    def as_stored(self) -> dict[str, Any]:
        own = BaseActionForm.base_fields
        return {name: typed for name, typed in self.cleaned_data.items() if name in own}

    def place_of(self, path: tuple[Any, ...], message: str) -> tuple[forms.Form, str | None]:
        if not path and "`confirm`" in message:
            return self, "confirm"
        return super().place_of(path, message)


class ActionForm(BaseActionForm):
    method = forms.ChoiceField(label=LABELS["method"], choices=[(each, each) for each in METHODS])
    url = text(LABELS["url"], "For example: https://billing.example/pause", required=True)
    json = text(
        LABELS["json"],
        "One value on each line, such as email: {customer.email} and weeks: {weeks}. "
        "You can also paste JSON. With GET, put the values in the address instead.",
        rows=4,
    )
    headers = text(
        LABELS["headers"],
        "One on each line, such as Authorization: Bearer {secret.api_key}. A key that you paste "
        "here is encrypted when you save, and never shown again.",
        rows=2,
    )
    show = text(
        LABELS["show"],
        "One on each line. It is easier to tick them after a test. With none, the agent sees the "
        "first 20 fields of a look-up, and none of a change.",
        rows=3,
    )

    def __init__(self, data: Any, stored: dict[str, Any]) -> None:
        super().__init__(data, stored)
        rows = [
            rules
            | {"name": name, "is_optional": not rules.get("required", True)}
            | {"choices": "\n".join(rules.get("choices", ()))}
            for name, rules in stored.get("inputs", {}).items()
        ]
        self.inputs = forms.formset_factory(InputForm, extra=int(not stored), max_num=50)(
            data, initial=None if data else rows, prefix="inputs"
        )
        self.rows: dict[str, InputForm] = {}
        if stored and "request" not in stored:  # an MCP server's tool
            for name in REQUEST:
                del self.fields[name]

    def as_typed(self) -> dict[str, Any]:
        request = self.stored.get("request", {})
        headers = (f"{name}: {value}" for name, value in request.get("headers", {}).items())
        data = yaml.safe_dump(request.get("json"), allow_unicode=True, sort_keys=False, width=9999)
        # YAML quotes a lone placeholder, which would suggest that a number is sent as text.
        data = re.sub(r"(?m)^([\w ]+: )'(\{[\w.]+\})'$", r"\1\2", data)
        return self.stored | {
            "method": request.get("method", "GET"),
            "url": request.get("url", ""),
            "json": data.removesuffix("...\n") if "json" in request else "",
            "headers": "\n".join(headers),
            "show": "\n".join(self.stored.get("show", ())),
        }

    def clean_json(self) -> Any:
        try:
            data = files.load(self.cleaned_data["json"].replace("\t", "  "), as_json=True)
        except files.BadFile as fault:
            raise forms.ValidationError(str(fault)) from None
        if isinstance(data, str) and data != self.stored.get("request", {}).get("json"):
            raise forms.ValidationError("Write a name, a colon, a space and a value on each line.")
        return data

    def clean_headers(self) -> dict[str, str]:
        pairs = [line.partition(":") for line in lines(self.cleaned_data["headers"])]
        if not all(colon for _, colon, _ in pairs):
            raise forms.ValidationError("Write a name, a colon and a value on each line.")
        headers = {name.strip(): value.strip() for name, _, value in pairs}
        if len({name.lower() for name in headers}) < len(pairs):
            raise forms.ValidationError("A header is given twice.")
        return headers

    def as_stored(self) -> dict[str, Any]:
        typed, fields = self.cleaned_data, super().as_stored()
        if "url" in self.fields:
            fields["request"] = {name: typed[name] for name in REQUEST if name in typed}
        return fields | {"show": lines(typed.get("show", "")), "inputs": self._inputs()}

    def _inputs(self) -> dict[str, Any]:
        for row in self.inputs:
            if row.has_changed() and not (row.is_removed or row.errors):
                typed = row.cleaned_data
                name = typed["name"].strip("{}") or short_name(typed["label"])
                if not name:
                    row.add_error("name", "Give it a short name.")
                elif self.rows.setdefault(name, row) is not row:
                    row.add_error("name", "Another row has this short name.")
        if not self.inputs.is_valid():
            self.add_error(None, "Correct what is marked below.")
        return {name: row.as_stored() for name, row in self.rows.items()}

    def place_of(self, path: tuple[Any, ...], message: str) -> tuple[forms.Form, str | None]:
        """A fault of the whole action goes beside the field that its message is about."""
        if path[:1] == ("inputs",):
            if not self.non_field_errors():
                self.add_error(None, "Correct what is marked below.")
            named = [*path[1:2], *(name for name in self.rows if f"name {name} " in message)]
            if not named:
                return self, None
            row, field = self.rows[named[0]], path[2] if len(path) > 2 else ""
            return row, field if field in row.fields else "type" if len(path) == 2 else "name"
        if not path and (found := re.search(r"\{+ ?[\w.-]+ ?\}+|input (\w+)", message)):
            written = f"{{{found[1]}}}" if found[1] else found[0]
            holders = (f for f in (*REQUEST, "confirm") if written in self.data.get(f, ""))
            return self, next(holders, None)
        return super().place_of(path, message)


FORMS: dict[str, type[SkillForm]] = {form.shape.kind: form for form in (ActionForm, ProcedureForm)}
