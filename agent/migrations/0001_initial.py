import uuid

import django.core.validators
import django.db.models.deletion
import django.db.models.expressions
import django.db.models.functions.comparison
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("orders", "0001_initial"),
        ("tickets", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="DaySummary",
            fields=[
                ("day", models.DateField(primary_key=True, serialize=False)),
                ("counts", models.JSONField()),
                ("counted_at", models.DateTimeField()),
                ("conversations", models.PositiveIntegerField()),
                ("updates", models.PositiveBigIntegerField()),
                (
                    "settles_at",
                    models.DateTimeField(
                        help_text="When silence next ends one of them.", null=True
                    ),
                ),
                (
                    "may_return_until",
                    models.DateTimeField(help_text="When the last can come back.", null=True),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="DemoHistory",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ends_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("parts_made", models.PositiveIntegerField(default=0)),
                ("is_whole", models.BooleanField(default=False)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="ModelPrice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "model",
                    models.CharField(
                        help_text="As in DESKHAND_MODEL.", max_length=200, unique=True
                    ),
                ),
                (
                    "input",
                    models.DecimalField(
                        decimal_places=4,
                        max_digits=10,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="price of a million input tokens",
                    ),
                ),
                (
                    "output",
                    models.DecimalField(
                        decimal_places=4,
                        max_digits=10,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="price of a million output tokens",
                    ),
                ),
                (
                    "currency",
                    models.CharField(
                        default="USD",
                        help_text="Use the same one for every model: reports add their costs up.",
                        max_length=3,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Z]{3}\\Z", "Use three capitals, such as USD or EUR."
                            )
                        ],
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Privacy",
            fields=[],
            options={
                "verbose_name": "privacy",
                "verbose_name_plural": "privacy",
                "proxy": True,
                "default_permissions": ("view", "delete"),
                "indexes": [],
                "constraints": [],
            },
            bases=("orders.customer",),
        ),
        migrations.CreateModel(
            name="Case",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="saved"),
                ),
                (
                    "scenario",
                    models.JSONField(
                        help_text="With neither expectations nor the shop's settings."
                    ),
                ),
                ("answers", models.JSONField(help_text="How each turn ended at the time.")),
                ("was_wrong", models.BooleanField()),
                ("corrected_answer", models.TextField(blank=True)),
                ("outcome", models.CharField(blank=True, max_length=30)),
                ("uses", models.JSONField(blank=True, default=list)),
                ("never_uses", models.JSONField(blank=True, default=list)),
                (
                    "includes",
                    models.TextField(
                        blank=True, validators=[django.core.validators.MaxLengthValidator(4000)]
                    ),
                ),
                (
                    "excludes",
                    models.TextField(
                        blank=True, validators=[django.core.validators.MaxLengthValidator(4000)]
                    ),
                ),
                ("must_differ", models.BooleanField(default=False)),
                (
                    "saved_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "saved case",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Dashboard",
            fields=[],
            options={
                "verbose_name_plural": "dashboard",
                "proxy": True,
                "default_permissions": ["view"],
                "indexes": [],
                "constraints": [],
            },
            bases=("agent.daysummary",),
        ),
        migrations.CreateModel(
            name="Instructions",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "text",
                    models.TextField(
                        blank=True,
                        help_text="Tone, wording and what to suggest, in up to 4,000 characters. Facts belong in help articles: a reply with a figure or a link that stands only here is not sent.",
                        validators=[django.core.validators.MaxLengthValidator(4000)],
                        verbose_name="instructions",
                    ),
                ),
                (
                    "note",
                    models.CharField(
                        blank=True, max_length=200, verbose_name="what changed, and why"
                    ),
                ),
                (
                    "is_trial",
                    models.BooleanField(
                        default=False,
                        help_text="Try it on saved cases before customers get it.",
                        verbose_name="only for replays",
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, editable=False, verbose_name="saved"
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "instructions",
                "verbose_name_plural": "instructions",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Replay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "due_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, null=True
                    ),
                ),
                ("done_at", models.DateTimeField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("error", models.CharField(blank=True, max_length=300)),
                ("model", models.CharField(blank=True, max_length=200)),
                (
                    "instructions",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="agent.instructions",
                    ),
                ),
                (
                    "started_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Play",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "passed",
                    models.BooleanField(help_text="Empty until it has been played.", null=True),
                ),
                ("result", models.JSONField(null=True)),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="plays",
                        to="agent.case",
                    ),
                ),
                (
                    "replay",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="plays",
                        to="agent.replay",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                ("trigger", models.CharField(max_length=20)),
                (
                    "question",
                    models.TextField(blank=True, help_text="A manager's, to the analyst."),
                ),
                (
                    "sequence",
                    models.PositiveIntegerField(
                        default=0, help_text="Its place in the conversation."
                    ),
                ),
                ("principal", models.JSONField()),
                ("toolset", models.CharField(max_length=20)),
                (
                    "clock",
                    models.DateTimeField(help_text="The moment at which the run judges dates."),
                ),
                (
                    "playbooks",
                    models.BooleanField(help_text="Off sends every request to the model."),
                ),
                ("goal", models.JSONField(null=True)),
                ("route", models.CharField(default="open", max_length=20)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("answered", "Answered"),
                            ("needs_input", "Needs input"),
                            ("awaiting_confirmation", "Awaiting confirmation"),
                            ("awaiting_approval", "Awaiting approval"),
                            ("handed_off", "Handed off"),
                            ("superseded", "Superseded"),
                        ],
                        default="running",
                        max_length=30,
                    ),
                ),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "model",
                    models.CharField(
                        blank=True, help_text="Empty if none decided a step.", max_length=200
                    ),
                ),
                ("input_tokens", models.PositiveIntegerField(default=0)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                ("failed_checks", models.PositiveSmallIntegerField(default=0)),
                (
                    "stop",
                    models.CharField(
                        blank=True, help_text="The limit that it hit, if any.", max_length=30
                    ),
                ),
                (
                    "order_key",
                    models.CharField(
                        blank=True, help_text="Of the first order seen.", max_length=200
                    ),
                ),
                (
                    "missed_question",
                    models.TextField(blank=True, help_text="One that no article covered."),
                ),
                (
                    "rating",
                    models.CharField(
                        blank=True, choices=[("good", "Good"), ("bad", "Bad")], max_length=10
                    ),
                ),
                ("wrote_again", models.BooleanField(default=False)),
                (
                    "concerns",
                    models.GeneratedField(
                        db_persist=True,
                        expression=models.Case(
                            models.When(
                                models.Q(
                                    ("toolset", "analyst"), ("outcome", "running"), _connector="OR"
                                ),
                                then=0,
                            ),
                            default=django.db.models.functions.comparison.Greatest(
                                django.db.models.expressions.CombinedExpression(
                                    django.db.models.expressions.CombinedExpression(
                                        django.db.models.expressions.CombinedExpression(
                                            django.db.models.expressions.CombinedExpression(
                                                models.Case(
                                                    models.When(
                                                        models.Q(("rating", "bad")), then=32
                                                    ),
                                                    default=0,
                                                ),
                                                "+",
                                                models.Case(
                                                    models.When(
                                                        models.Q(("failed_checks__gt", 0)), then=16
                                                    ),
                                                    default=0,
                                                ),
                                            ),
                                            "+",
                                            models.Case(
                                                models.When(models.Q(("stop__gt", "")), then=8),
                                                default=0,
                                            ),
                                        ),
                                        "+",
                                        models.Case(
                                            models.When(
                                                models.Q(
                                                    ("outcome", "handed_off"),
                                                    models.Q(
                                                        ("toolset__in", ["draft", "triage"]),
                                                        _negated=True,
                                                    ),
                                                ),
                                                then=4,
                                            ),
                                            default=0,
                                        ),
                                    ),
                                    "+",
                                    models.Case(
                                        models.When(models.Q(("wrote_again", True)), then=2),
                                        default=0,
                                    ),
                                ),
                                models.Case(
                                    models.When(
                                        models.Q(
                                            ("id__lt", "0ccccccccccccccccccccccccccccccc"),
                                            models.Q(("outcome", "superseded"), _negated=True),
                                        ),
                                        then=1,
                                    ),
                                    default=0,
                                ),
                            ),
                        ),
                        output_field=models.IntegerField(),
                    ),
                ),
                ("lease_token", models.UUIDField(null=True)),
                ("lease_until", models.DateTimeField(null=True)),
                (
                    "attempts",
                    models.PositiveIntegerField(default=0, help_text="Claims since the last step."),
                ),
                (
                    "article",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="runs",
                        to="tickets.article",
                    ),
                ),
                (
                    "articles_used",
                    models.ManyToManyField(
                        db_constraint=False, related_name="+", to="tickets.article"
                    ),
                ),
                (
                    "asked_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "change",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="orders.orderchange",
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="tickets.conversation",
                    ),
                ),
                (
                    "message",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="run",
                        to="tickets.message",
                    ),
                ),
                (
                    "reply",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="written_by",
                        to="tickets.message",
                    ),
                ),
                (
                    "ticket",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="tickets.ticket",
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="RouterExample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "text",
                    models.CharField(
                        max_length=500, unique=True, verbose_name="a customer's message"
                    ),
                ),
                (
                    "intent",
                    models.CharField(
                        choices=[
                            ("order_status", "Order status"),
                            ("cancel_order", "Cancel order"),
                            ("change_address", "Change address"),
                            ("return", "Return"),
                            ("refund_status", "Refund status"),
                            ("human", "Human"),
                            ("help", "Help"),
                            ("greeting", "Greeting"),
                            ("thanks", "Thanks"),
                            ("open", "Open"),
                        ],
                        max_length=20,
                        verbose_name="what it asks for",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="agent.run",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="case",
            name="run",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="case",
                to="agent.run",
            ),
        ),
        migrations.CreateModel(
            name="Analysis",
            fields=[],
            options={
                "verbose_name": "question to the analyst",
                "verbose_name_plural": "questions to the analyst",
                "proxy": True,
                "default_permissions": ("view", "add"),
                "indexes": [],
                "constraints": [],
            },
            bases=("agent.run",),
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("index", models.PositiveSmallIntegerField()),
                (
                    "sequence",
                    models.PositiveIntegerField(
                        help_text="Its place among the conversation's updates."
                    ),
                ),
                (
                    "decided_by",
                    models.CharField(
                        choices=[("playbook", "Playbook"), ("model", "Model"), ("guard", "Guard")],
                        max_length=10,
                    ),
                ),
                ("decider", models.CharField(max_length=200)),
                ("prompt_version", models.CharField(blank=True, max_length=40)),
                ("reasoning", models.TextField()),
                ("action", models.JSONField(null=True)),
                ("reply", models.JSONField(null=True)),
                ("fault", models.JSONField(null=True)),
                ("observation", models.JSONField(null=True)),
                ("state_update", models.TextField()),
                ("next_step", models.TextField()),
                ("input_tokens", models.PositiveIntegerField(default=0)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                ("milliseconds", models.PositiveIntegerField(default=0)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="agent.run",
                    ),
                ),
            ],
            options={
                "ordering": ["index"],
            },
        ),
        migrations.CreateModel(
            name="ProviderMessage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("protocol", models.CharField(max_length=20)),
                ("body", models.JSONField()),
                (
                    "step",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="provider_message",
                        to="agent.step",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "grade",
                    models.CharField(choices=[("good", "Good"), ("bad", "Bad")], max_length=10),
                ),
                (
                    "step_index",
                    models.PositiveSmallIntegerField(
                        blank=True, help_text="Where the error entered, from 0.", null=True
                    ),
                ),
                (
                    "part",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("reasoning", "Reasoning"),
                            ("action", "Action"),
                            ("observation", "Observation"),
                            ("state_update", "State update"),
                            ("next_step", "Next step"),
                        ],
                        max_length=20,
                    ),
                ),
                ("corrected_answer", models.TextField(blank=True)),
                ("note", models.TextField(blank=True)),
                ("given_at", models.DateTimeField(auto_now=True)),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verdict",
                        to="agent.run",
                    ),
                ),
                (
                    "staff",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["concerns", "created_at", "id"], name="review_queue"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["order_key", "clock"], name="runs_about_an_order"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("missed_question", ""), _negated=True),
                fields=["created_at"],
                name="missed_questions",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("conversation", None)),
                fields=["conversation", "created_at", "model", "input_tokens", "output_tokens"],
                name="tokens_outside_conversations",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("outcome", "running")),
                fields=("conversation",),
                name="one_active_run_per_conversation",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("outcome", "running")),
                fields=("ticket",),
                name="one_active_run_per_ticket",
            ),
        ),
        migrations.AddConstraint(
            model_name="step",
            constraint=models.UniqueConstraint(fields=("run", "index"), name="each_step_once"),
        ),
    ]
