"""Makes the model calls of a job that is no run, within the token budget and a deadline."""

import time

from django.db.models import F

from agent.deciders.model.client import Deadline, ModelError, configured_model
from agent.deciders.model.output import UnusableOutput, tokens_used
from agent.deciders.model.question import post_question, read_answer
from agent.models import Run
from agent.runtime import budget
from agent.runtime.journal import release_connection
from tickets.conversations.services import UNSTORABLE
from tickets.models.assist import ModelJob

LONGEST_FAILURE = 500
SECONDS = 120  # for all of a job's calls, which is less than its claim lasts


class Failed(Exception):
    """The job ends with no text. The message tells staff why."""


class Calls:
    def __init__(self, job: ModelJob | None = None, caused_by: Run | None = None) -> None:
        """The tokens are noted on `job`, and count against the visitor of `caused_by` too."""
        if (model := configured_model()) is None:
            raise Failed("No model is set up.")
        self.model, self.job, self.caused_by = model, job, caused_by
        self.deadline = Deadline(time.monotonic() + SECONDS, on_start=release_connection)

    def ask(self, instructions: str, question: str) -> str:
        if not budget.allows_model(self.caused_by):
            raise Failed("Today's token budget is spent.")
        try:
            body = post_question(self.model, self.deadline, instructions, question)
            self.spend(*tokens_used(body.get("usage")))
            answer = UNSTORABLE.sub("", read_answer(self.model.protocol, body)).strip()
        except (ModelError, UnusableOutput) as error:
            raise Failed(f"The model gave no usable answer. {error}") from error
        if not answer:
            raise Failed("The model gave no answer.")
        return answer

    def spend(self, read: int, written: int) -> None:
        budget.spend(self.caused_by, read + written)
        if self.job:
            type(self.job)._default_manager.filter(pk=self.job.pk).update(
                model=self.model.name[:200],
                input_tokens=F("input_tokens") + read,
                output_tokens=F("output_tokens") + written,
            )
