"""Order files that were uploaded and are not being imported."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile, is_zipfile

from agent.privacy.person import Person
from orders.models import OrderImport

CHUNK, OVERLAP = 2**20, 1000
MOST_CHUNKS = 2000  # of one member of a workbook, whose size is only what it claims


def naming(person: Person) -> list[OrderImport]:
    waiting = OrderImport.objects.filter(due_at=None).exclude(file="")
    return [upload for upload in waiting if _holds(Path(upload.file.path), person.details)]


def _holds(path: Path, pattern: re.Pattern[str]) -> bool:
    with suppress(OSError, BadZipFile):  # discarded meanwhile, or of no use to an import either
        return any(map(pattern.search, _texts(path)))
    return False


def _texts(path: Path) -> Iterator[str]:
    if not is_zipfile(path):
        with path.open("rb") as file:
            yield from _chunks(file)
        return
    with ZipFile(path) as workbook:
        for member in workbook.infolist():
            with workbook.open(member) as file:
                yield from _chunks(file)


def _chunks(file: IO[bytes]) -> Iterator[str]:
    """Without its zero bytes, an address in UTF-16 reads as it does in UTF-8."""
    chunk = b""
    for _ in range(MOST_CHUNKS):
        if not (more := file.read(CHUNK)):
            return
        chunk = chunk[-OVERLAP:] + more
        yield chunk.replace(b"\0", b"").decode(errors="replace")
