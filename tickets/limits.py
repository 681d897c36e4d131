"""Rate limits, counted in the database so that they hold across processes."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet

from orders.statements import statement
from orders.tidying import delete_if_any
from tickets.models import Allowance


@dataclass(frozen=True)
class Limit:
    name: str
    times: int
    per: timedelta

    @transaction.atomic(savepoint=False)
    def take(self, subject: object, now: datetime) -> bool:
        """Use one of the subject's turns. False if none is left."""
        key, fresh = self._key(subject), now + self.per
        while (allowance := _locking(key).first()) is None:
            new = Allowance(key=key, resets_at=fresh)
            Allowance.objects.bulk_create([new], ignore_conflicts=True)
        if allowance.resets_at <= now:
            allowance.used, allowance.resets_at = 0, fresh
        if allowance.used >= self.times:
            return False
        _locking(key).update(used=allowance.used + 1, resets_at=allowance.resets_at)
        return True

    def give_back(self, subject: object) -> None:
        Allowance.objects.filter(key=self._key(subject), used__gt=0).update(used=F("used") - 1)

    def _key(self, subject: object) -> str:
        return hashlib.sha256(f"{self.name}:{subject}".encode()).hexdigest()


@statement
def _locking(key: str) -> QuerySet[Allowance]:
    return Allowance.objects.select_for_update().filter(key=key)


def forget_expired(now: datetime) -> None:
    delete_if_any(Allowance.objects.filter(resets_at__lt=now))
