import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import tickets.models.desk


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0008_catalogue_returns_and_skills"),
        ("tickets", "0007_plain_help_texts"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Attachment",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("position", models.PositiveSmallIntegerField(default=0)),
                ("name", models.CharField(max_length=120)),
                ("content_type", models.CharField(max_length=40)),
                ("size", models.PositiveIntegerField()),
                ("content", models.BinaryField()),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Presence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("page", models.CharField(max_length=60)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Summary",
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
                ("text", models.TextField(blank=True)),
                (
                    "failure",
                    models.CharField(blank=True, help_text="Why there is no text.", max_length=500),
                ),
                ("model", models.CharField(blank=True, max_length=200)),
                ("input_tokens", models.PositiveIntegerField(default=0)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                (
                    "sequence",
                    models.PositiveIntegerField(help_text="Of the customer's last message."),
                ),
            ],
            options={
                "verbose_name_plural": "summaries",
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Translation",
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
                ("text", models.TextField(blank=True)),
                (
                    "failure",
                    models.CharField(blank=True, help_text="Why there is no text.", max_length=500),
                ),
                ("model", models.CharField(blank=True, max_length=200)),
                ("input_tokens", models.PositiveIntegerField(default=0)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                (
                    "original",
                    models.TextField(blank=True, help_text="Of a reply, as staff wrote it."),
                ),
                (
                    "is_open",
                    models.BooleanField(
                        default=False, help_text="Its writer has sent no reply since."
                    ),
                ),
                ("staff_language", models.CharField(max_length=20)),
                ("customer_language", models.CharField(blank=True, max_length=20)),
                (
                    "lost",
                    models.JSONField(
                        default=list, help_text="Figures and links that only the original has."
                    ),
                ),
                (
                    "added",
                    models.JSONField(
                        default=list, help_text="Those that only the translation has."
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Website",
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
                ("address", models.CharField(max_length=500, unique=True)),
                ("may_be_private", models.BooleanField(default=False)),
                ("pages", models.JSONField(default=dict)),
                ("pages_read", models.PositiveIntegerField(default=0)),
                ("pages_to_read", models.PositiveIntegerField(default=0)),
                ("began_at", models.DateTimeField(null=True)),
                ("read_at", models.DateTimeField(null=True)),
                ("report", models.JSONField(default=dict)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="desksettings",
            name="staff_language",
            field=models.CharField(
                blank=True,
                choices=tickets.models.desk.staff_languages,
                default="en",
                help_text="The model writes summaries in it, and translates customers’ messages into it.",
                max_length=20,
                verbose_name="staff’s language",
            ),
        ),
        migrations.AddField(
            model_name="ticket",
            name="claims",
            field=models.ManyToManyField(
                editable=False, related_name="tickets", to="orders.orderchange"
            ),
        ),
        migrations.AddField(
            model_name="ticket",
            name="merged_into",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="merged",
                to="tickets.ticket",
            ),
        ),
        migrations.AddField(
            model_name="ticketevent",
            name="moved_from",
            field=models.CharField(
                blank=True, help_text="A merged ticket's number.", max_length=20
            ),
        ),
        migrations.AddField(
            model_name="widgetsettings",
            name="loaded_on",
            field=models.CharField(blank=True, editable=False, max_length=300),
        ),
        migrations.AddField(
            model_name="widgetsettings",
            name="refused_on",
            field=models.CharField(blank=True, editable=False, max_length=300),
        ),
        migrations.AlterField(
            model_name="allowance",
            name="used",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="ticketevent",
            name="kind",
            field=models.CharField(
                choices=[
                    ("opened", "opened the ticket"),
                    ("joined", "added another report of this problem"),
                    ("changed", "changed"),
                    ("commented", "commented"),
                    ("triaged", "summed it up"),
                    ("moved", "saw a change"),
                    ("told", "wrote to the customer"),
                    ("unreached", "had no address to write to"),
                    ("escalated", "escalated it"),
                    ("notified", "notified"),
                    ("merged", "merged"),
                    ("acted", "changed an order"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("needs_person", True)), fields=["id"], name="handed_off"
            ),
        ),
        migrations.AddField(
            model_name="attachment",
            name="message",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="attachments",
                to="tickets.message",
            ),
        ),
        migrations.AddField(
            model_name="presence",
            name="staff",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="summary",
            name="conversation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="summaries",
                to="tickets.conversation",
            ),
        ),
        migrations.AddField(
            model_name="summary",
            name="ticket",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="summaries",
                to="tickets.ticket",
            ),
        ),
        migrations.AddField(
            model_name="translation",
            name="conversation",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="translations",
                to="tickets.conversation",
            ),
        ),
        migrations.AddField(
            model_name="translation",
            name="message",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="translations",
                to="tickets.message",
            ),
        ),
        migrations.AddField(
            model_name="translation",
            name="staff",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="translation",
            name="ticket",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="translations",
                to="tickets.ticket",
            ),
        ),
        migrations.AddConstraint(
            model_name="presence",
            constraint=models.UniqueConstraint(fields=("page", "staff"), name="present_once"),
        ),
        migrations.AddIndex(
            model_name="summary",
            index=models.Index(fields=["created_at"], name="summary_by_age"),
        ),
        migrations.AddConstraint(
            model_name="summary",
            constraint=models.UniqueConstraint(
                fields=("conversation", "ticket", "sequence"), name="summarised_once"
            ),
        ),
        migrations.AddIndex(
            model_name="translation",
            index=models.Index(fields=["created_at"], name="translation_by_age"),
        ),
        migrations.AddConstraint(
            model_name="translation",
            constraint=models.UniqueConstraint(
                fields=("message", "staff_language"), name="translated_once"
            ),
        ),
    ]
