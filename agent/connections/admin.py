"""Registers the pages for the shop's basics, the model and mail."""

from django.contrib import admin

from agent.models import MailSettings, ModelSettings, ShopBasics
from config.lib.admin import OneRowAdmin


@admin.register(ShopBasics, ModelSettings, MailSettings)
class PageAdmin(OneRowAdmin):
    fields = ["currency"]
