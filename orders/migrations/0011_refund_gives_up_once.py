from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0010_mcp_secret_url"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="storerefund",
            name="failure_told",
        ),
    ]
