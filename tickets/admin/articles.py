"""The staff pages that import help articles from files and from the shop's website."""

from django.contrib import admin

from config.lib.admin import ReadOnlyAdmin
from tickets.models import Website


@admin.register(Website)
class WebsiteAdmin(ReadOnlyAdmin):
    list_display = ["address", "state"]
