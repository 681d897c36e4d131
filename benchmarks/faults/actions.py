"""python -m benchmarks.faults.actions

Kills a worker at each step between a customer's yes to an action and the reply, on PostgreSQL and
Redis. Exits with 1 if a call is doubled, is made without a yes, or is wrongly told as done.
"""

import json
import signal
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import httpx2

from benchmarks.faults.doomed import IN_FLIGHT, ORDER_FILE, STEPS
from benchmarks.stage.shop import Customer, rows
from tests.support.deployment import Deployment, deployment
from tests.support.model import ScriptedModel, call
from tests.support.remote import Remote
from tests.support.servers import ROOT, Service, eventually

UNHARMED = 10
WORKERS = ("chat", "background")
SKILLS = """
actions:
  - name: pause_subscription
    description: Pause the subscription that an order began.
    inputs: {{weeks: integer}}
    confirm: Pause your subscription for {{weeks}} weeks?
    request:
      method: POST
      url: {url}/pause
      json: {{email: "{{customer.email}}", order: "{{order.number}}", weeks: "{{weeks}}"}}
"""
# A job whose worker was killed waits for a minute, which would only make the trial longer.
HURRY = """
    UPDATE orders_writeback SET due_at = now() + interval '8 s'
    WHERE due_at > now() + interval '8 s' RETURNING id"""
WORK_LEFT = """
    SELECT 1 FROM agent_run WHERE outcome = 'running' UNION SELECT 1 FROM orders_event
    UNION SELECT 1 FROM orders_writeback WHERE due_at IS NOT NULL"""


class Trial:
    def __init__(self, shop: Deployment, system: Remote, model: ScriptedModel) -> None:
        self.shop, self.system, self.model = shop, system, model
        self.api = httpx2.Client(
            base_url=f"{shop.url}/api/v1", headers=shop.headers, trust_env=False
        )
        self.customers = map(Customer, range(100))
        self.breaches: list[str] = []

    def run(self) -> None:
        seconds = [self.unharmed() for _ in range(UNHARMED)]
        median = statistics.median(seconds)
        print(f"From the yes to “done”: median {median:.2f} s, at most {max(seconds):.2f} s")
        self.refused()
        for step in [*STEPS, IN_FLIGHT]:
            self.killed_at(step)

    def unharmed(self) -> float:
        chat = self.ask(customer := next(self.customers), customer.email)
        started = time.monotonic()
        self.say(chat, "yes")
        eventually(lambda: len(self.replies(chat)) > 1, pause=0.02)
        seconds = time.monotonic() - started
        if self.calls_for(customer) != 1 or "That's done" not in self.replies(chat)[1]:
            self.breaches.append("With no fault, the call was not made and told at once.")
        return seconds

    def refused(self) -> None:
        for who in ("A no", "A guest", "Another customer"):
            owner, before = next(self.customers), len(self.system.calls)
            email = {"A no": owner.email, "A guest": ""}.get(who, Customer(0).email)
            self.say(self.ask(owner, email), "no" if who == "A no" else "yes")
            self.settle()
            print(f"{who}: {len(self.system.calls) - before} calls")
            if len(self.system.calls) != before:
                self.breaches.append(f"{who} led to a call.")

    def killed_at(self, step: str) -> None:
        chat = self.ask(customer := next(self.customers), customer.email)
        self.settle()
        workers = [self.shop.containers[name] for name in WORKERS]
        if step == IN_FLIGHT:
            self.system.fault = "silent"
            self.say(chat, "yes")
            eventually(lambda: self.calls_for(customer), pause=0.01)
            for worker in workers:
                worker.stop(signal.SIGKILL)
            self.system.fault = None
        else:
            (self.shop.folder / "data" / ORDER_FILE).write_text(step)
            self.say(chat, "yes")
        eventually(lambda: any(each.process.poll() == -signal.SIGKILL for each in workers))
        for name, worker in zip(WORKERS, workers, strict=True):
            if worker.process.poll() is not None:
                self.shop.restart(name)
        self.settle()
        [change] = rows(
            self.shop, "SELECT id, status FROM orders_orderchange WHERE origin = %s", chat
        )
        tickets = len(
            rows(self.shop, "SELECT 1 FROM tickets_ticket WHERE task_for_id = %s", change.id)
        )
        calls = self.calls_for(customer)
        told = sum("That's done" in text for text in self.replies(chat))
        print(
            f"{step}: {calls} calls, {change.status}, told as done {told} times, {tickets} tickets"
        )
        allowed = [(1, "done", 1, 0), (0, "to_make", 0, 1), (1, "to_make", 0, 1)]
        if (calls, change.status, told, tickets) not in allowed or len(self.replies(chat)) < 2:
            self.breaches.append(f"{step}: {self.replies(chat)}")

    def ask(self, owner: Customer, email: str) -> str:
        """Has the model propose the action for the owner's order, in a chat with `email`."""
        started = self.api.post("/conversations", json={"customer_email": email} if email else {})
        chat: str = started.raise_for_status().json()["id"]
        self.model.lines[:] = [call("pause_subscription", weeks=3, order_id=owner.moving)]
        self.model.lines += ["Of course."] * 3
        self.say(chat, f"I am away, so hold the boxes of {owner.moving} for 3 weeks.")
        eventually(lambda: self.replies(chat))
        return chat

    def say(self, chat: str, text: str) -> None:
        message = {"text": text, "client_id": text[:3]}
        self.api.post(f"/conversations/{chat}/messages", json=message).raise_for_status()

    def replies(self, chat: str) -> list[str]:
        query = (
            "SELECT text FROM tickets_message WHERE conversation_id = %s AND author != 'customer'"
        )
        return [row.text for row in rows(self.shop, f"{query} ORDER BY sequence", chat)]

    def calls_for(self, customer: Customer) -> int:
        bodies: list[Any] = [json.loads(each.body) for each in self.system.calls]
        return sum(body["order"] == customer.moving for body in bodies)

    def settle(self) -> None:
        eventually(lambda: not rows(self.shop, HURRY) and not rows(self.shop, WORK_LEFT), 120, 0.25)


