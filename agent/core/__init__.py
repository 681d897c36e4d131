"""The loop and its types. No Django, no I/O and no clock: those are handed in."""
