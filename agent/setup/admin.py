"""The set-up checklist's page, and the page that gives the widget's tag."""

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path

from agent.models import Setup
from agent.runtime import workers
from agent.setup import checklist, snippet, steps
from config.lib.admin import ChangeOnlyAdmin, render_page
from tickets.inbox.staff import record
from tickets.models import DeskSettings, WidgetSettings

OPTIONAL = {step.name: step for step in steps.STEPS if step.is_optional}
may_view = permission_required("agent.view_setup", raise_exception=True)


@may_view
def checklist_page(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _choose(request, _staff_who_may(request, "agent.change_setup"))
    context = {
        "checklist": checklist.current(),
        "silent_queues": workers.silent_queues(),
        "snippet": snippet.snippet(request),
        "desk": DeskSettings.current(),
    }
    if "HX-Request" in request.headers:
        return render(request, "setup/steps.html", context)
    return render_page(request, "setup/checklist.html", "Set-up", context)


@may_view
def steps_left(request: HttpRequest) -> HttpResponse:
    """Serve the sidebar's count, so that no other page waits for the steps' tests."""
    return HttpResponse(str(len(checklist.current().open_rows) or ""))


@may_view
def widget_page(request: HttpRequest) -> HttpResponse:
    if "HX-Request" in request.headers:
        return render(request, "setup/widget_test.html", {"test": steps.widget()})
    form = snippet.StorefrontForm()
    if request.method == "POST":
        staff = _staff_who_may(request, "tickets.change_widgetsettings")
        if (form := snippet.StorefrontForm(request.POST)).is_valid():
            origin = form.cleaned_data["address"]
            try:
                if widget := snippet.allow(origin):
                    record(staff, widget, f"Allowed the widget on {origin}.")
                return redirect(request.path)
            except ValidationError:
                form.add_error("address", "The list is full. Remove one under Settings › Widget.")
    context = {"form": form, "origins": WidgetSettings.current().origins, "test": steps.widget()}
    return render_page(request, "setup/widget.html", "Chat on your storefront", context)


def _choose(request: HttpRequest, staff: User) -> HttpResponse:
    for button, words in ("skip", "Skipped"), ("resume", "Took up again"):
        step = OPTIONAL.get(request.POST.get(button, ""))
        if step and checklist.skip(step.name, button == "skip"):
            record(staff, Setup.current(), f"{words}: {step.title}.")
        if step:
            return redirect(f"{request.path}#{step.name}")
    if "put_away" in request.POST and checklist.put_away():
        record(staff, Setup.current(), "Put the checklist away.")
    return redirect("admin:index")


def _staff_who_may(request: HttpRequest, permission: str) -> User:
    if not (isinstance(request.user, User) and request.user.has_perm(permission)):
        raise PermissionDenied
    return request.user


@admin.register(Setup)
class SetupAdmin(ChangeOnlyAdmin):
    def get_urls(self) -> list[URLPattern]:
        pages = [
            ("", checklist_page, "changelist"),
            ("left/", steps_left, "left"),
            ("widget/", widget_page, "widget"),
        ]
        return [
            path(route, self.admin_site.admin_view(view), name=f"agent_setup_{name}")
            for route, view, name in pages
        ]
