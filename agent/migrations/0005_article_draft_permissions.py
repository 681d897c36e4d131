from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("agent", "0004_setup_and_trials"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="articledraft",
            options={"default_permissions": ("view", "change")},
        ),
    ]