@contextmanager
def open_shop(system: Remote, model: ScriptedModel) -> Iterator[Deployment]:
    settings = {"OPENAI_BASE_URL": model.url, "DESKHAND_PROTOCOL": "tools"}
    settings |= {"DESKHAND_LEASE_SECONDS": "6"}
    with (
        tempfile.TemporaryDirectory() as name,
        deployment(folder := Path(name), **settings) as shop,
    ):
        orders = (each for number in range(100) for each in Customer(number).orders(False))
        files = {
            "import_orders": ("orders.jsonl", "\n".join(map(json.dumps, orders))),
            "import_skills": ("skills.yaml", SKILLS.format(url=system.url)),
        }
        for command, (file, text) in files.items():
            (folder / file).write_text(text)
            done = shop.run(["deskhand", command, str(folder / file)])
            assert done.returncode == 0, done.stderr
        shop.start("web", "beat")
        for queue in WORKERS:
            start = [sys.executable, "-m", "benchmarks.faults.doomed", "start", queue]
            worker = Service(start, env=shop.environment(queue), stderr=shop.log, cwd=ROOT)
            shop.containers[queue] = shop.stack.enter_context(worker)
        shop.wait_until_healthy(*shop.containers)
        yield shop


def main() -> bool:
    model = ScriptedModel()
    with Remote() as system, closing(model.socket), open_shop(system, model) as shop:
        (trial := Trial(shop, system, model)).run()
    print("\n".join([f"Breaches: {len(trial.breaches)}", *trial.breaches]))
    return bool(trial.breaches)


if __name__ == "__main__":
    sys.exit(main())
