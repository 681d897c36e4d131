"""Text files as people save them: UTF-8 or UTF-16, with any line ends."""

import codecs
from pathlib import Path
from typing import TextIO

# Bytes that are not text are read as this mark, so that they can be reported with their line.
UNDECODABLE = "\udfff"
NOT_TEXT = "not UTF-8 text; save the file as UTF-8"

codecs.register_error("deskhand-mark", lambda error: (UNDECODABLE, getattr(error, "end", 0)))


def open_text(path: Path) -> TextIO:
    with path.open("rb") as file:
        is_utf16 = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    return path.open(encoding="utf-16" if is_utf16 else "utf-8-sig", errors="deskhand-mark")
