"""Django's PostgreSQL backend, with a pool that is sound again at once after a restart."""
