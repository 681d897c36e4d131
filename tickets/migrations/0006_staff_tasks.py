from datetime import timedelta
from typing import Any

import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils import timezone


def separate_tasks(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A task was filed under "change", and its text begins with the name of its change."""
    tickets: Any = apps.get_model("tickets", "Ticket").objects
    changes: Any = apps.get_model("orders", "OrderChange").objects.exclude(confirmed_at=None)
    tomorrow = timezone.now() + timedelta(days=1)  # for a task whose clock a reply had stopped
    suspects = tickets.filter(category="change", order__in=changes.values("order"))
    for ticket in list(suspects.select_related("order").order_by("-pk")):
        texts = [ticket.issue]
        if ticket.status != "resolved":  # a task that joined another ticket may not be done yet
            texts += ticket.history.filter(kind="joined").values_list("text", flat=True)
        for position, text in enumerate(texts):
            named = [
                change
                for change in changes.filter(order=ticket.order).order_by("confirmed_at")
                if text.startswith(f"{change.kind.capitalize()} of order {ticket.order.number}")
            ]
            free = [change for change in named if not tickets.filter(task_for=change).exists()]
            # Of two returns on one order, a ticket's task is the one agreed around its opening.
            free.sort(key=lambda change: abs(change.confirmed_at - ticket.created_at))
            if named and position == 0:
                ticket.category, ticket.task_for = "task", next(iter(free), None)
                if ticket.status == "open" and ticket.due_at is None:
                    ticket.due_at, ticket.is_escalated = tomorrow, False
                ticket.save()
            elif free:
                kept = ("order", "customer", "owner", "origin", "source", "priority", "language")
                task = tickets.create(
                    category="task",
                    task_for=free[0],
                    issue=text,
                    due_at=ticket.due_at or tomorrow,
                    **{name: getattr(ticket, name) for name in kept},
                )
                task.conversations.set(ticket.conversations.filter(pk=free[0].origin))
                task.history.create(kind="opened", cause=f"split from T-{1000 + ticket.pk}")


def copy_rules_for_tasks(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A rule for "Change or refund" acted on tasks too, and its copy goes on doing so."""
    rules = apps.get_model("tickets", "TicketRule").objects
    for rule in list(rules.filter(if_category="change")):
        acted_on = list(rule.acted_on.filter(category="task"))
        name = f"{rule.name[:80]} (tasks, {rule.pk})"
        rule.pk, rule.name, rule.if_category = None, name, "task"
        rule.save()
        rule.acted_on.set(acted_on)


def mark_handoffs(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A conversation's handoff summary holds the text of the ticket that it opened or joined."""
    conversations = apps.get_model("tickets", "Conversation").objects.filter(resolved_at=None)
    for conversation in conversations.exclude(handoff_summary="").iterator():
        for ticket in conversation.tickets.exclude(status="resolved").exclude(category="task"):
            texts = [
                ticket.issue,
                *ticket.history.filter(kind="joined").values_list("text", flat=True),
            ]
            if any(text and text in conversation.handoff_summary for text in texts):
                ticket.handoffs.add(conversation)
    # PostgreSQL cannot add the new table's indexes while checks of these rows are pending.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0002_conversations"),
        ("tickets", "0005_privacy"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="ticket",
            name="one_open_ticket_per_order_and_problem",
        ),
        migrations.AddField(
            model_name="ticket",
            name="chosen_at_opening",
            field=models.JSONField(
                default=list,
                editable=False,
                help_text="The fields that staff did not leave to triage.",
            ),
        ),
        migrations.AddField(
            model_name="ticket",
            name="handoffs",
            field=models.ManyToManyField(
                editable=False,
                help_text="The conversations that were handed to a person over this ticket.",
                related_name="handoff_tickets",
                to="tickets.conversation",
            ),
        ),
        migrations.AddField(
            model_name="ticket",
            name="task_for",
            field=models.OneToOneField(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="orders.orderchange",
            ),
        ),
        migrations.AlterField(
            model_name="ticket",
            name="category",
            field=models.CharField(
                choices=[
                    ("delivery", "Delivery"),
                    ("damage", "Damage"),
                    ("change", "Change or refund"),
                    ("other", "Other"),
                    ("task", "Task for staff"),
                ],
                default="other",
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="ticketrule",
            name="if_category",
            field=models.CharField(
                blank=True,
                choices=[
                    ("delivery", "Delivery"),
                    ("damage", "Damage"),
                    ("change", "Change or refund"),
                    ("other", "Other"),
                    ("task", "Task for staff"),
                ],
                max_length=20,
                verbose_name="category is",
            ),
        ),
        migrations.AddConstraint(
            model_name="ticket",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    models.Q(("status", "resolved"), _negated=True),
                    models.Q(("category", "task"), _negated=True),
                ),
                fields=("order", "category"),
                name="one_open_ticket_per_order_and_problem",
                violation_error_message="This order already has an open ticket in this category.",
            ),
        ),
        migrations.RunPython(separate_tasks, migrations.RunPython.noop),
        migrations.RunPython(copy_rules_for_tasks, migrations.RunPython.noop),
        migrations.RunPython(mark_handoffs, migrations.RunPython.noop),
    ]
