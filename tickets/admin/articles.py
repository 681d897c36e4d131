from django.contrib import admin
from unfold.admin import ModelAdmin

from tickets.models import Article


@admin.register(Article)
class ArticleAdmin(ModelAdmin):
    list_display = ["title", "published", "is_demo", "updated_at"]
    list_filter = ["published", "is_demo"]
    search_fields = ["title", "body", "other_ways_to_ask"]
    ordering = ["title"]
    readonly_fields = ["is_demo", "updated_at"]
