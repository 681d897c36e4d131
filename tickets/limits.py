"""Rate limits, counted in the database so that they hold across processes."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F

from tickets.models import Allowance


@dataclass(frozen=True)
class Limit:
    name: str
    times: int
    per: timedelta

    @transaction.atomic
    def take(self, subject: object, now: datetime) -> bool:
        """Use one of the subject's turns. False if none is left."""
        allowance, _ = Allowance.objects.select_for_update().get_or_create(
            key=self._key(subject), defaults={"resets_at": now + self.per}
        )
        if allowance.resets_at <= now:
            allowance.used, allowance.resets_at = 0, now + self.per
        if allowance.used >= self.times:
            return False
        allowance.used += 1
        allowance.save()
        return True

    def give_back(self, subject: object) -> None:
        Allowance.objects.filter(key=self._key(subject), used__gt=0).update(used=F("used") - 1)

    def _key(self, subject: object) -> str:
        return hashlib.sha256(f"{self.name}:{subject}".encode()).hexdigest()


def forget_expired(now: datetime) -> None:
    expired = Allowance.objects.filter(resets_at__lt=now)
    if expired.exists():  # on SQLite even an empty delete would take the write lock
        expired.delete()
