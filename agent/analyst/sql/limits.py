"""The limits on every query, and the errors that a query can raise."""

SECONDS = 8  # well within a run's lease, which nothing renews during a query
MOST_ROWS = 1000
MOST_COLUMNS = 20
LONGEST_QUERY = 2000
LONGEST_VALUE = 500
LARGEST_RESULT = 500_000  # characters

# None of these can make a value longer than its arguments, or reach outside them.
FUNCTIONS = (
    *("count", "sum", "avg", "min", "max", "round", "abs", "coalesce", "nullif"),
    *("lower", "upper", "length", "substr", "substring"),
    *("rank", "dense_rank", "row_number", "lag", "lead"),
)


class BadQuery(Exception):
    """The query failed. The message says why, so that a model can correct it."""


class Forbidden(BadQuery):
    """The query uses something that is not allowed."""


class TooSlow(BadQuery):
    def __init__(self) -> None:
        super().__init__(f"The query was stopped at its time limit of {SECONDS} s.")
