"""The questions that the agent could not answer, their groups, and the drafts of articles."""

from datetime import timedelta

from django.db import models

from agent.models.runs import Run
from config.lib.jobs import Job
from tickets.models import Article, Conversation


class Topic(models.Model):
    """A group of questions with one meaning. It holds no words, so erasure need not change it."""

    is_dismissed = models.BooleanField(default=False)
    article = models.ForeignKey(Article, models.SET_NULL, null=True, related_name="+")
    checked_at = models.DateTimeField(null=True, help_text="Against the published articles.")

    class Meta:
        default_permissions = ("view", "change")
        verbose_name, verbose_name_plural = "topic to teach", "topics to teach"

    def __str__(self) -> str:
        return f"Topic {self.pk}"


class OpenQuestion(models.Model):
    """What a run failed to answer. One with no topic only marks its run as read."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="open_question")
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")
    topic = models.ForeignKey(Topic, models.CASCADE, null=True, related_name="questions")
    asked_at = models.DateTimeField()
    text = models.TextField(blank=True)
    language = models.CharField(max_length=10, blank=True)
    is_answered = models.BooleanField(default=False, help_text="By an article, since.")
    vector = models.BinaryField(null=True, help_text="From the sentence encoder.")

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["asked_at", "topic", "is_answered", "conversation"], name="questions_by_age"
            )
        ]

    def __str__(self) -> str:
        return self.text[:60]


class ArticleDraft(Job):
    """The job of drafting an article's body from staff's replies."""

    RETRY_MINUTES = (3, 3)
    KEPT_FOR = timedelta(days=30)

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="+")
    article = models.OneToOneField(Article, models.CASCADE, related_name="+")
    note = models.CharField(max_length=500, blank=True, help_text="Why it wrote nothing.")

    class Meta:
        default_permissions = ("view", "change")  # on the Failed jobs page

    def __str__(self) -> str:
        return f"Draft of article {self.article_id}"
