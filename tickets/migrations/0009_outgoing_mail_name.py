from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("tickets", "0008_claims_and_staff_desk"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="mail",
            options={"verbose_name": "outgoing mail", "verbose_name_plural": "outgoing mail"},
        ),
    ]
