import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import tickets.models.widget


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("orders", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Allowance",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("used", models.PositiveIntegerField(default=0)),
                ("resets_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Article",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "title",
                    models.CharField(help_text="Customers see it with the answer.", max_length=300),
                ),
                (
                    "body",
                    models.TextField(
                        help_text="Markdown. In a long article, give each topic its own heading.",
                        validators=[django.core.validators.MaxLengthValidator(100000)],
                    ),
                ),
                (
                    "url",
                    models.CharField(
                        blank=True,
                        help_text="Where customers can read all of it.",
                        max_length=500,
                        validators=[django.core.validators.URLValidator(schemes=["http", "https"])],
                        verbose_name="public URL",
                    ),
                ),
                (
                    "other_ways_to_ask",
                    models.TextField(
                        blank=True,
                        help_text="Questions that this article answers, in customers' words. One on each line.",
                        validators=[django.core.validators.MaxLengthValidator(5000)],
                    ),
                ),
                (
                    "published",
                    models.BooleanField(
                        default=True, help_text="The agent uses no other articles."
                    ),
                ),
                (
                    "is_demo",
                    models.BooleanField(default=False, editable=False, verbose_name="demo data"),
                ),
                ("source", models.TextField(blank=True, editable=False)),
                ("updated_at", models.DateTimeField(auto_now=True, verbose_name="updated")),
            ],
            options={
                "verbose_name": "help article",
            },
        ),
        migrations.CreateModel(
            name="DeskSettings",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "agent",
                    models.CharField(
                        choices=[
                            ("on", "On: the agent answers"),
                            (
                                "draft",
                                "Draft: it proposes replies for staff to send, and changes nothing",
                            ),
                            ("off", "Off: every message goes to staff"),
                        ],
                        default="on",
                        max_length=10,
                    ),
                ),
                (
                    "daily_token_budget",
                    models.PositiveBigIntegerField(
                        blank=True,
                        help_text="Past it, playbooks go on and the rest goes to staff. Empty means no limit.",
                        null=True,
                    ),
                ),
            ],
            options={
                "verbose_name": "agent and opening hours",
                "verbose_name_plural": "agent and opening hours",
            },
        ),
        migrations.CreateModel(
            name="SavedReply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "title",
                    models.CharField(help_text="Only staff see it.", max_length=80, unique=True),
                ),
                (
                    "text",
                    models.TextField(
                        help_text="It goes into the reply box, to be edited before it is sent.",
                        max_length=4000,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "saved replies",
                "ordering": ["title"],
            },
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=40, unique=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="TicketSettings",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "urgent_hours",
                    models.PositiveSmallIntegerField(
                        default=2,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="urgent",
                    ),
                ),
                (
                    "high_hours",
                    models.PositiveSmallIntegerField(
                        default=4,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="high",
                    ),
                ),
                (
                    "normal_hours",
                    models.PositiveSmallIntegerField(
                        default=8,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="normal",
                    ),
                ),
                (
                    "low_hours",
                    models.PositiveSmallIntegerField(
                        default=24,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="low",
                    ),
                ),
                (
                    "alert_email",
                    models.EmailField(
                        blank=True,
                        help_text="Overdue tickets are mailed here and to their owners. If empty, to the managers.",
                        max_length=254,
                    ),
                ),
                (
                    "remind_after_days",
                    models.PositiveSmallIntegerField(
                        default=3,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "close_after_days",
                    models.PositiveSmallIntegerField(
                        default=4,
                        help_text="Counted from the reminder.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "send_drafts",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="For tickets from a chat or from staff. Any other draft waits on its ticket.",
                        verbose_name="mail the draft at once for",
                    ),
                ),
                (
                    "hold_mail",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="Such a mail gets a ticket with a draft. The agent answers any other at once.",
                        verbose_name="leave email to staff for",
                    ),
                ),
                (
                    "watch_parcels",
                    models.BooleanField(
                        default=True, verbose_name="open tickets for parcels in trouble"
                    ),
                ),
                (
                    "tell_customers_first",
                    models.BooleanField(
                        default=False,
                        help_text="Mail the customer what the watch found, before they ask.",
                    ),
                ),
                (
                    "pickup_after_days",
                    models.PositiveSmallIntegerField(
                        default=2,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="days at a pickup point",
                    ),
                ),
                (
                    "watch_daily_limit",
                    models.PositiveSmallIntegerField(
                        default=100,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                        verbose_name="most tickets a day",
                    ),
                ),
            ],
            options={
                "verbose_name": "ticket automation",
                "verbose_name_plural": "ticket automation",
            },
        ),
        migrations.CreateModel(
            name="WidgetSettings",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(default="Help with your order", max_length=40)),
                (
                    "colour",
                    models.CharField(
                        default="#0f6b5c",
                        help_text="Text on it is black or white, whichever is easier to read.",
                        max_length=7,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^#[0-9a-fA-F]{6}\\Z", "Write a colour such as #0f6b5c."
                            )
                        ],
                    ),
                ),
                (
                    "greeting",
                    models.TextField(
                        default="Hello! Ask me where your order is.",
                        validators=[django.core.validators.MaxLengthValidator(500)],
                    ),
                ),
                (
                    "suggested_questions",
                    models.TextField(
                        blank=True,
                        default="Where is my order?\nI want to return an item\nCancel my order",
                        help_text="One on each line. They are buttons under the greeting.",
                        validators=[django.core.validators.MaxLengthValidator(500)],
                    ),
                ),
                (
                    "allowed_origins",
                    models.TextField(
                        blank=True,
                        help_text="The sites that may show the widget, one on each line: https://shop.example",
                        validators=[
                            django.core.validators.MaxLengthValidator(2000),
                            tickets.models.widget.validate_origins,
                        ],
                    ),
                ),
                (
                    "allowed_link_hosts",
                    models.TextField(
                        blank=True,
                        help_text="Replies link to the sites above and to these hosts, one on each line. Any other address stays plain text.",
                        validators=[tickets.models.widget.validate_hosts],
                    ),
                ),
            ],
            options={
                "verbose_name": "chat widget",
                "verbose_name_plural": "chat widget",
            },
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("channel", models.CharField(max_length=20)),
                (
                    "subject",
                    models.CharField(blank=True, help_text="Of its emails.", max_length=200),
                ),
                (
                    "is_demo",
                    models.BooleanField(default=False, editable=False, verbose_name="demo data"),
                ),
                (
                    "verified_until",
                    models.DateTimeField(
                        editable=False,
                        help_text="For a guest who typed a code, and cannot sign out.",
                        null=True,
                    ),
                ),
                (
                    "visitor",
                    models.CharField(
                        blank=True,
                        editable=False,
                        help_text="A hash of their network address.",
                        max_length=64,
                    ),
                ),
                ("language", models.CharField(blank=True, max_length=10)),
                ("needs_person", models.BooleanField(default=False, verbose_name="needs a person")),
                ("handoff_summary", models.TextField(blank=True)),
                (
                    "draft",
                    models.TextField(
                        blank=True, help_text="A reply that the agent proposes to staff."
                    ),
                ),
                (
                    "contact_email",
                    models.EmailField(
                        blank=True,
                        help_text="Typed by a visitor, for a reply. It proves nothing.",
                        max_length=254,
                    ),
                ),
                (
                    "rating",
                    models.CharField(
                        blank=True, choices=[("good", "Good"), ("bad", "Bad")], max_length=10
                    ),
                ),
                ("rating_comment", models.TextField(blank=True)),
                ("unanswered_since", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "last_message_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                ("resolved_at", models.DateTimeField(blank=True, null=True)),
                ("sequence", models.PositiveIntegerField(default=0, editable=False)),
                ("taken_over_at", models.PositiveIntegerField(default=0, editable=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "customer",
                    models.ForeignKey(
                        blank=True,
                        help_text="Set once the visitor has proved who they are.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="conversations",
                        to="orders.customer",
                    ),
                ),
                (
                    "looked_up",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Orders whose details the visitor knew.",
                        related_name="+",
                        to="orders.order",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        help_text="While a member of staff owns the conversation, the agent is silent.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EmailCode",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("expires_at", models.DateTimeField()),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                (
                    "conversation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tickets.conversation",
                    ),
                ),
                (
                    "customer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="orders.customer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Holiday",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("name", models.CharField(blank=True, max_length=100)),
                (
                    "desk",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="holidays",
                        to="tickets.desksettings",
                    ),
                ),
            ],
            options={
                "ordering": ["day"],
            },
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sequence", models.PositiveIntegerField()),
                (
                    "author",
                    models.CharField(
                        choices=[("customer", "Customer"), ("agent", "Agent"), ("staff", "Staff")],
                        max_length=10,
                    ),
                ),
                ("text", models.TextField()),
                ("cards", models.JSONField(blank=True, default=list)),
                ("receipts", models.JSONField(blank=True, default=list)),
                ("buttons", models.JSONField(blank=True, default=list)),
                ("is_aside", models.BooleanField(default=False)),
                ("client_id", models.CharField(blank=True, max_length=100)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="tickets.conversation",
                    ),
                ),
                (
                    "staff",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["sequence"],
            },
        ),
        migrations.CreateModel(
            name="Mail",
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
                ("to", models.EmailField(max_length=254)),
                ("subject", models.CharField(max_length=200)),
                (
                    "body",
                    models.TextField(
                        help_text="Emptied once it is sent or given up: it may hold a code."
                    ),
                ),
                (
                    "references",
                    models.JSONField(default=list, help_text="The ids before it, oldest first."),
                ),
                ("is_automatic", models.BooleanField(default=True)),
                ("provider_id", models.CharField(blank=True, db_index=True, max_length=250)),
                (
                    "conversation",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mails",
                        to="tickets.conversation",
                    ),
                ),
                (
                    "message",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mail_out",
                        to="tickets.message",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "outgoing mail",
            },
        ),
        migrations.CreateModel(
            name="IncomingMail",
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
                (
                    "key",
                    models.CharField(
                        help_text="Equal for a mail sent twice.", max_length=64, unique=True
                    ),
                ),
                ("source", models.CharField(max_length=20, verbose_name="came by")),
                ("sender", models.EmailField(blank=True, db_index=True, max_length=254)),
                ("subject", models.CharField(blank=True, max_length=200)),
                (
                    "header_id",
                    models.CharField(
                        blank=True, db_index=True, max_length=250, verbose_name="Message-ID"
                    ),
                ),
                ("references", models.JSONField(default=list)),
                (
                    "attachments",
                    models.JSONField(default=list, help_text="The name and size of each."),
                ),
                ("gist", models.TextField(blank=True, help_text="What the agent reads of it.")),
                (
                    "set_aside",
                    models.CharField(blank=True, max_length=300, verbose_name="set aside because"),
                ),
                (
                    "message",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mail_in",
                        to="tickets.message",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "incoming mail",
            },
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sequence", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("client_id", models.CharField(blank=True, max_length=100)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notes",
                        to="tickets.conversation",
                    ),
                ),
                (
                    "staff",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["sequence"],
            },
        ),
        migrations.CreateModel(
            name="OpeningHours",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "weekday",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Monday"),
                            (1, "Tuesday"),
                            (2, "Wednesday"),
                            (3, "Thursday"),
                            (4, "Friday"),
                            (5, "Saturday"),
                            (6, "Sunday"),
                        ]
                    ),
                ),
                ("opens", models.TimeField()),
                (
                    "closes",
                    models.TimeField(help_text="No later than it opens means on the next day."),
                ),
                (
                    "desk",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hours",
                        to="tickets.desksettings",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "opening hours",
                "ordering": ["weekday", "opens"],
            },
        ),
        migrations.CreateModel(
            name="OriginalMail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("content", models.BinaryField()),
                (
                    "mail",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="original",
                        to="tickets.incomingmail",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Photo",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("file", models.FileField(upload_to="photos")),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="photos",
                        to="tickets.message",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ticket",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("waiting", "Waiting for customer"),
                            ("resolved", "Resolved"),
                        ],
                        db_index=True,
                        default="open",
                        max_length=20,
                    ),
                ),
                (
                    "priority",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Low"), (2, "Normal"), (3, "High"), (4, "Urgent")], default=2
                    ),
                ),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("delivery", "Delivery"),
                            ("damage", "Damage"),
                            ("change", "Change or refund"),
                            ("other", "Other"),
                        ],
                        default="other",
                        max_length=20,
                    ),
                ),
                ("issue", models.TextField()),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("chat", "Chat"),
                            ("email", "Email"),
                            ("staff", "Staff"),
                            ("watch", "Parcel watch"),
                        ],
                        default="staff",
                        max_length=20,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "language",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("en", "English"),
                            ("id", "Bahasa Indonesia"),
                            ("vi", "Tiếng Việt"),
                            ("zh-hans", "简体中文"),
                            ("zh-hant", "繁體中文"),
                        ],
                        max_length=10,
                    ),
                ),
                ("summary", models.TextField(blank=True)),
                ("draft", models.TextField(blank=True)),
                (
                    "is_refiled",
                    models.BooleanField(
                        default=False, help_text="Triage set its category or order."
                    ),
                ),
                (
                    "trouble",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("unshipped", "Unshipped"),
                            ("late", "Late"),
                            ("stalled", "Stalled"),
                            ("delivery_failed", "Delivery failed"),
                            ("returned_to_sender", "Returned to sender"),
                            ("lost", "Lost"),
                            ("damaged", "Damaged"),
                            ("uncollected", "Uncollected"),
                            ("not_received", "Not received"),
                            ("return_refused", "Return refused"),
                            ("refund_missing", "Refund missing"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "whereabouts",
                    models.TextField(blank=True, help_text="Of the order, when last looked at."),
                ),
                (
                    "is_inherited",
                    models.BooleanField(default=False, help_text="It began before the import."),
                ),
                (
                    "due_at",
                    models.DateTimeField(
                        db_index=True, help_text="Empty if nothing is owed.", null=True
                    ),
                ),
                (
                    "time_left",
                    models.DurationField(help_text="While the clock is paused.", null=True),
                ),
                ("is_escalated", models.BooleanField(default=False)),
                ("status_since", models.DateTimeField(default=django.utils.timezone.now)),
                ("reminded_at", models.DateTimeField(null=True)),
                (
                    "closed_for",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("silence", "Silence"),
                            ("delivery", "Delivery"),
                            ("rule", "Rule"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "conversations",
                    models.ManyToManyField(
                        blank=True, related_name="tickets", to="tickets.conversation"
                    ),
                ),
                (
                    "customer",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tickets",
                        to="orders.customer",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tickets",
                        to="orders.order",
                    ),
                ),
                (
                    "origin",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tickets.conversation",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "parcel",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="orders.shipment",
                    ),
                ),
                (
                    "tags",
                    models.ManyToManyField(blank=True, related_name="tickets", to="tickets.tag"),
                ),
            ],
        ),
        migrations.AddField(
            model_name="incomingmail",
            name="opened_ticket",
            field=models.OneToOneField(
                help_text="Opened only because its thread had none.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="opened_for_mail",
                to="tickets.ticket",
            ),
        ),
        migrations.CreateModel(
            name="TicketEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("cause", models.CharField(blank=True, max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("opened", "opened the ticket"),
                            ("joined", "added another report of this problem"),
                            ("changed", "changed"),
                            ("commented", "commented"),
                            ("triaged", "summed it up"),
                            ("moved", "saw a change"),
                            ("told", "wrote to the customer"),
                            ("unreached", "had no address to write to"),
                            ("escalated", "escalated it"),
                            ("notified", "notified"),
                        ],
                        max_length=20,
                    ),
                ),
                ("field", models.CharField(blank=True, max_length=20)),
                ("old", models.TextField(blank=True)),
                ("new", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "staff",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "ticket",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="history",
                        to="tickets.ticket",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="TicketRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("active", models.BooleanField(default=True)),
                (
                    "position",
                    models.PositiveSmallIntegerField(default=10, help_text="Lower ones act first."),
                ),
                (
                    "when",
                    models.CharField(
                        choices=[
                            ("created", "A ticket is created"),
                            ("customer_replied", "The customer replies"),
                            ("parcel_changed", "The parcel changes"),
                            ("time_passed", "Time passes"),
                        ],
                        default="created",
                        max_length=20,
                    ),
                ),
                (
                    "hours",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="For “Time passes”: how long a ticket has had its status.",
                        null=True,
                    ),
                ),
                (
                    "if_status",
                    models.CharField(
                        blank=True,
                        choices=[("open", "Open"), ("waiting", "Waiting for customer")],
                        max_length=20,
                        verbose_name="status is",
                    ),
                ),
                (
                    "if_category",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("delivery", "Delivery"),
                            ("damage", "Damage"),
                            ("change", "Change or refund"),
                            ("other", "Other"),
                        ],
                        max_length=20,
                        verbose_name="category is",
                    ),
                ),
                (
                    "if_priority",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        choices=[(1, "Low"), (2, "Normal"), (3, "High"), (4, "Urgent")],
                        null=True,
                        verbose_name="priority is at least",
                    ),
                ),
                (
                    "if_source",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("chat", "Chat"),
                            ("email", "Email"),
                            ("staff", "Staff"),
                            ("watch", "Parcel watch"),
                        ],
                        max_length=20,
                        verbose_name="it came from",
                    ),
                ),
                (
                    "if_trouble",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("unshipped", "Unshipped"),
                            ("late", "Late"),
                            ("stalled", "Stalled"),
                            ("delivery_failed", "Delivery failed"),
                            ("returned_to_sender", "Returned to sender"),
                            ("lost", "Lost"),
                            ("damaged", "Damaged"),
                            ("uncollected", "Uncollected"),
                            ("not_received", "Not received"),
                            ("return_refused", "Return refused"),
                            ("refund_missing", "Refund missing"),
                        ],
                        max_length=20,
                        verbose_name="the trouble is",
                    ),
                ),
                (
                    "if_language",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("en", "English"),
                            ("id", "Bahasa Indonesia"),
                            ("vi", "Tiếng Việt"),
                            ("zh-hans", "简体中文"),
                            ("zh-hant", "繁體中文"),
                        ],
                        max_length=10,
                        verbose_name="language is",
                    ),
                ),
                (
                    "if_total_above",
                    models.DecimalField(
                        blank=True,
                        decimal_places=2,
                        max_digits=14,
                        null=True,
                        verbose_name="the order's total is above",
                    ),
                ),
                (
                    "if_words",
                    models.CharField(
                        blank=True,
                        help_text="Any of these, between commas, in the issue or in what the customer wrote.",
                        max_length=500,
                        verbose_name="it mentions",
                    ),
                ),
                (
                    "if_unassigned",
                    models.BooleanField(default=False, verbose_name="nobody owns it"),
                ),
                (
                    "set_priority",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        choices=[(1, "Low"), (2, "Normal"), (3, "High"), (4, "Urgent")],
                        null=True,
                    ),
                ),
                (
                    "reply",
                    models.TextField(
                        blank=True,
                        help_text="Sent as it stands, and once for a ticket.",
                        max_length=4000,
                    ),
                ),
                (
                    "notify",
                    models.EmailField(
                        blank=True,
                        help_text="This address gets a link to the ticket.",
                        max_length=254,
                    ),
                ),
                ("close", models.BooleanField(default=False, verbose_name="resolve the ticket")),
                (
                    "acted_on",
                    models.ManyToManyField(editable=False, related_name="+", to="tickets.ticket"),
                ),
                (
                    "add_tag",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tickets.tag",
                    ),
                ),
                (
                    "assign_to",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "if_tag",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="tickets.tag",
                        verbose_name="it has the tag",
                    ),
                ),
            ],
            options={
                "verbose_name": "rule",
                "ordering": ["position", "pk"],
            },
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["created_at", "sequence"], name="changes_by_day"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                fields=("conversation", "sequence"), name="messages_in_order"
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                condition=models.Q(("client_id", ""), _negated=True),
                fields=("conversation", "client_id"),
                name="a_resent_message_is_one_message",
            ),
        ),
        migrations.AddConstraint(
            model_name="ticket",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "resolved"), _negated=True),
                fields=("order", "category"),
                name="one_open_ticket_per_order_and_problem",
                violation_error_message="This order already has an open ticket in this category.",
            ),
        ),
    ]
