from typing import Any

import django.utils.timezone
from django.db import migrations, models


def note_what_was_imported(apps: Any, schema_editor: Any) -> None:
    """An article that the activity log does not mention is as an import left it."""
    entries = apps.get_model("admin", "LogEntry").objects.filter(
        content_type__app_label="tickets", content_type__model="article"
    )
    edited = set(entries.values_list("object_id", flat=True))
    articles = apps.get_model("tickets", "Article").objects
    for fields in articles.values("pk", "title", "body", "url", "other_ways_to_ask", "published"):
        if str(pk := fields.pop("pk")) not in edited:
            articles.filter(pk=pk).update(imported=fields)


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("tickets", "0004_tickets_by_age"),
    ]

    operations = [
        migrations.CreateModel(
            name="ErasedChat",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                (
                    "erased_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
            ],
        ),
        migrations.AddField(
            model_name="article",
            name="imported",
            field=models.JSONField(default=dict, editable=False),
        ),
        migrations.RunPython(note_what_was_imported, migrations.RunPython.noop),
    ]
