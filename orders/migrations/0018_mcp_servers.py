from django.db import migrations, models

import config.lib.encryption


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0017_skills"),
    ]

    operations = [
        migrations.CreateModel(
            name="McpServer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.CharField(max_length=500, unique=True, verbose_name="address")),
                ("token", config.lib.encryption.EncryptedField(blank=True)),
                ("tools", models.JSONField(default=list)),
                ("listed_at", models.DateTimeField(null=True)),
                ("fault", models.TextField(blank=True)),
            ],
            options={
                "verbose_name": "MCP server",
                "ordering": ["url"],
            },
        ),
    ]
