"""Searches, deletes and reads querysets in ways that suit SQLite, PostgreSQL and PgBouncer."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Collate, Upper
from django.db.models.lookups import Contains, Exact, IContains, IExact, Regex

CASED_LETTERS_END = 0x20000  # no letter beyond this code point has a capital


class ContainsInAnyCase(IContains):
    """Replaces `icontains` on text fields, so that "émile" finds "Émile" in every database.

    SQLite knows the capitals of ASCII letters only, and so does PostgreSQL in the C locale. For
    words with other letters, the pattern therefore lists each letter's forms: [Éé][Mm][Ii].
    """

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        if not _has_cases_beyond_ascii(self.rhs):
            return self.as_sql(compiler, connection)
        column, parameters = self.process_lhs(compiler, connection)
        first, rest = (_for_glob(each) for each in (self.rhs[0], self.rhs[1:]))
        # SQLite skips quickly to a plain first letter, but not to a list of them.
        patterns = [f"*{each}{_in_any_case(rest)}*" for each in _letter_forms().get(first, [first])]
        either = " OR ".join([f"{column} GLOB %s"] * len(patterns))
        return f"({either})", [value for each in patterns for value in (*parameters, each)]

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        if not isinstance(self.rhs, str):
            return self.as_sql(compiler, connection)
        column = Collate(self.lhs, "C")  # twice as fast as a language's collation
        if _has_cases_beyond_ascii(self.rhs):
            return compiler.compile(Regex(column, _in_any_case(re.escape(self.rhs))))
        return compiler.compile(Contains(Upper(column), self.rhs.upper()))


class EqualInAnyCase(IExact):
    """Replaces `iexact` on text fields, for the same reason and in the same way."""

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        if not _has_cases_beyond_ascii(self.rhs):
            return self.as_sql(compiler, connection)
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} GLOB %s", [*parameters, _in_any_case(_for_glob(self.rhs))]

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        if not isinstance(self.rhs, str):
            return self.as_sql(compiler, connection)
        column = Collate(self.lhs, "C")
        if _has_cases_beyond_ascii(self.rhs):
            return compiler.compile(Regex(column, f"^{_in_any_case(re.escape(self.rhs))}$"))
        return compiler.compile(Exact(Upper(column), self.rhs.upper()))


def _has_cases_beyond_ascii(value: object) -> bool:
    words = value if isinstance(value, str) else ""  # or else it is an expression
    return any(not each.isascii() and each.lower() != each.upper() for each in words)


def _for_glob(text: str) -> str:
    return re.sub(r"[*?[]", r"[\g<0>]", text)


def _in_any_case(pattern: str) -> str:
    forms = _letter_forms()
    return "".join(f"[{forms[each]}]" if each in forms else each for each in pattern)


@cache
def _letter_forms() -> dict[str, str]:
    """Map each letter that has a case to all its forms. Greek's sigma, for one, has three."""
    alike: dict[str, str] = defaultdict(str)
    for letter in map(chr, range(CASED_LETTERS_END)):
        if letter.lower() != letter.upper():
            alike[letter.upper().casefold()] += letter
    return {letter: forms for forms in alike.values() for letter in forms}


def delete_if_any(rows: QuerySet[Any]) -> None:
    """Delete the rows. On SQLite even an empty delete would take the write lock, so look first."""
    if rows.exists():
        rows.delete()


def in_batches(rows: QuerySet[Any, Any], size: int = 2000) -> Iterator[Any]:
    """Read a large table in the order of its keys, with only `size` rows in memory at once.

    `iterator()` needs a server-side cursor for that, and those are off for PgBouncer's sake.
    """
    rows = rows.order_by("pk")
    keys = list(rows.values_list("pk", flat=True))
    for start in range(0, len(keys), size):
        batch = keys[start : start + size]
        yield from rows.filter(pk__range=(batch[0], batch[-1]))
