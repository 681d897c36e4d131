"""Works out when a ticket is due. Its clock runs while staff owe an answer, in opening hours."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Self

from django.utils import timezone

from tickets.models import Holiday, OpeningHours, Ticket, TicketSettings

DAYS_AHEAD = 400
ALWAYS_OPEN = [OpeningHours(weekday=day, opens=time(), closes=time()) for day in range(7)]


@dataclass(frozen=True)
class Calendar:
    """The opening hours and holidays, in the shop's time zone. With no hours it is always open."""

    hours: list[OpeningHours]
    holidays: set[date]

    @classmethod
    def current(cls) -> Self:
        return cls(
            list(OpeningHours.objects.all()), set(Holiday.objects.values_list("day", flat=True))
        )

    def after(self, start: datetime, open_time: timedelta) -> datetime:
        """Return the moment by which the desk has been open for `open_time`."""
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
        """Yield the open periods from `start` on, in UTC so that clock changes do not count."""
        reached = start.astimezone(UTC)
        for opens, closes in self._shifts(timezone.localdate(start)):
            if closes > reached:
                yield max(opens, reached), closes
                reached = closes

    def _shifts(self, today: date) -> Iterator[tuple[datetime, datetime]]:
        zone = timezone.get_current_timezone()
        hours = self.hours or ALWAYS_OPEN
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
    """Return when the desk opens next, or None if it is open now."""
    opens = next((begin for begin, _ in Calendar.current().spans(now)), now)
    return timezone.localtime(opens) if opens > now else None


def start(ticket: Ticket, now: datetime) -> None:
    """Start the clock, or resume it after a pause. A running clock is left alone."""
    if ticket.due_at is None and ticket.status == Ticket.Status.OPEN:
        ticket.due_at = _after(ticket.time_left or _target(ticket), now)
        ticket.time_left, ticket.is_escalated = None, False


def pause(ticket: Ticket, now: datetime) -> None:
    if ticket.due_at:
        ticket.time_left, ticket.due_at = Calendar.current().open_time(now, ticket.due_at), None


def stop(ticket: Ticket) -> None:
    ticket.due_at = ticket.time_left = None


def follow_priority(ticket: Ticket, former: int, now: datetime) -> None:
    """Adjust the due time to a new priority. One that may have been promised never moves later."""
    extra = _target(ticket) - TicketSettings.current().target(former)
    if ticket.due_at and extra > timedelta() and _may_move_back(ticket):
        ticket.due_at = _after(extra, ticket.due_at)
    elif ticket.due_at:
        ticket.due_at = min(ticket.due_at, _after(_target(ticket), now))
    elif ticket.time_left:
        ticket.time_left = min(ticket.time_left, _target(ticket))


def promised(ticket: Ticket, now: datetime) -> datetime | None:
    """Return the due time to tell the customer, or None if the shop has set no opening hours."""
    is_ahead = ticket.due_at and ticket.due_at > now
    return timezone.localtime(ticket.due_at) if is_ahead and OpeningHours.objects.exists() else None


def _may_move_back(ticket: Ticket) -> bool:
    may_be_promised = ticket.conversations.exists() and OpeningHours.objects.exists()
    return not (may_be_promised or ticket.is_escalated)


def _target(ticket: Ticket) -> timedelta:
    return TicketSettings.current().target(ticket.priority)


def _after(open_time: timedelta, now: datetime) -> datetime:
    """Return a due time in whole minutes, as the customer is told it."""
    return Calendar.current().after(now.replace(second=0, microsecond=0), open_time)
