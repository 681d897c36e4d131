from typing import Any

from django.db import migrations


def edit_only_where_both_were_allowed(apps: Any, schema_editor: object) -> None:
    """A shop that had narrowed its other changes must not find that items can now be changed."""
    for policy in apps.get_model("orders", "ShopPolicy").objects.all():
        policy.edit_statuses = [s for s in policy.cancel_statuses if s in policy.address_statuses]
        policy.save()


def add_product_syncs(apps: Any, schema_editor: object) -> None:
    for store in apps.get_model("orders", "Store").objects.all():
        apps.get_model("orders", "ProductSync").objects.create(store_id=store.pk)


class Migration(migrations.Migration):
    dependencies = [("orders", "0008_catalogue_returns_and_skills")]

    operations = [
        migrations.RunPython(edit_only_where_both_were_allowed, migrations.RunPython.noop),
        migrations.RunPython(add_product_syncs, migrations.RunPython.noop),
    ]
