from django.contrib import admin
from unfold.admin import ModelAdmin

from agent.models import RouterExample


@admin.register(RouterExample)
class RouterExampleAdmin(ModelAdmin):
    list_display = ["text", "intent"]
    list_filter = ["intent"]
    search_fields = ["text"]
