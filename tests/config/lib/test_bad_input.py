import pytest
from django.contrib import admin
from django.db import connection
from django.urls import reverse

from tests.support.staff import open_ticket_form
from tickets.models import Tag, Ticket

pytestmark = [pytest.mark.both_databases, pytest.mark.django_db]
TICKETS, HUGE = "/admin/tickets/ticket/", "9" * 30


def test_a_value_that_the_database_cannot_take_is_refused(admin_client):
    for query in ("issue__regex=(", "id__range=1", f"created_at__year={HUGE}"):
        assert admin_client.get(f"{TICKETS}?{query}").status_code == 400, query
    ticked = admin_client.post(TICKETS, {"action": "take", "index": 0, "_selected_action": "x"})
    assert (ticked.status_code, "cannot be used" in ticked.text) == (400, True)

    choices = "/admin/autocomplete/?app_label=tickets&model_name=ticket&field_name=order"
    for url in (f"{TICKETS}?category__exact=%00", f"{choices}&term=%00"):
        expected = 400 if connection.vendor == "postgresql" else 200  # SQLite takes a NUL
        assert admin_client.get(url).status_code == expected, url


def test_every_autocomplete_field_reports_a_choice_that_is_no_id(admin_client):
    pages = [each for each in admin.site._registry.values() if each.autocomplete_fields]
    assert pages
    for page in pages:
        url = reverse(f"admin:{page.opts.app_label}_{page.opts.model_name}_add")
        shown = admin_client.post(url, dict.fromkeys(page.autocomplete_fields, "x"))
        assert set(page.autocomplete_fields) <= set(shown.context["adminform"].form.errors)


def test_a_bad_order_on_a_ticket_loses_nothing_that_was_entered(admin_client):
    submit = open_ticket_form(admin_client, Ticket.objects.create(issue="Rang us"))
    tags = [Tag.objects.create(name=name).pk for name in ("vip", "late")]
    for order in ("1\0", HUGE):
        page = submit(order=order, tags=tags, text="Half a thought").text
        kept = ("Nothing was sent or saved", "Half a thought", "selected>vip<", "selected>late<")
        assert all(part in page for part in kept)


def test_a_rules_preview_names_a_number_that_is_too_large(admin_client):
    form = {"when": "time_passed", "hours": HUGE}
    page = admin_client.post(reverse("admin:tickets_ticketrule_preview"), form)
    assert "Hours: Ensure this value is less than" in page.text
