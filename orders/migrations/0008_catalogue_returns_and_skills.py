import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import config.lib.encryption
import orders.models.policy


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0007_change_kinds"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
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
        migrations.CreateModel(
            name="SiteSettings",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time_zone", models.CharField(blank=True, max_length=64)),
                ("currency", models.CharField(blank=True, max_length=3)),
                ("model_address", models.CharField(blank=True, max_length=500)),
                ("model_key", config.lib.encryption.EncryptedField(blank=True)),
                ("model_name", models.CharField(blank=True, max_length=200)),
                ("model_protocol", models.CharField(blank=True, max_length=20)),
                ("model_claim_check", models.BooleanField(blank=True, null=True)),
                ("sender", models.CharField(blank=True, max_length=254)),
                ("smtp_host", models.CharField(blank=True, max_length=253)),
                ("smtp_port", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "smtp_security",
                    models.CharField(
                        choices=[
                            ("starttls", "STARTTLS"),
                            ("tls", "SSL/TLS"),
                            ("none", "None (not encrypted)"),
                        ],
                        default="starttls",
                        max_length=10,
                    ),
                ),
                ("smtp_user", models.CharField(blank=True, max_length=254)),
                ("smtp_password", config.lib.encryption.EncryptedField(blank=True)),
                ("imap_host", models.CharField(blank=True, max_length=253)),
                ("imap_port", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "imap_security",
                    models.CharField(
                        choices=[
                            ("starttls", "STARTTLS"),
                            ("tls", "SSL/TLS"),
                            ("none", "None (not encrypted)"),
                        ],
                        default="tls",
                        max_length=10,
                    ),
                ),
                ("imap_user", models.CharField(blank=True, max_length=254)),
                ("imap_password", config.lib.encryption.EncryptedField(blank=True)),
                ("last_tests", models.JSONField(default=dict, editable=False)),
            ],
            options={
                "verbose_name": "site settings",
                "verbose_name_plural": "site settings",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Skill",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("action", "Action"), ("procedure", "Procedure")], max_length=10
                    ),
                ),
                ("name", models.CharField(max_length=50)),
                ("secrets", config.lib.encryption.EncryptedField(blank=True)),
            ],
            options={
                "verbose_name": "action or procedure",
                "verbose_name_plural": "actions and procedures",
                "ordering": ["kind", "name"],
            },
        ),
        migrations.CreateModel(
            name="ProductImport",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("orders.orderimport",),
        ),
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
            name="answer",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="bonus",
            field=models.DecimalField(decimal_places=3, max_digits=15, null=True),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="difference",
            field=models.DecimalField(decimal_places=3, max_digits=15, null=True),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="exception_reason",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="exceptions",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="fee",
            field=models.DecimalField(decimal_places=3, max_digits=15, null=True),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="former_items",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="inputs",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="made_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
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
            name="question",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="replacements",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="title",
            field=models.CharField(blank=True, max_length=80),
        ),
        migrations.AddField(
            model_name="orderimport",
            name="holds",
            field=models.CharField(
                choices=[("orders", "Orders"), ("products", "Products")],
                default="orders",
                max_length=10,
            ),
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
        migrations.AlterField(
            model_name="orderchange",
            name="order",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="changes",
                to="orders.order",
            ),
        ),
        migrations.AlterField(
            model_name="orderchange",
            name="origin",
            field=models.UUIDField(
                db_index=True,
                help_text="Its conversation. Staff can make one with none.",
                null=True,
            ),
        ),
        migrations.AlterField(
            model_name="store",
            name="writes_back",
            field=models.BooleanField(
                default=False,
                help_text="Agreed cancellations, new addresses and changes of items are sent to the store, and staff can issue a refund from its ticket. No money moves without their click. While this is off, each one becomes a task for staff.",
                verbose_name="make changes in the store",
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
                (
                    "key",
                    models.CharField(db_index=True, default="", editable=False, max_length=500),
                ),
                ("description", models.TextField(blank=True)),
                (
                    "url",
                    models.CharField(
                        blank=True,
                        db_index=True,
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
                    "handle",
                    models.CharField(blank=True, db_index=True, editable=False, max_length=255),
                ),
                ("read_at", models.DateTimeField(editable=False, null=True)),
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
            name="ProductSync",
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
                ("cursor", models.TextField()),
                ("began_at", models.DateTimeField(null=True)),
                ("is_whole", models.BooleanField(default=True)),
                ("synced_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("whole_due_at", models.DateTimeField(null=True)),
                (
                    "store",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="product_sync",
                        to="orders.store",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SkillVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("definition", models.JSONField()),
                ("is_from_operator", models.BooleanField(default=False)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="saved"),
                ),
                ("published_at", models.DateTimeField(null=True, verbose_name="first published")),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "skill",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="orders.skill",
                    ),
                ),
            ],
            options={
                "ordering": ["skill", "-number"],
            },
        ),
        migrations.AddField(
            model_name="skill",
            name="draft",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="orders.skillversion",
            ),
        ),
        migrations.AddField(
            model_name="skill",
            name="live",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="orders.skillversion",
            ),
        ),
        migrations.AddField(
            model_name="orderchange",
            name="skill",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="orders.skillversion",
            ),
        ),
        migrations.CreateModel(
            name="Spelling",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=40)),
                ("word", models.CharField(max_length=40)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("key", "word"), name="spelling_word")
                ],
            },
        ),
        migrations.CreateModel(
            name="StaleProduct",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reference", models.CharField(max_length=100)),
                ("asked_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "store",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stale_products",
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
                    "refunded_before",
                    models.DecimalField(decimal_places=3, max_digits=15, null=True),
                ),
                ("failure_told", models.BooleanField(default=False)),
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
        migrations.CreateModel(
            name="ProductWord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("word", models.CharField(max_length=40)),
                ("weight", models.SmallIntegerField()),
                (
                    "product",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="words",
                        to="orders.product",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["word", "-weight", "product"], name="word_products")
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("product", "word"), name="product_word")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="skillversion",
            constraint=models.UniqueConstraint(
                fields=("skill", "number"), name="one_version_a_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="skill",
            constraint=models.UniqueConstraint(fields=("kind", "name"), name="one_skill_a_name"),
        ),
        migrations.AddConstraint(
            model_name="staleproduct",
            constraint=models.UniqueConstraint(
                fields=("store", "reference"), name="one_row_per_stale_product"
            ),
        ),
    ]
