"""A run, its steps and the provider's raw messages. Together they are the trace."""

import uuid
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from pydantic import ValidationError

from agent.core import steps as core
from agent.core.codec import dump, load
from agent.core.facts import Passages
from agent.core.goal import Intent
from agent.core.run_summary import first_order_key
from agent.core.state import State
from agent.core.steps import DecidedBy, Outcome
from agent.models.review_flags import sum_of_flags
from orders.models import OrderChange
from orders.statuses import choices
from tickets.models import Conversation, Message, Ticket

COMES_BACK_WITHIN = timedelta(days=7)


class Run(models.Model):
    """One turn of the agent. The rows that are still running are the work queue."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    # Set when the run is created.
    trigger = models.CharField(max_length=20)
    # Its subject is one of these three.
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="runs")
    ticket = models.ForeignKey(Ticket, models.CASCADE, null=True, related_name="runs")
    question = models.TextField(blank=True, help_text="A manager's, to the analyst.")
    # A suggestion for staff has these instead, so that no reader of a subject's runs meets it.
    suggested_in = models.ForeignKey(
        Conversation, models.CASCADE, null=True, related_name="suggestions"
    )
    suggested_on = models.ForeignKey(Ticket, models.CASCADE, null=True, related_name="suggestions")
    asked_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )
    message = models.OneToOneField(Message, models.CASCADE, null=True, related_name="run")
    change = models.ForeignKey(OrderChange, models.CASCADE, null=True, related_name="+")
    sequence = models.PositiveIntegerField(default=0, help_text="Its place in the conversation.")
    principal = models.JSONField()
    toolset = models.CharField(max_length=20)
    clock = models.DateTimeField(help_text="The moment at which the run judges dates.")
    playbooks = models.BooleanField(help_text="Off sends every request to the model.")

    # Stored with the first step, so that a resumed run reads the message in the same way.
    goal = models.JSONField(null=True)
    route = models.CharField(max_length=20, default="open")

    outcome = models.CharField(
        max_length=30, choices=choices(Outcome), default=Outcome.RUNNING.value
    )
    reply = models.OneToOneField(Message, models.CASCADE, null=True, related_name="written_by")
    finished_at = models.DateTimeField(null=True)

    # `summary_fields` derives these from the steps, so that lists and reports need not read them.
    model = models.CharField(max_length=200, blank=True, help_text="Empty if none decided a step.")
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    failed_checks = models.PositiveSmallIntegerField(default=0)
    stop = models.CharField(max_length=30, blank=True, help_text="The limit that it hit, if any.")
    order_key = models.CharField(max_length=200, blank=True, help_text="Of the first order seen.")
    article = models.ForeignKey(
        "tickets.Article", models.DO_NOTHING, null=True, db_constraint=False, related_name="runs"
    )
    missed_question = models.TextField(blank=True, help_text="One that no article covered.")
    articles_used = models.ManyToManyField("tickets.Article", db_constraint=False, related_name="+")

    # What the customer did next, and from all of the above, its place in the review queue.
    rating = models.CharField(max_length=10, choices=Conversation.Rating, blank=True)
    wrote_again = models.BooleanField(default=False)
    concerns = models.GeneratedField(
        expression=sum_of_flags(), output_field=models.IntegerField(), db_persist=True
    )

    lease_token = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0, help_text="Claims since the last step.")

    class Meta:
        ordering = ["created_at"]
        indexes = [
            models.Index(fields=["concerns", "created_at", "id"], name="review_queue"),
            models.Index(
                fields=["outcome", "conversation", "created_at"],
                condition=models.Q(outcome=Outcome.RUNNING.value),
                name="unfinished_runs",
            ),
            models.Index(fields=["order_key", "clock"], name="runs_about_an_order"),
            models.Index(
                fields=["created_at"],
                condition=~models.Q(missed_question=""),
                name="missed_questions",
            ),
            models.Index(
                fields=["created_at"],
                condition=models.Q(outcome=Outcome.HANDED_OFF.value, order_key=""),
                name="handoffs_about_no_order",
            ),
            models.Index(
                fields=["conversation", "created_at", "model", "input_tokens", "output_tokens"],
                condition=models.Q(conversation=None),
                name="tokens_outside_conversations",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["conversation"],
                condition=models.Q(outcome=Outcome.RUNNING.value),
                name="one_active_run_per_conversation",
            ),
            models.UniqueConstraint(
                fields=["ticket"],
                condition=models.Q(outcome=Outcome.RUNNING.value),
                name="one_active_run_per_ticket",
            ),
        ]

    def __str__(self) -> str:
        return f"Run {str(self.pk)[:8]}"

    @property
    def subject(self) -> Conversation | Ticket | None:
        return self.conversation or self.ticket or self.suggested_in or self.suggested_on

    @property
    def asked(self) -> str:
        """The text that the run answers. It is empty if a staff decision started the run."""
        if self.goal and self.goal["text"]:
            return str(self.goal["text"])
        if self.message:
            return self.message.text
        return self.ticket.issue if self.ticket else self.question

    def stored_steps(self) -> tuple[core.Step, ...]:
        return tuple(row.load() for row in self.steps.select_related("provider_message"))

    @classmethod
    def take_rating(cls, conversation: Conversation) -> None:
        """Copy the conversation's rating to the last run that answered something."""
        answers = conversation.runs.exclude(reply=None).order_by("sequence")
        if rated := answers.exclude(route=Intent.THANKS.route).last() or answers.last():
            cls.objects.filter(pk=rated.pk).update(rating=conversation.rating)

    def mark_earlier_answer(self, state: State) -> None:
        """Flag the answer that made the customer write again, here or about the same order."""
        if self.message_id is None or state.goal.route == Intent.THANKS.route:
            return
        replied = Run.objects.filter(~models.Q(route=Intent.THANKS.route), reply__isnull=False)
        keys, earlier = replied.values_list("pk", flat=True), None
        if self.sequence > 1:
            earlier = keys.filter(conversation=self.conversation_id).order_by("-sequence").first()
        if not earlier and (order := first_order_key(state)):
            lately = (self.clock - COMES_BACK_WITHIN, self.clock)
            earlier = keys.filter(order_key=order, clock__range=lately).order_by("-clock").first()
        if earlier:
            Run.objects.filter(pk=earlier, outcome=Outcome.ANSWERED).update(wrote_again=True)


