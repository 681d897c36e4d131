"""The staff area's sidebar, which shows each person only the pages that they may open."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.html import format_html

from agent.setup import checklist
from config.lib import outages
from orders.models import OrderChange
from tickets.approvals import FOR_STAFF

INBOX, APPROVALS = "tickets.Conversation", "orders.OrderChange"
SETUP = ("agent.Setup", "Set-up", "checklist")
SECTIONS = {
    "": [
        (INBOX, "Inbox", "inbox"),
        (APPROVALS, "Approvals", "approval"),
        ("tickets.Ticket", "Tickets", "confirmation_number"),
        ("agent.Run", "Review", "footprint"),
        ("agent.Dashboard", "Dashboard", "monitoring"),
        ("agent.Analysis", "Analyst", "query_stats"),
    ],
    "Shop": [
        ("orders.Order", "Orders", "receipt_long"),
        ("orders.Product", "Products", "inventory_2"),
        ("orders.Customer", "Customers", "group"),
        ("orders.Shipment", "Parcels", "local_shipping"),
        ("orders.OrderImport", "Import orders", "upload_file"),
        ("orders.ProductImport", "Import products", "upload_file"),
    ],
    "Answers": [
        ("tickets.Article", "Help articles", "menu_book"),
        ("tickets.Website", "Import articles", "cloud_download"),
        ("agent.Topic", "What to teach it next", "school"),
        ("orders.Skill", "Actions and procedures", "bolt"),
        ("agent.Trial", "Try it", "science"),
        ("tickets.SavedReply", "Saved replies", "quickreply"),
        ("agent.Case", "Saved cases", "fact_check"),
        ("agent.Replay", "Replays", "replay"),
    ],
    "Settings": [
        SETUP,
        ("agent.ShopBasics", "Shop basics", "store"),
        ("agent.ModelSettings", "Model", "neurology"),
        ("agent.MailSettings", "Mail", "alternate_email"),
        ("tickets.DeskSettings", "Agent and opening hours", "schedule"),
        ("agent.Instructions", "Instructions", "edit_note"),
        ("agent.RouterExample", "Router examples", "alt_route"),
        ("agent.ModelPrice", "Model prices", "payments"),
        ("orders.ShopPolicy", "Shop policy", "policy"),
        ("tickets.TicketSettings", "Ticket automation", "timer"),
        ("tickets.TicketRule", "Rules", "rule"),
        ("tickets.Tag", "Tags", "sell"),
        ("tickets.WidgetSettings", "Widget", "chat_bubble"),
        ("orders.Store", "Stores", "storefront"),
        ("orders.McpServer", "MCP servers", "hub"),
        ("agent.Privacy", "Privacy", "shield_person"),
        ("auth.User", "Staff", "badge"),
        ("auth.Group", "Roles", "key"),
    ],
    "Logs": [
        ("orders.FailedJob", "Failed jobs", "error"),
        ("tickets.IncomingMail", "Incoming mail", "mail"),
        ("tickets.Mail", "Outgoing mail", "outgoing_mail"),
        ("orders.Watch", "Followed parcels", "radar"),
        ("orders.StoreUpdate", "Store updates", "sync"),
        ("orders.Webhook", "Outgoing webhooks", "webhook"),
        ("admin.LogEntry", "Activity", "history"),
    ],
}
FOLDED = ("Settings", "Logs")  # unless one of their pages is open


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    links, is_setting_up = _links(request), checklist.leads(request)
    return [
        {
            "title": heading,
            "collapsible": heading in FOLDED and not (is_setting_up and heading == "Settings"),
            "items": [
                {"title": _label(model, title, is_setting_up), "icon": icon, "link": links[model]}
                for model, title, icon in pages
                if model in links
            ],
        }
        for heading, pages in _sections(SETUP[0] in links, is_setting_up).items()
    ]


def hold_label(request: HttpRequest) -> list[str] | None:
    """Return the warning that Unfold shows at the top of every page while the desk is on hold."""
    is_shown = request.user.is_staff and outages.is_on_hold()
    return ["Restored copy: on hold", "danger"] if is_shown else None


def home(request: HttpRequest) -> HttpResponse:
    """Redirect to the sidebar's first page: the checklist while it leads, and then the inbox."""
    for section in sidebar(request):
        for item in section["items"]:
            return redirect(item["link"])
    return admin.site.index(request)


def _sections(may_set_up: bool, is_setting_up: bool) -> dict[str, list[tuple[str, str, str]]]:
    """Put Settings second for those who set the shop up, or it would be below the window's edge."""
    if not may_set_up:
        return SECTIONS
    top, settings = SECTIONS[""], SECTIONS["Settings"]
    if is_setting_up:
        top, settings = [SETUP, *top], [page for page in settings if page != SETUP]
    moved = {"": top, "Settings": settings}
    return moved | SECTIONS | moved


def _links(request: HttpRequest) -> dict[str, str]:
    return {
        f"{app['app_label']}.{model['object_name']}": model["admin_url"]
        for app in admin.site.get_app_list(request)
        for model in app["models"]
        if model["perms"]["view"]
    }


def _label(model: str, title: str, is_setting_up: bool) -> str:
    if model == SETUP[0] and is_setting_up:
        return render_to_string("setup/label.html")
    if model == APPROVALS and (count := OrderChange.objects.filter(status__in=FOR_STAFF).count()):
        return format_html('{} <span id="approval-count">{}</span>', title, count)
    return render_to_string("staff/inbox/label.html") if model == INBOX else title
