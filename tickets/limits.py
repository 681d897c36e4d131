"""Rate limits, counted in the database so that they hold across processes."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import F

from config.lib.querysets import delete_if_any
from tickets.models import Allowance

# One statement, so that two requests at once cannot both take the last turn.
TAKE = """
    INSERT INTO tickets_allowance AS so_far (key, used, resets_at) VALUES (%s, %s, %s)
    ON CONFLICT (key) DO UPDATE SET
        used = excluded.used + CASE WHEN so_far.resets_at > %s THEN so_far.used ELSE 0 END,
        resets_at = CASE WHEN so_far.resets_at > %s
            THEN so_far.resets_at ELSE excluded.resets_at END
    WHERE so_far.resets_at <= %s OR so_far.used <= %s
"""
MOST_USED = 2**62  # the column's range ends at twice this


@dataclass(frozen=True)
class Limit:
    name: str
    times: int
    per: timedelta

    def take(self, subject: object, now: datetime, amount: int = 1) -> bool:
        """Use `amount` of the allowance. If too little is left, use none and return False."""
        return amount <= self.times and self._add(subject, now, amount, self.times - amount)

    def spend(self, subject: object, now: datetime, amount: int) -> None:
        """Count what has been used already, even if that passes the limit."""
        self._add(subject, now, min(amount, MOST_USED - 1), MOST_USED)

    def is_spent(self, subject: object, now: datetime) -> bool:
        current = Allowance.objects.filter(key=self._key(subject), resets_at__gt=now)
        return current.filter(used__gte=self.times).exists()

    def give_back(self, subject: object) -> None:
        Allowance.objects.filter(key=self._key(subject), used__gt=0).update(used=F("used") - 1)

    def _add(self, subject: object, now: datetime, amount: int, if_used_up_to: int) -> bool:
        at, fresh = map(connection.ops.adapt_datetimefield_value, [now, now + self.per])
        most = min(if_used_up_to, MOST_USED)
        with connection.cursor() as cursor:
            cursor.execute(TAKE, [self._key(subject), amount, fresh, at, at, at, most])
            return bool(cursor.rowcount == 1)

    def _key(self, subject: object) -> str:
        return hashlib.sha256(f"{self.name}:{subject}".encode()).hexdigest()


def forget_expired(now: datetime) -> None:
    delete_if_any(Allowance.objects.filter(resets_at__lt=now))
