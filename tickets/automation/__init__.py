"""What tickets do by themselves: the parcel watch, escalation, reminders and rules."""
