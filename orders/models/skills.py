from django.conf import settings
from django.db import models
from django.utils import timezone

from config.lib.encryption import EncryptedField


class Skill(models.Model):
    """One of the shop's own actions or procedures. What it says is kept in its versions."""

    class Kind(models.TextChoices):
        ACTION = "action"
        PROCEDURE = "procedure"

    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=50)
    live = models.ForeignKey("SkillVersion", models.SET_NULL, null=True, related_name="+")
    draft = models.ForeignKey("SkillVersion", models.SET_NULL, null=True, related_name="+")
    secrets = EncryptedField(blank=True)  # JSON. Going back a version keeps today's keys

    class Meta:
        verbose_name, verbose_name_plural = "action or procedure", "actions and procedures"
        ordering = ["kind", "name"]
        constraints = [models.UniqueConstraint(fields=["kind", "name"], name="one_skill_a_name")]

    def __str__(self) -> str:
        return self.name


class SkillVersion(models.Model):
    """A skill as it was once saved. Runs and changes name a version, so none is ever edited."""

    skill = models.ForeignKey(Skill, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    definition = models.JSONField()  # see orders/skills/definitions.py. It holds no secret
    is_from_operator = models.BooleanField(default=False)  # if so, it may reach private networks
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    created_at = models.DateTimeField("saved", default=timezone.now)
    published_at = models.DateTimeField("first published", null=True)

    class Meta:
        ordering = ["skill", "-number"]
        constraints = [
            models.UniqueConstraint(fields=["skill", "number"], name="one_version_a_number")
        ]

    def __str__(self) -> str:
        return f"{self.definition['name']}, version {self.number}"

    @property
    def is_procedure(self) -> bool:
        """Goes by the definition, since reading the skill's kind would take a query."""
        return "steps" in self.definition


class McpServer(models.Model):
    """A server whose tools can become actions. An action names it by its `url`."""

    url = models.CharField("address", max_length=500, unique=True)  # with any key masked
    secret_url = EncryptedField(blank=True)  # the address as it was entered, if it holds a key
    token = EncryptedField(blank=True)
    tools = models.JSONField(default=list)  # as last listed. Only staff read this, never a model
    listed_at = models.DateTimeField(null=True)
    fault = models.TextField(blank=True)  # why the last try to list them failed

    class Meta:
        verbose_name = "MCP server"
        ordering = ["url"]

    def __str__(self) -> str:
        return self.url.partition("://")[2]
