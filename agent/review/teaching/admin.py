"""The list of topics to teach, and the page on which staff write a topic's article."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from agent.models import ArticleDraft, Topic
from agent.review.dashboard.period import chosen_days
from agent.review.dashboard.summaries import PERIODS
from agent.review.teaching import articles, topics
from config.lib.admin import ChangeOnlyAdmin, Page, page_urls, render_page, requires
from tickets.inbox.staff import record
from tickets.inbox.views import staff_of
from tickets.models import Article


class ArticleForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Article
        fields = ["title", "other_ways_to_ask", "body"]
        widgets = {"other_ways_to_ask": forms.Textarea({"rows": 4})}


@admin.register(Topic)
class TopicAdmin(ChangeOnlyAdmin):
    def get_urls(self) -> list[URLPattern]:
        pages: list[Page] = [
            ("", topic_list, "changelist"),
            ("<int:pk>/change/", write, "change"),
            ("<int:pk>/start/", start, "start"),
            ("<int:pk>/body/", body, "body"),
            ("<int:pk>/dismiss/", dismiss, "dismiss"),
        ]
        # The pages quote conversations.
        return page_urls(self, pages, needs=["agent.view_topic", "tickets.view_conversation"])


@require_safe
def topic_list(request: HttpRequest) -> HttpResponse:
    days, dismissed = chosen_days(request), "dismissed" in request.GET
    found = topics.listed(timezone.now() - timedelta(days=days), dismissed=dismissed)
    context = {"topics": found, "periods": PERIODS, "days": days, "dismissed": dismissed}
    return render_page(request, "teaching/topics.html", "What to teach it next", context)


@require_POST
@requires("agent.change_topic")
def dismiss(request: HttpRequest, pk: int) -> HttpResponse:
    topic, wanted = get_object_or_404(Topic, pk=pk), "restore" not in request.POST
    with transaction.atomic():
        if Topic.objects.filter(pk=pk, is_dismissed=not wanted).update(is_dismissed=wanted):
            record(staff_of(request), topic, "Dismissed." if wanted else "Brought back.")
    return redirect(f"{reverse('admin:agent_topic_changelist')}?days={chosen_days(request)}")


@require_POST
@requires("tickets.add_article", "tickets.change_article")
def start(request: HttpRequest, pk: int) -> HttpResponse:
    articles.start_article(get_object_or_404(Topic, pk=pk), staff_of(request))
    return redirect("admin:agent_topic_change", pk)


@requires("tickets.change_article")
def write(request: HttpRequest, pk: int) -> HttpResponse:
    topic = get_object_or_404(Topic, pk=pk)
    if topic.article is None:
        return redirect("admin:agent_topic_changelist")
    is_posted, publishes = request.method == "POST", "publish" in request.POST
    if is_posted:
        ArticleDraft.objects.filter(article=topic.article).exclude(due_at=None).delete()
    form = ArticleForm(request.POST if is_posted else None, instance=topic.article)
    form.fields["body"].required = publishes or topic.article.published
    if form.is_valid():
        with transaction.atomic():
            form.instance.published |= publishes
            record(staff_of(request), form.save(), "Published." if publishes else "Changed.")
        if not form.instance.published:
            messages.success(request, "Saved. The agent will not use it until it is published.")
            return redirect("admin:agent_topic_change", pk)
        messages.success(request, "Published. The agent uses it from now on.")
        return redirect("admin:agent_topic_changelist")
    context = _body_context(topic, form) | {"replies": articles.staff_replies(topic)}
    return render_page(request, "teaching/write.html", "Write an article", context)


@require_safe
@requires("tickets.change_article")
def body(request: HttpRequest, pk: int) -> HttpResponse:
    """The page polls this while a model drafts the body."""
    topic = get_object_or_404(Topic, pk=pk, article__isnull=False)
    context = _body_context(topic, ArticleForm(instance=topic.article))
    if context["draft"] and context["draft"].due_at:
        return HttpResponse(status=204)
    return render(request, "teaching/body.html", context)


def _body_context(topic: Topic, form: ArticleForm) -> dict[str, Any]:
    draft = ArticleDraft.objects.filter(article=topic.article_id).first()
    form.use_required_attribute = False  # an unpublished article may be saved with no body
    return {"topic": topic, "form": form, "draft": draft}