class Step(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="steps")
    index = models.PositiveSmallIntegerField()
    sequence = models.PositiveIntegerField(help_text="Its place among the conversation's updates.")
    decided_by = models.CharField(max_length=10, choices=choices(DecidedBy))
    decider = models.CharField(max_length=200)
    prompt_version = models.CharField(max_length=40, blank=True)

    reasoning = models.TextField()
    action = models.JSONField(null=True)  # a step has one of these three moves
    reply = models.JSONField(null=True)
    fault = models.JSONField(null=True)
    observation = models.JSONField(null=True)
    state_update = models.TextField()
    next_step = models.TextField()

    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    milliseconds = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["index"]
        constraints = [models.UniqueConstraint(fields=["run", "index"], name="each_step_once")]

    def __str__(self) -> str:
        return f"Step {self.index + 1}"

    @property
    def fact(self) -> dict[str, Any] | None:
        """The observation's data, as it was stored."""
        return self.observation.get("fact") if self.observation else None

    @classmethod
    def store(cls, run: Run, first: int, sequence: int, *steps: core.Step) -> None:
        """Store consecutive steps, of which the first has the index `first`."""
        rows = [cls._row(run, index, sequence, step) for index, step in enumerate(steps, first)]
        for row, step in zip(Step.objects.bulk_create(rows), steps, strict=True):
            if raw := step.decision.exchange:
                ProviderMessage.objects.create(step=row, protocol=raw.protocol, body=raw.body)
            used = [step.reply.source] if step.reply and step.reply.source else []
            found = step.observation and step.observation.fact
            if isinstance(found, Passages) and step.decision.by is DecidedBy.MODEL:
                used += found.passages  # it may draw on any of those that it asked for
            if articles := [each.article for each in used if each.article]:
                run.articles_used.add(*articles)

    @classmethod
    def _row(cls, run: Run, index: int, sequence: int, step: core.Step) -> "Step":
        decision, exchange = step.decision, step.decision.exchange
        return cls(
            run=run,
            index=index,
            sequence=sequence,
            decided_by=decision.by,
            decider=decision.name,
            prompt_version=decision.prompt_version,
            reasoning=decision.reasoning,
            observation=dump(step.observation),
            state_update=step.state_update,
            next_step=step.next_step,
            input_tokens=exchange.input_tokens if exchange else 0,
            output_tokens=exchange.output_tokens if exchange else 0,
            milliseconds=step.milliseconds,
            **{type(decision.move).__name__.lower(): dump(decision.move)},
        )

    def load(self) -> core.Step:
        move: core.Move
        if self.action:
            move = load(core.Action, self.action)
        else:
            move = load(core.Reply, self.reply) if self.reply else load(core.Fault, self.fault)
        exchange = None
        if raw := getattr(self, "provider_message", None):
            exchange = core.ModelResponse(
                raw.protocol, raw.body, self.input_tokens, self.output_tokens
            )
        by = DecidedBy(self.decided_by)
        return core.Step(
            core.Decision(by, self.decider, self.reasoning, move, exchange, self.prompt_version),
            _load_observation(self.observation) if self.observation else None,
            self.state_update,
            self.next_step,
            self.milliseconds,
        )


def _load_observation(stored: dict[str, Any]) -> core.Observation:
    """Load an observation. Its fact is left out if the tool that defined it has been removed."""
    try:
        return load(core.Observation, stored)
    except ValidationError as error:
        if error.errors()[0]["type"] != "union_tag_invalid":
            raise
        return load(core.Observation, {**stored, "fact": None})


class ProviderMessage(models.Model):
    """What the model's server sent for a step. Only the model and managers see it."""

    step = models.OneToOneField(Step, models.CASCADE, related_name="provider_message")
    protocol = models.CharField(max_length=20)
    body = models.JSONField()

    def __str__(self) -> str:
        return f"{self.protocol} message"
