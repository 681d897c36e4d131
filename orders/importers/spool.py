"""A scratch file for what a large import cannot keep in memory."""

import pickle
from typing import IO, Generic, TypeVar

Thing = TypeVar("Thing")


class Spool(Generic[Thing]):
    """Everything is put in before anything is got out."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._end = 0

    def put(self, thing: Thing) -> tuple[int, int]:
        """Returns where it is."""
        start, size = self._end, self._file.write(pickle.dumps(thing, pickle.HIGHEST_PROTOCOL))
        self._end += size
        return start, size

    def get(self, start: int, size: int) -> Thing:
        self._file.seek(start)
        thing: Thing = pickle.loads(self._file.read(size))
        return thing
