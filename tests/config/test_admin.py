import pytest
from django.contrib import admin
from django.urls import reverse

from agent.models import Run, Setup, Topic, Trial
from orders.models import Skill
from tests.support.shop import ask
from tickets.models import Conversation

pytestmark = pytest.mark.usefixtures("shop")
NO_CHANGE_PAGE = (Setup, Trial)
NO_ADD_PAGE = (Conversation, Setup, Skill, Topic, Trial)  # each is started elsewhere


def test_every_admin_page_opens(admin_client):
    ask("Order 123 hasn't arrived")
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        urls = [reverse(f"{name}_changelist"), reverse(f"{name}_changelist") + "?q=1"]
        if model not in NO_CHANGE_PAGE:
            urls += [reverse(f"{name}_change", args=[row.pk]) for row in model.objects.all()[:1]]
        for url in urls:
            assert admin_client.get(url, follow=True).status_code == 200, url
        if model not in NO_ADD_PAGE:
            assert admin_client.get(reverse(f"{name}_add")).status_code in (200, 403)


def test_a_trace_needs_the_permission_to_view_it(client, django_user_model):
    ask("Where is order 124?")
    url = reverse("admin:agent_run_change", args=[Run.objects.get().pk])
    assert client.get(url).status_code == 302
    client.force_login(django_user_model.objects.create_user("new", is_staff=True))
    assert client.get(url).status_code == 403
