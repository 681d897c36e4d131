"""The forms that connect an MCP server, and that make one of its tools an action."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from pydantic import ValidationError

from orders.admin.stores import secret_field
from orders.models import McpServer, Skill
from orders.skills import secrets
from orders.skills.definitions import Action, McpCall, is_reserved
from orders.skills.inputs import message_of
from orders.skills.mcp_tools import Argument, ListedTool, snake_case
from orders.skills.placeholders import RECORD_FIELDS, BadValue, as_text, names_in

CUSTOMER, FIXED, LEFT_OUT = "customer", "fixed", "left_out"


class ServerForm(forms.ModelForm):  # type: ignore[type-arg]  # not generic at run time
    """The token is no model field of the form, so no page can show a saved one."""

    new_token = secret_field("Token", max_length=4000)

    class Meta:
        model = McpServer
        fields = ["url"]
        help_texts = {
            "url": "Its streamable HTTP address, such as https://example.com/mcp. A login, a "
            "query or a long key in it is encrypted, and never shown again."
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_token"].help_text = (
            "One is saved. Leave this empty to keep it."
            if self.instance.token
            else "If it needs one. It is sent as a bearer token, and only to this address."
        )

    def clean_url(self) -> str:
        try:
            address = McpCall(server=self.cleaned_data["url"], tool="any").server
        except ValidationError as error:
            raise forms.ValidationError(message_of(error.errors()[0])) from None
        url = urlsplit(address)
        allowed = {each.lower() for each in settings.DESKHAND_PRIVATE_HOSTS}
        if url.scheme == "http" and not allowed & {
            url.hostname,
            url.netloc.rpartition("@")[2].lower(),
        }:
            raise forms.ValidationError(
                "The address must start with https://, unless whoever runs Deskhand has allowed "
                "its host in DESKHAND_PRIVATE_HOSTS."
            )
        server = secrets.server_at(address)
        self.instance.secret_url = server.secret_url
        return server.url

    def clean(self) -> None:
        super().clean()
        self.instance.token = self.cleaned_data.get("new_token") or self.instance.token


class ToolForm(forms.Form):
    """Shows every word of the server's that a model will read. If valid, it has an `action`."""

    title = forms.CharField(max_length=80, help_text="Customers see this on a button.")
    description = forms.CharField(
        label="What it does",
        max_length=500,
        widget=forms.Textarea({"rows": 3}),
        help_text="The agent reads this to decide when to use it.",
    )
    confirm = forms.CharField(
        label="Question for the customer",
        max_length=300,
        required=False,
        help_text="The tool is called only after a yes.",
    )
    needs_approval = forms.BooleanField(label="Staff must approve it too", required=False)
    only_reads = forms.BooleanField(label="It changes nothing, so ask no question", required=False)
    name = forms.CharField(label="Name for procedures and traces", max_length=50)
    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    action: Action

    def __init__(self, data: Any, server: McpServer, tool: ListedTool, old: Action | None) -> None:
        words = snake_case(tool.name)
        fresh = {"name": words, "title": words.replace("_", " ").capitalize()}
        initial = old.model_dump() | {"title": old.label} if old else fresh
        super().__init__(data, initial={"description": tool.description} | initial)
        self.server, self.tool, self.old = server, tool, old
        self.left_out = list(tool.left_out.items())
        self.saved: dict[str, Any] = old.mcp.arguments if old and old.mcp else {}
        self.initial["seen"] = str(tool.changed_at)
        self.fields["name"].disabled = bool(old)
        self.input_names: list[str] = []
        for number, argument in enumerate(tool.arguments):
            self._add_argument(number, argument)
        asked = (name for _, name, source, *_ in self.rows() if source.initial == CUSTOMER)
        if name := next(asked, ""):
            self.fields["confirm"].help_text += f" It can repeat what they gave, as in {{{name}}}."

    def _add_argument(self, number: int, argument: Argument) -> None:
        name, rules = argument.input_name, argument.input
        while is_reserved(name) or name in self.input_names:
            name = f"given_{name}"
        choices = [("", "Choose…"), (CUSTOMER, "The customer gives it")]
        if rules.type != "boolean":
            choices += [(each, f"Deskhand fills in {{{each}}}") for each in RECORD_FIELDS]
        choices += [(FIXED, "A fixed value"), *[(LEFT_OUT, "Leave it out")] * (not rules.required)]
        source = argument.identity
        if source is None:
            source = CUSTOMER if rules.required else LEFT_OUT
        about, value = rules.description, ""
        if self.old and argument.name in self.saved:
            value = as_text(self.saved[argument.name])
            source, inner = FIXED, value.removeprefix("{").removesuffix("}")
            if inner != value and inner in RECORD_FIELDS:
                source, value = inner, ""
            elif inner != value and inner in self.old.inputs:
                source, name, about, value = CUSTOMER, inner, self.old.inputs[inner].description, ""
        self.input_names.append(name)
        self.fields |= {
            f"source_{number}": forms.ChoiceField(
                label="Where it comes from", choices=choices, initial=source
            ),
            f"about_{number}": forms.CharField(
                label="What the agent is told of it", max_length=300, required=False, initial=about
            ),
            f"value_{number}": forms.CharField(label="The value", required=False, initial=value),
        }

    def rows(self) -> Iterator[tuple[Argument, str, Any, Any, Any]]:
        for n, argument in enumerate(self.tool.arguments):
            fields = self[f"source_{n}"], self[f"about_{n}"], self[f"value_{n}"]
            yield argument, self.input_names[n], *fields

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if not self.old and Skill.objects.filter(kind=Skill.Kind.ACTION, name=name).exists():
            raise forms.ValidationError("Another action has this name.")
        return name

    def clean(self) -> None:
        given = self.cleaned_data
        if given.pop("seen", "") != str(self.tool.changed_at):
            raise forms.ValidationError("The server has changed this tool. Open the page again.")
        if bool(given.get("confirm")) == given["only_reads"]:
            self.add_error("confirm", "Write the question, or else tick that it changes nothing.")
        inputs, arguments = self._arguments()
        if self.errors:
            return
        call: dict[str, Any] = {
            "server": self.server.url,
            "tool": self.tool.name,
            "arguments": arguments,
        }
        call["numbers"] = [
            each.name
            for each in self.tool.arguments
            if each.input.type in ("integer", "number")
            and any(name in RECORD_FIELDS for name in names_in(arguments.get(each.name)))
        ]
        fields = {name: given[name] for name in self.base_fields if name in given}
        fields |= {"inputs": inputs, "mcp": call, "show": self.old.show if self.old else ()}
        try:
            self.action = Action.model_validate(fields)
        except ValidationError as error:
            for fault in error.errors():
                place = str(next(iter(fault["loc"]), ""))
                if place in self.base_fields:
                    self.add_error(place, message_of(fault))
                else:
                    self.add_error(None, f"{place.capitalize()}: {message_of(fault)}".lstrip(": "))

    def _arguments(self) -> tuple[dict[str, Any], dict[str, Any]]:
        inputs: dict[str, Any] = {}
        arguments = {key: each for key, each in self.saved.items() if key in self.tool.left_out}
        for argument, name, *fields in self.rows():
            source, about, value = (self.cleaned_data.get(each.name, "") for each in fields)
            if source == CUSTOMER:
                inputs[name] = self._rules(argument, name) | {"description": about}
                arguments[argument.name] = f"{{{name}}}"
            elif source == FIXED:
                try:
                    if not value:
                        raise BadValue("Enter the value")
                    arguments[argument.name] = argument.input.parse(value)
                except BadValue as fault:
                    self.add_error(fields[2].name, f"{fault}.")
            elif source in RECORD_FIELDS:
                arguments[argument.name] = f"{{{source}}}"
        return inputs, arguments

    def _rules(self, argument: Argument, name: str) -> dict[str, Any]:
        """Keeps the saved limits, which a manager may have made stricter than the server's."""
        saved = self.old.inputs.get(name) if self.old else None
        if saved and saved.type == argument.input.type:
            return saved.model_dump()
        label = argument.input_name.replace("_", " ").capitalize()
        return argument.input.model_dump() | {"label": label}
