"""Comparing versions of the shop's instructions, and going back to one."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from django.contrib.auth.models import User

from agent.models import Instructions
from tickets.inbox.staff import record


def put_in_use(version: Instructions, staff: User) -> Instructions:
    """As a new version, so that the list shows what was in use when."""
    in_use = Instructions.in_use()
    if in_use and in_use.text == version.text:
        return in_use
    note = f"{'From trial' if version.is_trial else 'Back to'} version {version.pk}."
    copy = Instructions.objects.create(text=version.text, note=note, author=staff)
    record(staff, copy, note)
    return copy


def predecessor(version: Instructions) -> Instructions | None:
    """What was in use when it was saved."""
    return Instructions.objects.filter(pk__lt=version.pk, is_trial=False).first()


def differences(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Stretches of text, each `kept`, `removed` or `added`."""
    before, after = (re.findall(r"\w+ ?|\W", text) for text in (old, new))
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for edit, start, end, new_start, new_end in edits:
        if end > start:
            yield "kept" if edit == "equal" else "removed", "".join(before[start:end])
        if new_end > new_start and edit != "equal":
            yield "added", "".join(after[new_start:new_end])
