"""When staff are there, in the shop's time zone. A desk that has not said is always open."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Self

from django.utils import timezone

from tickets.models import Holiday, OpeningHours

DAYS_AHEAD = 400


@dataclass(frozen=True)
class Calendar:
    hours: list[OpeningHours]
    holidays: set[date]

    @classmethod
    def current(cls) -> Self:
        return cls(
            list(OpeningHours.objects.all()), set(Holiday.objects.values_list("day", flat=True))
        )

    def after(self, start: datetime, open_time: timedelta) -> datetime:
        """The moment by which the desk has been open for this long."""
        end = start
        for begin, end in self.spans(start):
            if open_time <= end - begin:
                return begin + open_time
            open_time -= end - begin
        return end + open_time

    def open_time(self, start: datetime, stop: datetime) -> timedelta:
        spans = self.spans(start)
        return sum((min(end, stop) - begin for begin, end in spans if begin < stop), timedelta())

    def spans(self, start: datetime) -> Iterator[tuple[datetime, datetime]]:
        """The open stretches from `start` on. They are in UTC, where an hour is always an hour."""
        reached = start.astimezone(UTC)
        for opens, closes in self._shifts(timezone.localdate(start)):
            if closes > reached:
                yield max(opens, reached), closes
                reached = closes

    def _shifts(self, today: date) -> Iterator[tuple[datetime, datetime]]:
        zone = timezone.get_current_timezone()
        hours = self.hours or [OpeningHours.all_day(weekday) for weekday in range(7)]
        # From yesterday, whose last shift may run past midnight.
        for day in (today + timedelta(offset) for offset in range(-1, DAYS_AHEAD)):
            for shift in hours:
                if shift.weekday == day.weekday() and day not in self.holidays:
                    last_day = day + timedelta(shift.closes <= shift.opens)
                    yield (
                        datetime.combine(day, shift.opens, zone).astimezone(UTC),
                        datetime.combine(last_day, shift.closes, zone).astimezone(UTC),
                    )


def next_opening(now: datetime) -> datetime | None:
    """None if the desk is open now."""
    opens = next((begin for begin, _ in Calendar.current().spans(now)), now)
    return timezone.localtime(opens) if opens > now else None
