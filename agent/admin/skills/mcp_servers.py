"""The pages that connect an MCP server, list its tools, and make one of them an action."""

from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from agent.admin.skills.editing import save_form
from agent.admin.skills.forms import BaseActionForm
from config.lib.admin import ConnectionAdmin, Page, page_urls, render_page, requires
from orders.admin.stores import secret_field
from orders.models import McpServer
from orders.skills import mcp_servers, secrets
from orders.skills.definitions import McpCall, is_reserved
from orders.skills.inputs import message_of
from orders.skills.mcp_servers import Argument, ListedTool, snake_case
from orders.skills.placeholders import RECORD_FIELDS, BadValue, as_text, names_in

PAGE = "admin:orders_mcpserver_change"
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


class ToolForm(BaseActionForm):
    """Makes an action of a tool. It shows every word of the server's that a model will read."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)  # the tool's last change

    def __init__(
        self, data: Any, stored: dict[str, Any], server: McpServer, tool: ListedTool
    ) -> None:
        self.server, self.tool = server, tool
        super().__init__(data, stored)
        self.saved_arguments: dict[str, Any] = stored.get("mcp", {}).get("arguments", {})
        self.saved_inputs: dict[str, Any] = stored.get("inputs", {})
        self.input_names: list[str] = []
        for number, argument in enumerate(tool.arguments):
            self._add_argument(number, argument)
        asked = (name for _, name, source, *_ in self.rows() if source.initial == CUSTOMER)
        if name := next(asked, ""):
            self.fields["confirm"].help_text += f" It can repeat what they gave, as in {{{name}}}."

    def as_typed(self) -> dict[str, Any]:
        name = snake_case(self.tool.name)
        title = name.replace("_", " ").capitalize()
        fresh = {"name": name, "title": title, "description": self.tool.description}
        return (self.stored or fresh) | {"seen": str(self.tool.changed_at)}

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
        if argument.name in self.saved_arguments:
            value = as_text(self.saved_arguments[argument.name])
            source, inner = FIXED, value.removeprefix("{").removesuffix("}")
            if inner != value and inner in RECORD_FIELDS:
                source, value = inner, ""
            elif inner != value and inner in self.saved_inputs:
                source, name, value = CUSTOMER, inner, ""
                about = self.saved_inputs[name].get("description", "")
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

    def clean(self) -> None:
        if self.cleaned_data.get("seen") != str(self.tool.changed_at):
            raise forms.ValidationError("The server has changed this tool. Open the page again.")
        super().clean()

    def as_stored(self) -> dict[str, Any]:
        inputs, arguments = self._arguments()
        numbers = [
            each.name
            for each in self.tool.arguments
            if each.input.type in ("integer", "number")
            and any(name in RECORD_FIELDS for name in names_in(arguments.get(each.name)))
        ]
        call = {"server": self.server.url, "tool": self.tool.name, "arguments": arguments}
        return super().as_stored() | {"inputs": inputs, "mcp": call | {"numbers": numbers}}

    def _arguments(self) -> tuple[dict[str, Any], dict[str, Any]]:
        inputs: dict[str, Any] = {}
        arguments = {k: each for k, each in self.saved_arguments.items() if k in self.tool.left_out}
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
        saved: dict[str, Any] | None = self.saved_inputs.get(name)
        if saved is not None and saved.get("type", "string") == argument.input.type:
            return saved
        label = argument.input_name.replace("_", " ").capitalize()
        return argument.input.model_dump() | {"label": label}


@require_POST
@requires("orders.change_mcpserver")
def refresh(request: HttpRequest, pk: int) -> HttpResponse:
    mcp_servers.refresh(get_object_or_404(McpServer, pk=pk))
    return redirect(PAGE, pk)


@requires("orders.change_mcpserver", "orders.add_skill", "orders.change_skill")
def pick(request: HttpRequest, pk: int) -> HttpResponse:
    """Saves a tool as a draft action. With `action` in the query, that one gets a new version."""
    server, name = get_object_or_404(McpServer, pk=pk), request.GET.get("tool")
    tool = next((each for each in mcp_servers.tools_of(server) if each.name == name), None)
    if not tool or tool.refusal:
        raise Http404
    made = mcp_servers.actions_of(server).get(tool.name, [])
    old = (each.definition for each in made if each.skill.name == request.GET.get("action"))
    form = ToolForm(request.POST or None, next(old, {}), server, tool)
    if form.is_valid() and (saved := save_form(request, form)):
        return saved
    context = {"form": form, "server": server, "tool": tool, "may_edit": True}
    return render_page(request, "skills/mcp_tool.html", "Use a tool as an action", context)


@admin.register(McpServer)
class McpServerAdmin(ConnectionAdmin):
    form = ServerForm
    deletion_notice = "The connection to {} and its token. Actions that use it are switched off."
    list_display = ["url", "tools_listed", "fault"]
    change_form_outer_before_template = "skills/mcp_server.html"

    def get_urls(self) -> list[URLPattern]:
        pages: list[Page] = [
            ("<int:pk>/refresh/", refresh, "refresh"),
            ("<int:pk>/pick/", pick, "pick"),
        ]
        return [*page_urls(self, pages), *super().get_urls()]

    def get_fields(self, request: HttpRequest, obj: McpServer | None = None) -> list[str]:
        may_edit = obj is None or self.has_change_permission(request)
        return ["url", "new_token"] if may_edit else ["url"]

    def get_readonly_fields(self, request: HttpRequest, obj: McpServer | None = None) -> list[str]:
        """A saved address is fixed, or its token could be sent to anyone's server."""
        return ["url"] if obj else []

    def tools_listed(self, server: McpServer) -> int:
        return len(server.tools)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], **kwargs: Any
    ) -> Any:
        if server := kwargs["obj"]:
            made = mcp_servers.actions_of(server)
            tools = [(each, made.pop(each.name, [])) for each in mcp_servers.tools_of(server)]
            context |= {"server": server, "tools": tools, "unlisted": made}
        return super().render_change_form(request, context, **kwargs)

    def save_model(self, request: HttpRequest, obj: McpServer, form: Any, change: bool) -> None:
        obj.save()
        transaction.on_commit(partial(mcp_servers.refresh, obj))  # the database does not wait

    def delete_model(self, request: HttpRequest, obj: McpServer) -> None:
        mcp_servers.disconnect(obj)
