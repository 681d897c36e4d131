"""When staff are there, in the shop's time zone."""

from datetime import datetime, timedelta

from django.utils import timezone

from tickets.models import Holiday, OpeningHours

DAYS_AHEAD = 400


def next_opening(now: datetime) -> datetime | None:
    """None if the desk is open now, or has not said when it is."""
    hours = list(OpeningHours.objects.all())
    if not hours:
        return None
    today, zone = timezone.localdate(now), timezone.get_current_timezone()
    holidays = set(Holiday.objects.values_list("day", flat=True))
    # From yesterday, whose last shift may run past midnight.
    for day in (today + timedelta(offset) for offset in range(-1, DAYS_AHEAD)):
        for shift in hours:
            if shift.weekday != day.weekday() or day in holidays:
                continue
            last_day = day + timedelta(shift.closes <= shift.opens)
            if now < datetime.combine(last_day, shift.closes, zone):
                opens = datetime.combine(day, shift.opens, zone)
                return opens if now < opens else None
    return None
