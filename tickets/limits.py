"""Rate limits, counted in the database so that they hold across processes."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import F

from orders.statements import run_prepared
from orders.tidying import delete_if_any
from tickets.models import Allowance

TAKE = """
    INSERT INTO tickets_allowance AS so_far (key, used, resets_at) VALUES (%s, 1, %s)
    ON CONFLICT (key) DO UPDATE SET
        used = CASE WHEN so_far.resets_at > %s THEN so_far.used + 1 ELSE 1 END,
        resets_at = CASE WHEN so_far.resets_at > %s THEN so_far.resets_at ELSE %s END
    WHERE so_far.resets_at <= %s OR so_far.used < %s
"""


@dataclass(frozen=True)
class Limit:
    name: str
    times: int
    per: timedelta

    def take(self, subject: object, now: datetime) -> bool:
        """Use one of the subject's turns. False if none is left."""
        at, fresh = map(connection.ops.adapt_datetimefield_value, [now, now + self.per])
        values = [self._key(subject), fresh, at, at, fresh, at, self.times]
        return self.times > 0 and run_prepared(connection, TAKE, values).rowcount == 1

    def give_back(self, subject: object) -> None:
        Allowance.objects.filter(key=self._key(subject), used__gt=0).update(used=F("used") - 1)

    def _key(self, subject: object) -> str:
        return hashlib.sha256(f"{self.name}:{subject}".encode()).hexdigest()


def forget_expired(now: datetime) -> None:
    delete_if_any(Allowance.objects.filter(resets_at__lt=now))
