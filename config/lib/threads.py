"""Limits how long a call may take. A socket's timeout covers only one read, and no DNS look-up."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")


def call_within(seconds: float, function: Callable[[], T]) -> T:
    """Call the function in a thread, and raise `TimeoutError` if it is still running by then."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(function())
        except Exception as error:
            outcome.set_exception(error)

    # A daemon and not a pool: a call that hangs must hold up no other, nor the process's exit.
    threading.Thread(target=run, daemon=True).start()
    if not wait([outcome], timeout=seconds).done:
        raise TimeoutError(f"no answer within {seconds:g} seconds")
    return outcome.result()
