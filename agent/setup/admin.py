"""The set-up checklist's page, and the page that gives the widget's tag."""

from django.contrib import admin
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern

from agent.models import Setup
from agent.runtime import watchdog
from agent.setup import checklist, snippet, steps
from config.lib.admin import ChangeOnlyAdmin, Page, page_urls, render_page, require, requires
from tickets.inbox.staff import record
from tickets.inbox.views import staff_of
from tickets.models import DeskSettings, WidgetSettings

OPTIONAL = {step.name: step for step in steps.STEPS if step.is_optional}


def checklist_page(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _choose(request)
    context = {
        "checklist": checklist.current(),
        "silent_queues": watchdog.silent_queues(),
        "snippet": snippet.snippet(request),
        "desk": DeskSettings.current(),
    }
    if "HX-Request" in request.headers:
        return render(request, "setup/steps.html", context)
    return render_page(request, "setup/checklist.html", "Set-up", context)


def steps_left(request: HttpRequest) -> HttpResponse:
    """Serve the sidebar's count, so that no other page waits for the steps' tests."""
    return HttpResponse(str(len(checklist.current().open_rows) or ""))


def widget_page(request: HttpRequest) -> HttpResponse:
    if "HX-Request" in request.headers:
        return render(request, "setup/widget_test.html", {"test": steps.widget()})
    form = snippet.StorefrontForm()
    if request.method == "POST":
        require(request.user.has_perm("tickets.change_widgetsettings"))
        if (form := snippet.StorefrontForm(request.POST)).is_valid():
            origin = form.cleaned_data["address"]
            try:
                if widget := snippet.allow(origin):
                    record(staff_of(request), widget, f"Allowed the widget on {origin}.")
                return redirect(request.path)
            except ValidationError:
                form.add_error("address", "The list is full. Remove one under Settings › Widget.")
    context = {"form": form, "origins": WidgetSettings.current().origins, "test": steps.widget()}
    return render_page(request, "setup/widget.html", "Chat on your storefront", context)


@requires("agent.change_setup")
def _choose(request: HttpRequest) -> HttpResponse:
    for button, words in ("skip", "Skipped"), ("resume", "Took up again"):
        step = OPTIONAL.get(request.POST.get(button, ""))
        if step and checklist.skip(step.name, button == "skip"):
            record(staff_of(request), Setup.current(), f"{words}: {step.title}.")
        if step:
            return redirect(f"{request.path}#{step.name}")
    if "put_away" in request.POST and checklist.put_away():
        record(staff_of(request), Setup.current(), "Put the checklist away.")
    return redirect("admin:index")


@admin.register(Setup)
class SetupAdmin(ChangeOnlyAdmin):
    def get_urls(self) -> list[URLPattern]:
        pages: list[Page] = [
            ("", checklist_page, "changelist"),
            ("left/", steps_left, "left"),
            ("widget/", widget_page, "widget"),
        ]
        return page_urls(self, pages, needs=["agent.view_setup"])
