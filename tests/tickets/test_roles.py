import uuid
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import Group, Permission, User
from django.core.management import call_command
from django.db.models import F
from django.urls import reverse

from config.roles import MANAGER, SUPPORT
from tests.support.shop import Chat
from tests.support.staff import hire, inbox_url, logged_in
from tickets.inbox import actions
from tickets.mail import outbox
from tickets.models import Mail

pytestmark = pytest.mark.django_db
RIGHT = "a long password"


def sidebar(client):
    sections = client.get("/admin/", follow=True).context["sidebar_navigation"]
    return {item["title"].split("\n")[0]: item["link"] for s in sections for item in s["items"]}


def log_in(client, password, **request):
    form = {"username": "support", "password": password}
    return client.post(reverse("admin:login"), form, **request)


def test_migrating_restores_the_roles():
    Group.objects.all().delete()
    Group.objects.create(name=SUPPORT).permissions.set(Permission.objects.all())
    call_command("migrate", verbosity=0)
    assert Group.objects.get(name=MANAGER).permissions.count() == Permission.objects.count()
    assert not Group.objects.get(name=SUPPORT).permissions.filter(codename="change_user")


def test_the_sidebar_shows_exactly_what_a_role_may_open():
    support, manager = logged_in(hire("support")), logged_in(hire("manager", MANAGER))
    offered = sidebar(support)
    assert ", ".join(offered) == (
        "Inbox, Approvals, Tickets, Review, Dashboard, Orders, Products, Customers, Parcels, "
        "Help articles, Import articles, What to teach it next, Actions and procedures, "
        "Saved replies, Saved cases, Replays, Router examples, Tags, Incoming mail, "
        "Followed parcels"
    )
    assert {"Staff", "Activity", "Shop policy"} < set(sidebar(manager))
    for title, link in sidebar(manager).items():
        assert manager.get(link, follow=True).status_code == 200, title
        assert support.get(link, follow=True).status_code == (200 if title in offered else 403)


def test_every_inbox_view_checks_its_permission(client):
    chat, user = Chat(""), hire("new", role=None)
    reads = [inbox_url("changelist"), inbox_url("waiting"), inbox_url("change", chat.id)]
    reads += [inbox_url("updates", chat.id) + "?seen=0"]
    writes = [inbox_url("act", chat.id), inbox_url("decide", uuid.uuid4())]
    assert {client.get(url).status_code for url in reads + writes} == {302}
    client.force_login(user)
    assert client.get("/admin/").status_code == 200
    assert {client.get(url).status_code for url in reads} == {403}
    user.user_permissions.add(Permission.objects.get(codename="view_conversation"))
    assert {client.get(url).status_code for url in reads} == {200, 204}
    assert {client.post(url).status_code for url in writes} == {403}
    assert "Send reply" not in client.get(reads[2]).text


def test_five_wrong_passwords_lock_the_account_at_that_address_for_a_while(client, settings):
    settings.DESKHAND_PROXIES = 1
    hire("support")
    here, there = ({"HTTP_X_FORWARDED_FOR": f"192.0.2.{n}"} for n in (1, 2))
    assert [log_in(client, "wrong", **here).status_code for _ in range(5)] == [200] * 4 + [429]
    assert "15 minutes" in log_in(client, RIGHT, **here).text
    assert log_in(type(client)(), RIGHT, **there).status_code == 302
    assert log_in(client, RIGHT, **here).status_code == 429
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert log_in(client, RIGHT, **here).status_code == 302


def test_a_manager_adds_someone_who_can_log_in_at_once(client):
    manager = logged_in(hire("manager", MANAGER))
    form = {"username": "support", "password1": RIGHT, "password2": RIGHT}
    manager.post("/admin/auth/user/add/", {**form, "groups": Group.objects.get(name=SUPPORT).pk})
    log_in(client, RIGHT)
    assert "Inbox" in sidebar(client)


def test_a_manager_can_neither_take_a_superusers_account_nor_erase_a_record(admin_user):
    manager = logged_in(hire("manager", MANAGER))
    assert manager.get(f"/admin/auth/user/{admin_user.pk}/password/").status_code == 403
    colleague = hire("support")
    assert manager.post(f"/admin/auth/user/{colleague.pk}/delete/").status_code == 403
    form = {"username": "support", "is_active": "on", "is_superuser": "on"}
    assert manager.post(f"/admin/auth/user/{colleague.pk}/change/", form).status_code == 302
    assert User.objects.get(is_superuser=True) == admin_user


def test_the_activity_page_says_who_did_what_and_is_read_only(admin_client):
    chat, staff = Chat(""), hire("support")
    actions.take_over(chat.conversation, staff)
    shown = admin_client.get("/admin/admin/logentry/").text
    assert all(part in shown for part in ["support", "Took over.", inbox_url("change", chat.id)])
    for action in ("change", "delete"):
        url = f"/admin/admin/logentry/{staff.logentry_set.get().pk}/{action}/"
        assert admin_client.post(url).status_code == 403


def test_the_body_of_a_mail_is_never_shown_or_searched(admin_client):
    outbox.queue("alex@demo.example", "Your code", "It is 481516.")
    for url in ("/admin/tickets/mail/", f"/admin/tickets/mail/{Mail.objects.get().pk}/change/"):
        shown = admin_client.get(url).text
        assert "Your code" in shown
        assert "481516" not in shown
    assert "Your code" not in admin_client.get("/admin/tickets/mail/?q=481516").text
