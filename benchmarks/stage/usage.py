"""What a service's processes use, as Linux's /proc gives it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tests.support.servers import Service


def _read(service: Service, name: str) -> Iterator[str]:
    """One file of the service's process, and of each of its children."""
    pid = service.process.pid
    for member in [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]:
        with suppress(OSError):
            yield Path(f"/proc/{member}/{name}").read_text()


def cpu_seconds(service: Service) -> float:
    """Children that have ended count too."""
    ticks = (stat.rpartition(")")[2].split()[11:15] for stat in _read(service, "stat"))
    return sum(int(each) for four in ticks for each in four) / os.sysconf("SC_CLK_TCK")


def megabytes(service: Service, kind: str) -> float:
    """`Rss` counts a shared page in each process that has it, and `Pss` counts it once."""
    found = (re.search(rf"{kind}: +(\d+) kB", text) for text in _read(service, "smaps_rollup"))
    return sum(int(each[1]) for each in found) * 1024 / 10**6
