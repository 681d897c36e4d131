import re
import unicodedata
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, URLValidator
from django.db import models
from django.utils import timezone

from config.lib.jobs import Job

FROM_WEB = "web:"  # begins the source of an article that was read from a website


def title_key(title: str) -> str:
    """Equal for two titles that differ only in letter case or spacing."""
    return " ".join(unicodedata.normalize("NFKC", title).casefold().split())


class Article(models.Model):
    title = models.CharField(max_length=300, help_text="Customers see it with the answer.")
    body = models.TextField(
        validators=[MaxLengthValidator(100_000)],
        help_text="Markdown. In a long article, give each topic its own heading.",
    )
    url = models.CharField(
        "public URL",
        max_length=500,
        blank=True,
        validators=[URLValidator(schemes=["http", "https"])],
        help_text="Where customers can read all of it.",
    )
    other_ways_to_ask = models.TextField(
        blank=True,
        validators=[MaxLengthValidator(5_000)],
        help_text="Questions that this article answers, in customers' words. One on each line.",
    )
    published = models.BooleanField(default=True, help_text="The agent uses no other articles.")
    is_demo = models.BooleanField("demo data", default=False, editable=False)
    # The file or page that it came from, by which an import knows it after its title has changed.
    source = models.TextField(blank=True, editable=False)
    # The fields as an import last gave them. One that differs now was corrected by staff.
    imported = models.JSONField(default=dict, editable=False)
    updated_at = models.DateTimeField("updated", auto_now=True)

    class Meta:
        verbose_name = "help article"

    def __str__(self) -> str:
        return self.title

    def clean(self) -> None:
        others = Article.objects.exclude(pk=self.pk).values_list("title", flat=True)
        if title_key(self.title) in map(title_key, others):
            raise ValidationError({"title": "Another article has this title."})

    @classmethod
    def web_hosts(cls) -> set[str]:
        """The hosts that published articles were read from, with and without `www.`."""
        read = cls.objects.filter(published=True, source__startswith=FROM_WEB)
        sources = read.values_list("source", flat=True)
        sites = {re.split(r"[/?]", each.removeprefix(FROM_WEB))[0] for each in sources}
        hosts = {urlsplit(f"//{site}").hostname or "" for site in sites}
        return hosts | {f"www.{host}" for host in hosts}

    @property
    def questions(self) -> list[str]:
        return [line.strip() for line in self.other_ways_to_ask.splitlines() if line.strip()]


class Website(Job):
    """A page, a sitemap or a whole site that articles are read from. It is never done."""

    RETRY_MINUTES = (2, 10, 60, 360)
    GIVES_UP = False

    address = models.CharField(max_length=500, unique=True)
    # Only the command line sets this, so that no address typed in a browser ever has it.
    may_be_private = models.BooleanField(default=False)
    # Each page that has given an article, by its key. One with no article now was deleted by staff.
    pages = models.JSONField(default=dict)
    pages_read = models.PositiveIntegerField(default=0)
    pages_to_read = models.PositiveIntegerField(default=0)
    began_at = models.DateTimeField(null=True)  # set while a worker is reading
    read_at = models.DateTimeField(null=True)
    report = models.JSONField(default=dict)  # of the last reading

    def __str__(self) -> str:
        return self.address

    @property
    def public_name(self) -> str:
        return self.address

    @property
    def page_urls(self) -> list[str]:
        return [page["url"] for page in self.pages.values()]

    @property
    def is_busy(self) -> bool:
        return bool(self.began_at or (self.due_at and self.due_at <= timezone.now()))

    @property
    def state(self) -> str:
        if self.is_busy:
            return "Reading" if self.began_at else "Waiting"
        return "Failed" if self.error else "Done"
