"""Short ways to be a member of staff."""

from django.contrib.auth.models import Group, User
from django.test import Client
from django.urls import reverse

from config.roles import SUPPORT, update_roles


def hire(username, role=SUPPORT):
    if not Group.objects.filter(name=role).exists():
        update_roles()  # a test that empties the database takes the roles with it
    user = User.objects.create_user(username, password="a long password", is_staff=True)
    user.groups.set(Group.objects.filter(name=role))
    return user


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client


def inbox_url(name, *args):
    return reverse(f"admin:tickets_conversation_{name}", args=args)


def open_ticket_form(desk, ticket):
    """Returns what submits the page, as it is now, with some fields edited."""
    url = reverse("admin:tickets_ticket_change", args=[ticket.pk])
    page = desk.get(url).context
    shown = {name: page[name] for name in ("client_id", "seen", "recipient")}
    for field in page["adminform"].form:
        shown[field.html_name] = shown[field.html_initial_name] = field.value() or (
            [] if field.name == "tags" else ""
        )
    return lambda **edits: desk.post(url, {**shown, **edits})
