from django.utils.text import Truncator

from agent.models.runs import Run


class Analysis(Run):
    """A run of the analyst. As a model of its own, it has its own page and permissions."""

    class Meta:
        proxy = True
        default_permissions = ("view", "add")
        verbose_name, verbose_name_plural = "question to the analyst", "questions to the analyst"

    def __str__(self) -> str:
        return Truncator(self.question).chars(80)
