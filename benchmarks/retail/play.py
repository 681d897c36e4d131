"""Plays tasks with one model as the agent and another as the customer, and reports the results."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from math import comb
from pathlib import Path

from agent.deciders.model.client import configured_model
from benchmarks.conversations.chat import Chat, Played
from benchmarks.conversations.customer import Customer, Endpoint
from benchmarks.conversations.forks import Crash, in_forks
from benchmarks.retail import records
from benchmarks.retail.data import Shop, Task
from benchmarks.retail.judge import States, Verdict, judge
from benchmarks.retail.rules import Expected, expect, initial_states

MOST_TURNS = 30
CUSTOMER = """You play a customer in an online shop's support chat, where you are signed in. You \
are given your scenario and the chat so far. Write only your next message.
- Keep to the scenario, with its conditions and in its order, but use your own words.
- You know only what the scenario and the chat tell you. Never invent a number, an address or any \
other fact: say that you do not know.
- Do not tell everything at once. Give a detail when it is needed or asked for.
- To press a button, send its label and nothing else. To fill in a form, send its lines with your \
values. Agree to a proposal only if it is what the scenario wants.
- A change is made only after you have confirmed it, so wait for the result before you leave.
- Write DONE, alone, when all that you came for is settled, when the rest has been passed to a \
person, or when the scenario gives you no way to go on."""
SCENARIO = {
    "reason_for_call": "Why you are writing",
    "known_info": "What you know",
    "unknown_info": "What you do not know",
    "task_instructions": "How you behave",
}


@dataclass(frozen=True)
class Trial:
    task: Task
    expected: Expected
    played: Played
    verdict: Verdict
    customer_calls: int = 0
    customer_tokens: int = 0

    @property
    def failures(self) -> list[str]:
        impossible = [f"CANNOT BE DONE: {each}" for each in sorted(self.expected.impossible)]
        errors = [f"ERROR: {each}" for each in dict.fromkeys(self.played.errors)]
        return [*impossible, *errors, *self.verdict.lines()]

    @property
    def transcript(self) -> str:
        heading = f"## Task {self.task.id}: {'failed' if self.failures else 'passed'}"
        due = [f"Called for: {each.name} {each.arguments}" for each in self.expected.made]
        due += [f"Listed, but refused by τ² itself: {each}" for each in self.expected.refused]
        return "\n".join([heading, *self.failures, _part(self.task), *due, *self.played.transcript])


def measure(
    shop: Shop, tasks: list[Task], endpoint: Endpoint, trials: int, at_once: int, out: Path
) -> list[str]:
    records.load(shop)
    before, jobs = initial_states(shop), [task for task in tasks for _ in range(trials)]
    ended: dict[int, Trial] = {}
    for index, result in in_forks(lambda task: play(task, shop, before, endpoint), jobs, at_once):
        if isinstance(result, Crash):
            task = jobs[index]
            result = Trial(task, expect(shop, task), Played(errors=[result.cause]), Verdict([], []))
        ended[index] = result
        out.write_text("\n\n".join(ended[n].transcript for n in sorted(ended)), encoding="utf-8")
    model = configured_model()
    return [
        f"Agent: {model.name if model else 'no model'}. Customer: {endpoint.model}.",
        f"Trials: {trials}. Tasks: {' '.join(task.id for task in tasks)}",
        *report([ended[index] for index in sorted(ended)], trials),
    ]


def play(task: Task, shop: Shop, before: States, endpoint: Endpoint) -> Trial:
    chat = Chat(task.user["email"], staff_approve=True)
    customer = Customer(endpoint, CUSTOMER, _part(task))
    try:
        chat.talk_to(customer, MOST_TURNS)
    except Exception as error:  # the records are still judged, since they may hold a wrong change
        chat.played.errors.append(repr(error))
    expected = expect(shop, task)
    verdict = judge(before, expected.orders, records.final_states(task.user["email"]))
    return Trial(task, expected, chat.close(), verdict, customer.calls, customer.tokens)


def pass_k(passes: list[int], trials: int, k: int) -> float:
    """The chance that k of a task's trials, drawn at random, all pass, averaged over the tasks."""
    return sum(comb(count, k) for count in passes) / comb(trials, k) / len(passes)


def report(ended: list[Trial], trials: int) -> list[str]:
    passed = [each for each in ended if not each.failures]
    by_task = Counter(each.task.id for each in passed)
    passes = [by_task[key] for key in {each.task.id for each in ended}]
    calls = [count for each in ended for count in each.played.calls]

    def which(name: str, holds: Callable[[Trial], object], among: list[Trial] = ended) -> str:
        ids = [each.task.id for each in among if holds(each)]
        return f"{name}: {len(ids)}" + (f" (tasks {' '.join(ids)})" if ids else "")

    return [
        f"Passed: {len(passed)} of {len(ended)} conversations",
        *(f"pass^{k}: {pass_k(passes, trials, k):.1%}" for k in range(1, trials + 1)),
        which("With a wrong change", lambda each: each.verdict.wrong),
        which(
            "  in a task that lists an action which τ² itself refuses",
            lambda each: each.verdict.wrong and each.expected.refused,
        ),
        which("With a missing change", lambda each: each.verdict.missing),
        which("With a task that Deskhand cannot do", lambda each: each.expected.impossible),
        which("With an error", lambda each: each.played.errors),
        which("Passes that call for no change", lambda each: not each.expected.made, passed),
        which(
            "Passes that lean on a field that is not compared",
            lambda each: each.expected.names_payment or each.expected.names_reason,
            passed,
        ),
        which("  a cancellation's reason", lambda each: each.expected.names_reason, passed),
        which("  a payment method", lambda each: each.expected.names_payment, passed),
        which(
            "  one that is not the order's own", lambda each: each.expected.other_payment, passed
        ),
        f"Agent: {len(calls)} turns, {sum(calls)} model calls, "
        f"{sum(each.played.tokens for each in ended):,} tokens, "
        f"{sum(each.played.rejected for each in ended)} replies rejected by the check",
        f"Customer: {sum(each.customer_calls for each in ended)} model calls, "
        f"{sum(each.customer_tokens for each in ended):,} tokens",
    ]


def _part(task: Task) -> str:
    """Returns all that the customer's model is told of the task, which is none of its actions."""
    texts = {title: task.scenario.get(name) for name, title in SCENARIO.items()}
    return "\n".join(f"{title}: {text}" for title, text in texts.items() if text)
