from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html
from unfold.admin import ModelAdmin

from tickets.models import Article


@admin.register(Article)
class ArticleAdmin(ModelAdmin):
    list_display = ["title", "published", "is_demo", "updated_at"]
    list_filter = ["published", "is_demo"]
    search_fields = ["title", "body", "other_ways_to_ask"]
    ordering = ["title"]
    readonly_fields = ["is_demo", "updated_at", "answers"]

    def answers(self, article: Article) -> str:
        if article.pk is None:
            return "None yet."
        url = f"{reverse('admin:agent_run_changelist')}?view=all&article={article.pk}"
        return format_html('<a class="link" href="{}">Every conversation that it answered</a>', url)
