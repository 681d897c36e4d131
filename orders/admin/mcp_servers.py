"""The admin pages that connect an MCP server, list its tools, and make one an action."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin

from config.lib.admin import render_page
from orders.admin.mcp_forms import ServerForm, ToolForm
from orders.models import McpServer
from orders.skills import mcp_servers, versions

PAGE = "admin:orders_mcpserver_change"


@require_POST
@permission_required("orders.change_mcpserver", raise_exception=True)
def refresh(request: HttpRequest, pk: int) -> HttpResponse:
    mcp_servers.refresh(get_object_or_404(McpServer, pk=pk))
    return redirect(PAGE, pk)


@permission_required(
    ["orders.change_mcpserver", "orders.add_skill", "orders.change_skill"], raise_exception=True
)
def pick(request: HttpRequest, pk: int) -> HttpResponse:
    """Saves a tool as a draft action. With `action` in the query, that one gets a new version."""
    server, name = get_object_or_404(McpServer, pk=pk), request.GET.get("tool")
    tool = next((each for each in mcp_servers.tools_of(server) if each.name == name), None)
    if not tool or tool.refusal:
        raise Http404
    made = mcp_servers.actions_of(server).get(tool.name, [])
    old = next((each for each in made if each.skill.name == request.GET.get("action")), None)
    data = request.POST if request.method == "POST" else None
    form = ToolForm(data, server, tool, versions.read_action(old) if old else None)
    if not form.is_valid():
        context = {"form": form, "server": server, "tool": tool}
        return render_page(request, "mcp/tool.html", "Use a tool as an action", context)
    assert isinstance(request.user, User)
    version = versions.save_draft(form.action, request.user)
    admin.site.get_model_admin(McpServer).log_change(request, server, f"Saved {version}.")
    messages.success(request, "It is saved. Test it, and then publish it.")
    return redirect("admin:orders_skill_change", version.skill_id)


@admin.register(McpServer)
class McpServerAdmin(ModelAdmin):
    form = ServerForm
    actions = None
    list_display = ["url", "tools_listed", "fault"]
    change_form_outer_before_template = "mcp/server.html"

    def get_urls(self) -> list[URLPattern]:
        for_staff = self.admin_site.admin_view
        return [
            path("<int:pk>/refresh/", for_staff(refresh), name="orders_mcpserver_refresh"),
            path("<int:pk>/pick/", for_staff(pick), name="orders_mcpserver_pick"),
            *super().get_urls(),
        ]

    def get_fields(self, request: HttpRequest, obj: McpServer | None = None) -> list[str]:
        may_edit = obj is None or self.has_change_permission(request)
        return ["url", "new_token"] if may_edit else ["url"]

    def get_readonly_fields(self, request: HttpRequest, obj: McpServer | None = None) -> list[str]:
        """A saved address is fixed, or its token could be sent to anyone's server."""
        return ["url"] if obj else []

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        return False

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

    def response_post_save_add(self, request: HttpRequest, obj: McpServer) -> HttpResponse:
        return redirect(PAGE, obj.pk)

    response_post_save_change = response_post_save_add

    def get_deleted_objects(self, objs: Iterable[McpServer], request: HttpRequest) -> Any:
        told = "The connection to {} and its token. Actions that use it are switched off."
        return [told.format(server) for server in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: McpServer) -> None:
        mcp_servers.disconnect(obj)
