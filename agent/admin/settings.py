"""The staff pages for model prices and router examples."""

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from agent.models import ModelPrice, RouterExample


@admin.register(ModelPrice)
class ModelPriceAdmin(ModelAdmin):
    list_display = fields = ["model", "input", "output", "currency"]
    ordering = ["model"]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, str]:
        return {"model": request.GET.get("model", settings.DESKHAND_MODEL)}


@admin.register(RouterExample)
class RouterExampleAdmin(ModelAdmin):
    list_display = ["text", "intent"]
    list_filter = ["intent"]
    search_fields = ["text"]
