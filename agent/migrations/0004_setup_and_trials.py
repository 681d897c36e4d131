import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agent", "0003_running_runs"),
        ("orders", "0008_catalogue_returns_and_skills"),
        ("tickets", "0008_claims_and_staff_desk"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ArticleDraft",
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
                (
                    "note",
                    models.CharField(blank=True, help_text="Why it wrote nothing.", max_length=500),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="OpenQuestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("asked_at", models.DateTimeField()),
                ("text", models.TextField(blank=True)),
                ("language", models.CharField(blank=True, max_length=10)),
                (
                    "is_answered",
                    models.BooleanField(default=False, help_text="By an article, since."),
                ),
                ("vector", models.BinaryField(help_text="From the sentence encoder.", null=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Setup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("skipped", models.JSONField(default=list)),
                ("is_leading", models.BooleanField(default=True)),
            ],
            options={
                "verbose_name": "set-up",
                "verbose_name_plural": "set-up",
                "default_permissions": ("view", "change"),
            },
        ),
        migrations.CreateModel(
            name="Topic",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_dismissed", models.BooleanField(default=False)),
                (
                    "checked_at",
                    models.DateTimeField(help_text="Against the published articles.", null=True),
                ),
            ],
            options={
                "verbose_name": "topic to teach",
                "verbose_name_plural": "topics to teach",
                "default_permissions": ("view", "change"),
            },
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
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
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("rows", models.TextField(blank=True, help_text="Its sandbox, as JSON.")),
                (
                    "copied",
                    models.JSONField(
                        default=list, help_text="The customers whose records are in it."
                    ),
                ),
                (
                    "sequence",
                    models.PositiveIntegerField(default=0, help_text="Its conversation's."),
                ),
            ],
            options={
                "default_permissions": ("view",),
            },
        ),
        migrations.CreateModel(
            name="MailSettings",
            fields=[],
            options={
                "verbose_name": "mail",
                "verbose_name_plural": "mail",
                "proxy": True,
                "default_permissions": ("view", "change"),
                "indexes": [],
                "constraints": [],
            },
            bases=("orders.sitesettings",),
        ),
        migrations.CreateModel(
            name="ModelSettings",
            fields=[],
            options={
                "verbose_name": "model",
                "verbose_name_plural": "model",
                "proxy": True,
                "default_permissions": ("view", "change"),
                "indexes": [],
                "constraints": [],
            },
            bases=("orders.sitesettings",),
        ),
        migrations.CreateModel(
            name="ShopBasics",
            fields=[],
            options={
                "verbose_name": "shop basics",
                "verbose_name_plural": "shop basics",
                "proxy": True,
                "default_permissions": ("view", "change"),
                "indexes": [],
                "constraints": [],
            },
            bases=("orders.sitesettings",),
        ),
        migrations.AddField(
            model_name="play",
            name="without_draft",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="replay",
            name="draft",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="orders.skillversion",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="suggested_in",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="suggestions",
                to="tickets.conversation",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="suggested_on",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="suggestions",
                to="tickets.ticket",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("order_key", ""), ("outcome", "handed_off")),
                fields=["created_at"],
                name="handoffs_about_no_order",
            ),
        ),
        migrations.AddField(
            model_name="articledraft",
            name="article",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="tickets.article"
            ),
        ),
        migrations.AddField(
            model_name="openquestion",
            name="conversation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tickets.conversation",
            ),
        ),
        migrations.AddField(
            model_name="openquestion",
            name="run",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="open_question",
                to="agent.run",
            ),
        ),
        migrations.AddField(
            model_name="topic",
            name="article",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="tickets.article",
            ),
        ),
        migrations.AddField(
            model_name="openquestion",
            name="topic",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="questions",
                to="agent.topic",
            ),
        ),
        migrations.AddField(
            model_name="articledraft",
            name="topic",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="agent.topic"
            ),
        ),
        migrations.AddField(
            model_name="trial",
            name="customer",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="orders.customer",
            ),
        ),
        migrations.AddField(
            model_name="trial",
            name="staff",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddIndex(
            model_name="openquestion",
            index=models.Index(
                fields=["asked_at", "topic", "is_answered", "conversation"], name="questions_by_age"
            ),
        ),
    ]
