"""The staff pages on which a manager writes, tests and publishes actions and procedures."""

from django.contrib import admin
from django.urls import URLPattern

from agent.admin.skills import editing, mcp_servers, publishing, testing  # noqa: F401
from config.lib.admin import ChangeOnlyAdmin, Page, page_urls
from orders.models import Skill

PAGES: list[Page] = [
    ("", editing.list_page, "changelist"),
    ("download/", editing.download, "download_all"),
    ("new/<slug:kind>/", editing.add_page, "new"),
    ("<int:pk>/change/", editing.edit_page, "change"),
    ("<int:pk>/versions/", editing.versions_page, "versions"),
    ("<int:pk>/download/", editing.download, "download"),
    ("<int:pk>/test/", testing.test_page, "test"),
    ("<int:pk>/switch-off/", publishing.switch_off, "switch_off"),
    ("<int:pk>/<int:number>/secrets/", editing.save_secrets, "secrets"),
    ("<int:pk>/<int:number>/fields/", testing.choose_fields, "fields"),
    ("<int:pk>/<int:number>/publish/", publishing.publish, "publish"),
    ("<int:pk>/<int:number>/discard/", publishing.discard, "discard"),
]


@admin.register(Skill)
class SkillAdmin(ChangeOnlyAdmin):
    def get_urls(self) -> list[URLPattern]:
        """Leaves out the admin's usual form, which would show the secrets."""
        return page_urls(self, PAGES)
