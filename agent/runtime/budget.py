from django.db.models import F, Sum
from django.utils import timezone

from agent.models import Run
from tickets.models import DeskSettings


def is_spent() -> bool:
    """Whether today's runs, by the shop's clock, have used the daily token budget."""
    budget = DeskSettings.current().daily_token_budget
    if budget is None:
        return False
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    today = Run.objects.filter(created_at__gte=midnight)
    used: int = today.aggregate(used=Sum(F("input_tokens") + F("output_tokens"), default=0))["used"]
    return used >= budget
