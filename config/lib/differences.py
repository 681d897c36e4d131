"""Compares two texts word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher


def differences(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Yields the parts of the text, each marked `kept`, `removed` or `added`."""
    before, after = (re.findall(r"\w+ ?|\W", text) for text in (old, new))
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for edit, start, end, new_start, new_end in edits:
        if end > start:
            yield "kept" if edit == "equal" else "removed", "".join(before[start:end])
        if new_end > new_start and edit != "equal":
            yield "added", "".join(after[new_start:new_end])
