from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0009_edits_and_product_syncs"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="storerefund",
            name="failure_told",
        ),
    ]
