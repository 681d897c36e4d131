"""Django's PostgreSQL backend, with a pool that is sound again at once after a restart."""

from operator import methodcaller

POOL = {
    "min_size": 1,
    "max_size": 10,
    "timeout": 10,
    # Left to itself, a pool doubles its pause after each failed attempt. This one starts afresh.
    "reconnect_timeout": 2,
    "reconnect_failed": methodcaller("check"),
}
