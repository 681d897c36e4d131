import uuid
from decimal import Decimal

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import orders.models.imports
import orders.models.policy


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Event",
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
                        choices=[
                            ("change_decided", "Change Decided"),
                            ("change_needs_staff", "Change Needs Staff"),
                            ("handed_back", "Handed Back"),
                            ("ticket_opened", "Ticket Opened"),
                            ("customer_replied", "Customer Replied"),
                            ("parcel_changed", "Parcel Changed"),
                            ("export_customer", "Export Customer"),
                            ("erase_customer", "Erase Customer"),
                        ],
                        max_length=30,
                    ),
                ),
                ("subject", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Outage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.CharField(max_length=200, unique=True)),
                ("cause", models.CharField(max_length=500)),
                ("since", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="ShopPolicy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "cancel_statuses",
                    models.JSONField(
                        blank=True,
                        default=orders.models.policy.before_shipping,
                        verbose_name="an order can be cancelled while it is",
                    ),
                ),
                (
                    "address_statuses",
                    models.JSONField(
                        blank=True,
                        default=orders.models.policy.before_shipping,
                        verbose_name="its address can be changed while it is",
                    ),
                ),
                (
                    "return_statuses",
                    models.JSONField(
                        blank=True,
                        default=orders.models.policy.after_delivery,
                        verbose_name="it can be returned once it is",
                    ),
                ),
                (
                    "return_window_days",
                    models.PositiveSmallIntegerField(
                        default=30, help_text="Counted from delivery."
                    ),
                ),
                (
                    "approve_above",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("200"),
                        help_text="Staff approve a change that concerns more than this, in the order's currency.",
                        max_digits=14,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                (
                    "stalled_after_days",
                    models.PositiveSmallIntegerField(
                        default=7,
                        help_text="A parcel on its way with no scan for this many days has stalled.",
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "ship_within_days",
                    models.PositiveSmallIntegerField(
                        default=14,
                        help_text="An order that is still being prepared after this many days is overdue.",
                        validators=[django.core.validators.MinValueValidator(1)],
                    ),
                ),
                (
                    "handoff_topics",
                    models.TextField(
                        blank=True,
                        default="chargeback*, charge back, dispute the charge, tolak bayar, sanggah transaksi, tra soát, 拒付\nlegal, lawyer*, attorney*, solicitor*, lawsuit*, sue you, suing, small claims, pengacara, hukum, luật sư, khởi kiện, 律师, 律師, 起诉, 起訴, 法律\ninjur*, hurt me, hurt my, burned my, burnt my, cut my, electric shock, caught fire, cedera, terluka, bị thương, 受伤, 受傷",
                        help_text="Words or phrases, between commas or on their own lines. * matches any ending.",
                        verbose_name="topics that always go to a person",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "shop policy",
            },
        ),
        migrations.CreateModel(
            name="Store",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("platform", models.CharField(max_length=20)),
                ("address", models.CharField(max_length=200)),
                (
                    "key",
                    models.CharField(
                        blank=True, max_length=200, verbose_name="client ID or consumer key"
                    ),
                ),
                ("secret", models.CharField(editable=False, max_length=200)),
                ("webhook_secret", models.CharField(editable=False, max_length=200)),
                ("webhook_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "writes_back",
                    models.BooleanField(
                        default=False,
                        help_text="Agreed cancellations and new addresses are sent to the store, with no refund. While this is off, each one becomes a task for staff.",
                        verbose_name="make changes in the store",
                    ),
                ),
                ("token", models.TextField(editable=False)),
                ("token_expires_at", models.DateTimeField(editable=False, null=True)),
                (
                    "synced_at",
                    models.DateTimeField(editable=False, null=True, verbose_name="last sync"),
                ),
                (
                    "sync_due_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                ("sync_began_at", models.DateTimeField(editable=False, null=True)),
                ("sync_cursor", models.TextField(editable=False)),
                (
                    "sync_lease_until",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Watch",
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
                    "key",
                    models.CharField(max_length=200, unique=True, verbose_name="tracking number"),
                ),
                (
                    "tracker_id",
                    models.CharField(
                        blank=True, db_index=True, max_length=100, verbose_name="tracker"
                    ),
                ),
                (
                    "version",
                    models.DateTimeField(
                        help_text="Of the newest news, by EasyPost's clock.", null=True
                    ),
                ),
            ],
            options={
                "verbose_name": "followed parcel",
            },
        ),
        migrations.CreateModel(
            name="Webhook",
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
                ("event", models.CharField(max_length=100)),
                ("body", models.TextField()),
            ],
            options={
                "verbose_name": "outgoing webhook",
            },
        ),
        migrations.CreateModel(
            name="Customer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("email", models.EmailField(blank=True, db_index=True, max_length=254)),
                ("name", models.CharField(blank=True, max_length=200)),
                (
                    "is_demo",
                    models.BooleanField(
                        default=False,
                        help_text="In demo mode, anyone can chat as this customer.",
                        verbose_name="demo data",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("email", ""), _negated=True),
                        fields=("email",),
                        name="one_customer_per_email",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Order",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.CharField(max_length=64)),
                ("key", models.CharField(editable=False, max_length=200, unique=True)),
                ("contact_name", models.CharField(blank=True, max_length=200)),
                ("contact_phone", models.CharField(blank=True, max_length=50)),
                ("placed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("processing", "Processing"),
                            ("shipped", "Shipped"),
                            ("delivered", "Delivered"),
                            ("cancelled", "Cancelled"),
                            ("returned", "Returned"),
                            ("refunded", "Refunded"),
                        ],
                        default="pending",
                        max_length=20,
                    ),
                ),
                ("currency", models.CharField(blank=True, max_length=3)),
                (
                    "total",
                    models.DecimalField(blank=True, decimal_places=3, max_digits=15, null=True),
                ),
                (
                    "ship_name",
                    models.CharField(blank=True, max_length=200, verbose_name="recipient"),
                ),
                (
                    "ship_line1",
                    models.CharField(blank=True, max_length=200, verbose_name="address line 1"),
                ),
                (
                    "ship_line2",
                    models.CharField(blank=True, max_length=200, verbose_name="address line 2"),
                ),
                ("ship_city", models.CharField(blank=True, max_length=200, verbose_name="city")),
                (
                    "ship_region",
                    models.CharField(blank=True, max_length=200, verbose_name="region"),
                ),
                (
                    "ship_postal_code",
                    models.CharField(blank=True, max_length=200, verbose_name="postal code"),
                ),
                (
                    "ship_country",
                    models.CharField(blank=True, max_length=200, verbose_name="country"),
                ),
                (
                    "external_id",
                    models.CharField(blank=True, db_index=True, editable=False, max_length=64),
                ),
                (
                    "updated_at",
                    models.DateTimeField(
                        editable=False, help_text="By its source's clock.", null=True
                    ),
                ),
                (
                    "as_of",
                    models.DateTimeField(
                        editable=False, help_text="The newest date in any record of it.", null=True
                    ),
                ),
                (
                    "first_seen_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
                (
                    "is_erased",
                    models.BooleanField(
                        default=False,
                        editable=False,
                        help_text="Its customer was erased, so no record changes it.",
                    ),
                ),
                (
                    "customer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="orders",
                        to="orders.customer",
                    ),
                ),
                (
                    "store",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="orders",
                        to="orders.store",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sku", models.CharField(blank=True, max_length=200, verbose_name="SKU")),
                ("name", models.CharField(blank=True, max_length=500)),
                ("quantity", models.PositiveIntegerField(default=1)),
                (
                    "unit_price",
                    models.DecimalField(blank=True, decimal_places=3, max_digits=15, null=True),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="OrderChange",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "origin",
                    models.UUIDField(
                        db_index=True, help_text="The conversation that can confirm it."
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("cancellation", "Cancellation"),
                            ("address", "Address"),
                            ("return", "Return"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("proposed", "Proposed"),
                            ("requested", "Requested"),
                            ("sending", "Sending"),
                            ("to_make", "To make"),
                            ("done", "Done"),
                            ("declined", "Declined"),
                            ("stopped", "Stopped"),
                            ("withdrawn", "Withdrawn"),
                            ("expired", "Expired"),
                        ],
                        default="proposed",
                        max_length=20,
                    ),
                ),
                ("amount", models.DecimalField(decimal_places=3, max_digits=15, null=True)),
                ("address", models.JSONField(default=dict)),
                ("former_address", models.JSONField(default=dict)),
                ("items", models.JSONField(default=list)),
                ("reason", models.TextField(blank=True)),
                ("resolution", models.CharField(blank=True, max_length=20)),
                ("expires_at", models.DateTimeField()),
                ("confirmed_at", models.DateTimeField(null=True)),
                ("decided_at", models.DateTimeField(null=True)),
                ("note", models.TextField(blank=True, verbose_name="note to the customer")),
                (
                    "trouble",
                    models.TextField(
                        blank=True, help_text="How its store refused or contradicts it."
                    ),
                ),
                (
                    "customer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="orders.customer",
                    ),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="changes",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "ordering": ["confirmed_at"],
            },
        ),
        migrations.CreateModel(
            name="OrderImport",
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
                ("name", models.CharField(max_length=255, verbose_name="file")),
                ("file", models.FileField(upload_to=orders.models.imports.upload_path)),
                ("options", models.JSONField(default=dict)),
                ("total", models.PositiveIntegerField(default=0)),
                ("saved_to_line", models.PositiveIntegerField(default=0)),
                ("counts", models.JSONField(default=dict)),
                ("problems", models.JSONField(default=list)),
                ("unknown_statuses", models.JSONField(default=dict)),
                ("notes", models.JSONField(default=list)),
                (
                    "uploaded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Refund",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(blank=True, null=True)),
                ("amount", models.DecimalField(decimal_places=3, max_digits=15)),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="refunds",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "ordering": ["at", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Shipment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("carrier", models.CharField(blank=True, max_length=200)),
                ("tracking_number", models.CharField(blank=True, max_length=100)),
                ("key", models.CharField(db_index=True, editable=False, max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("label_created", "Label created"),
                            ("in_transit", "In transit"),
                            ("out_for_delivery", "Out for delivery"),
                            ("ready_for_pickup", "Ready for pickup"),
                            ("delivered", "Delivered"),
                            ("delivery_failed", "Delivery failed"),
                            ("returned_to_sender", "Returned to sender"),
                            ("lost", "Lost"),
                            ("damaged", "Damaged"),
                            ("unknown", "Unknown"),
                        ],
                        default="unknown",
                        max_length=20,
                    ),
                ),
                ("estimated_delivery", models.DateField(blank=True, null=True)),
                (
                    "tracking_url",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[django.core.validators.URLValidator(["http", "https"])],
                        verbose_name="tracking link",
                    ),
                ),
                (
                    "tracker_id",
                    models.CharField(blank=True, db_index=True, editable=False, max_length=100),
                ),
                (
                    "checked_at",
                    models.DateTimeField(
                        editable=False,
                        help_text="When the carrier was last heard about it.",
                        null=True,
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="shipments",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="TrackingEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("label_created", "Label created"),
                            ("in_transit", "In transit"),
                            ("out_for_delivery", "Out for delivery"),
                            ("ready_for_pickup", "Ready for pickup"),
                            ("delivered", "Delivered"),
                            ("delivery_failed", "Delivery failed"),
                            ("returned_to_sender", "Returned to sender"),
                            ("lost", "Lost"),
                            ("damaged", "Damaged"),
                            ("unknown", "Unknown"),
                        ],
                        max_length=20,
                    ),
                ),
                ("location", models.CharField(blank=True, max_length=200)),
                ("description", models.CharField(blank=True, max_length=500)),
                (
                    "shipment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="orders.shipment",
                    ),
                ),
            ],
            options={
                "ordering": ["at", "pk"],
            },
        ),
        migrations.CreateModel(
            name="WriteBack",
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
                    "sent_at",
                    models.DateTimeField(
                        help_text="From then on, the store may have it.", null=True
                    ),
                ),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="write_backs",
                        to="orders.orderchange",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Fulfilment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("external_id", models.CharField(max_length=64)),
                ("updated_at", models.DateTimeField()),
                ("parcels", models.JSONField(default=list)),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fulfilments",
                        to="orders.order",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("order", "external_id"), name="one_row_per_fulfilment"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="StoreUpdate",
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
                ("topic", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64)),
                ("body", models.BinaryField(default=b"")),
                ("waits_for", models.CharField(blank=True, db_index=True, max_length=64)),
                ("outcome", models.CharField(blank=True, max_length=300)),
                (
                    "store",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="updates",
                        to="orders.store",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("store", "digest"), name="one_update_per_delivery"
                    )
                ],
            },
        ),
    ]
