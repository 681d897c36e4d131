"""The staff pages on which a manager writes, tests and publishes actions and procedures."""

from collections.abc import Callable

from django.contrib import admin
from django.http import HttpResponse
from django.urls import URLPattern, path

from agent.admin.skills import editing, mcp_servers, publishing, testing  # noqa: F401
from config.lib.admin import ChangeOnlyAdmin
from orders.models import Skill

VIEWS: dict[str, tuple[str, Callable[..., HttpResponse]]] = {
    "changelist": ("", editing.list_page),
    "download_all": ("download/", editing.download),
    "new": ("new/<slug:kind>/", editing.add_page),
    "change": ("<int:pk>/change/", editing.edit_page),
    "versions": ("<int:pk>/versions/", editing.versions_page),
    "download": ("<int:pk>/download/", editing.download),
    "test": ("<int:pk>/test/", testing.test_page),
    "switch_off": ("<int:pk>/switch-off/", publishing.switch_off),
    "secrets": ("<int:pk>/<int:number>/secrets/", editing.save_secrets),
    "fields": ("<int:pk>/<int:number>/fields/", testing.choose_fields),
    "publish": ("<int:pk>/<int:number>/publish/", publishing.publish),
    "discard": ("<int:pk>/<int:number>/discard/", publishing.discard),
}


@admin.register(Skill)
class SkillAdmin(ChangeOnlyAdmin):
    def get_urls(self) -> list[URLPattern]:
        """Leaves out the admin's usual form, which would show the secrets."""
        return [
            path(address, self.admin_site.admin_view(view), name=f"orders_skill_{name}")
            for name, (address, view) in VIEWS.items()
        ]
