from contextvars import ContextVar

run_id: ContextVar[str | None] = ContextVar("run_id", default=None)
"""The run that this thread is working on, for its log lines."""
