"""`manage.py`, in a process that sends itself SIGKILL at the step that a file names."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

ORDER_FILE = "kill-at"  # in the data folder. The process that removes it is the one to die
IN_FLIGHT = "The call has arrived, and is not answered"  # the trial itself kills the workers here
# For each step: the function, and whether the process dies after it has run, or before.
STEPS = {
    "The run is claimed": ("agent.runtime.runner:_initial_state", False),
    "The yes is written, and not committed": ("tickets.approvals:answer", True),
    "The yes is committed": ("orders.skills.sending:send_now", False),
    "The job is claimed": ("orders.changes:may_send", False),
    "The job is marked as sent": ("orders.skills.calls:call", False),
    "The call is answered": ("orders.skills.calls:call", True),
    "The result is written, and not committed": ("orders.changes:made_by_call", True),
    "The result is committed": ("orders.skills.sending:attempt", True),
    "The reply is written, and not committed": ("agent.runtime.chat:ChatJournal.deliver", True),
    "The reply is committed": ("agent.core.loop:Loop.run", True),
}


def arm(step: str, path: str, is_after: bool) -> None:
    order = Path(os.environ["DESKHAND_DATA_DIR"], ORDER_FILE)
    owner, name = path.replace(":", ".").rsplit(".", 1)
    function: Callable[..., Any] = resolve_name(path)

    def die_if_ordered() -> None:
        with suppress(FileNotFoundError):
            if order.read_text() == step:
                order.unlink()
                os.kill(os.getpid(), signal.SIGKILL)

    @wraps(function)
    def doomed(*args: Any, **kwargs: Any) -> Any:
        if not is_after:
            die_if_ordered()
        result = function(*args, **kwargs)
        if is_after:
            die_if_ordered()
        return result

    setattr(resolve_name(owner), name, doomed)


if __name__ == "__main__":
    import django
    from django.core.management import execute_from_command_line

    django.setup()
    for each, place in STEPS.items():
        arm(each, *place)
    execute_from_command_line(sys.argv)
