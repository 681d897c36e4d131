from typing import Any

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import orders.models.policy


def edit_only_where_both_were_allowed(apps: Any, schema_editor: Any) -> None:
    """A shop that had narrowed its other changes must not find that items can now be changed."""
    for policy in apps.get_model("orders", "ShopPolicy").objects.all():
        policy.edit_statuses = [s for s in policy.cancel_statuses if s in policy.address_statuses]
        policy.save()


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0007_change_kinds"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="order",
            name="note",
            field=models.TextField(
                blank=True, help_text="The order's customer may be told what it says."
            ),
        ),
        migrations.AddField(
            model_name="order",
            name="payment_method",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="difference",
            field=models.DecimalField(decimal_places=3, max_digits=15, null=True),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="former_items",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="problem",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="progress",
            field=models.CharField(
                blank=True,
                choices=[
                    ("approved", "Approved"),
                    ("on_its_way", "On its way"),
                    ("received", "Received"),
                    ("refunded", "Refunded"),
                    ("completed", "Completed"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="progress_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="replacements",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="terms",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="shoppolicy",
            name="edit_statuses",
            field=models.JSONField(
                blank=True,
                default=orders.models.policy.before_shipping,
                verbose_name="its items can be changed while it is",
            ),
        ),
        migrations.AddField(
            model_name="shoppolicy",
            name="final_sale",
            field=models.TextField(
                blank=True,
                default="final sale",
                help_text="SKUs, product tags, or words in an item's name, between commas or on their own lines.",
                verbose_name="items that cannot be returned",
            ),
        ),
        migrations.AddField(
            model_name="shoppolicy",
            name="holiday_orders_from",
            field=models.DateField(blank=True, null=True, verbose_name="for orders placed from"),
        ),
        migrations.AddField(
            model_name="shoppolicy",
            name="holiday_orders_to",
            field=models.DateField(blank=True, null=True, verbose_name="to"),
        ),
        migrations.AddField(
            model_name="shoppolicy",
            name="holiday_returns_until",
            field=models.DateField(blank=True, null=True, verbose_name="returns are open until"),
        ),
        migrations.AddField(
            model_name="shoppolicy",
            name="photo_problems",
            field=models.JSONField(
                blank=True,
                default=orders.models.policy.visible_problems,
                verbose_name="ask for a photo of goods that are",
            ),
        ),
        migrations.AddField(
            model_name="shoppolicy",
            name="return_fee",
            field=models.DecimalField(
                blank=True,
                decimal_places=2,
                help_text="Taken off a refund, in the order's currency. Enter 0 if returns are free. If it is empty, customers are told what the items are worth, but no amount is promised.",
                max_digits=14,
                null=True,
                validators=[django.core.validators.MinValueValidator(0)],
            ),
        ),
        migrations.AddField(
            model_name="shoppolicy",
            name="return_instructions",
            field=models.TextField(
                blank=True,
                help_text="How to pack and send a return. Customers get this once it is accepted.",
                max_length=2000,
            ),
        ),
        migrations.AddField(
            model_name="shoppolicy",
            name="return_url",
            field=models.CharField(
                blank=True,
                help_text="A link that customers get with the instructions. {order} in it becomes the order's number.",
                max_length=500,
                validators=[django.core.validators.URLValidator(["http", "https"])],
                verbose_name="label or returns portal",
            ),
        ),
        migrations.AddField(
            model_name="shoppolicy",
            name="store_credit_bonus",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="Enter 0 to offer store credit with no bonus. If it is empty, store credit is not offered, and staff decide when a customer asks for it.",
                null=True,
                validators=[django.core.validators.MaxValueValidator(100)],
                verbose_name="store credit bonus, in percent",
            ),
        ),
        migrations.CreateModel(
            name="Product",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=300)),
                ("description", models.TextField(blank=True)),
                (
                    "url",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[django.core.validators.URLValidator(["http", "https"])],
                        verbose_name="page",
                    ),
                ),
                ("currency", models.CharField(blank=True, max_length=3)),
                ("tags", models.JSONField(blank=True, default=list)),
                (
                    "is_for_sale",
                    models.BooleanField(
                        default=True,
                        help_text="Customers are not told of a product that is not.",
                        verbose_name="for sale",
                    ),
                ),
                (
                    "external_id",
                    models.CharField(blank=True, db_index=True, editable=False, max_length=64),
                ),
                (
                    "store",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="products",
                        to="orders.store",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoreRefund",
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
                ("amount", models.DecimalField(decimal_places=3, max_digits=15)),
                (
                    "sent_at",
                    models.DateTimeField(
                        help_text="From then on, the store may have paid it.", null=True
                    ),
                ),
                (
                    "change",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="store_refund",
                        to="orders.orderchange",
                    ),
                ),
                (
                    "issued_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Variant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "sku",
                    models.CharField(blank=True, db_index=True, max_length=200, verbose_name="SKU"),
                ),
                ("options", models.JSONField(blank=True, default=list)),
                ("key", models.CharField(db_index=True, editable=False, max_length=500)),
                (
                    "price",
                    models.DecimalField(blank=True, decimal_places=3, max_digits=15, null=True),
                ),
                (
                    "stock",
                    models.IntegerField(
                        blank=True, help_text="Empty if it is not counted.", null=True
                    ),
                ),
                (
                    "available",
                    models.BooleanField(
                        blank=True,
                        help_text="Whether it is in stock, if it is not counted.",
                        null=True,
                    ),
                ),
                ("external_id", models.CharField(blank=True, editable=False, max_length=64)),
                (
                    "product",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="variants",
                        to="orders.product",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.RunPython(edit_only_where_both_were_allowed, migrations.RunPython.noop),
    ]
