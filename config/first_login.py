"""Makes an empty install's first login, for whoever holds the link that was printed last.

The secret follows the link's `#`, so a browser sends it in no address and no Referer header.
Only its hash is kept, in a file, so that the database stays empty enough to restore a backup into.
"""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Callable
from functools import wraps
from pathlib import Path

from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables
from unfold.forms import UserCreationForm
from unfold.widgets import UnfoldAdminTextInputWidget

from config.lib.admin import render_page
from config.production import DEMO_LOGIN
from config.roles import MANAGER
from tickets.inbox.staff import record

View = Callable[[HttpRequest], HttpResponse]
BACKEND = "django.contrib.auth.backends.ModelBackend"


class FirstLoginForm(UserCreationForm):  # type: ignore[misc]  # Unfold's form has no types
    usable_password = None  # removes the choice to have no password

    def __init__(self, data: object = None) -> None:
        super().__init__(data=data)
        self.fields["username"].widget = UnfoldAdminTextInputWidget({"autocomplete": "username"})
        self.fields["username"].help_text = "A name with no spaces, or your email address."
        self.fields["password1"].help_text = "At least 8 characters, and not a common password."
        self.fields["password2"].label, self.fields["password2"].help_text = "Password again", ""
        self.fields["password1"].required = self.fields["password2"].required = True

    def clean_username(self) -> str:
        if self.cleaned_data["username"] == DEMO_LOGIN:  # production would refuse to start
            raise forms.ValidationError("That name is kept for the demo shop. Choose another.")
        return str(super().clean_username())


def is_needed() -> bool:
    return not User.objects.filter(is_staff=True).exists()


def new_link(address: str) -> str:
    """Return a link that makes the first login. Every earlier link stops working."""
    secret = secrets.token_urlsafe(32)
    _hash_file().write_bytes(_hash(secret))
    return f"{address}{reverse('first_login')}#{secret}"


def once_staff_exist(view: View) -> View:
    """Lead to the first login's page in place of this view, until somebody can log in."""

    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        is_empty = not settings.DESKHAND_DEMO and is_needed()
        return redirect("first_login") if is_empty else view(request)

    return guarded


@never_cache
@sensitive_post_parameters()
@sensitive_variables()
def page(request: HttpRequest) -> HttpResponse:
    if not is_needed():
        return redirect("admin:index")
    if request.method != "POST":
        return _render(request, form=FirstLoginForm())
    secret = request.POST.get("secret", "")
    if not _is_current(secret):
        return _render(request, status=403, form=FirstLoginForm(), is_refused=True)
    if not (form := FirstLoginForm(request.POST)).is_valid():
        return _render(request, form=form, secret=secret)
    if owner := _save_if_first(form.save(commit=False)):
        login(request, owner, BACKEND)
    return redirect("admin:index")


@transaction.atomic
def _save_if_first(owner: User) -> User | None:
    managers = Group.objects.select_for_update().get(name=MANAGER)  # a racing post waits here
    if not is_needed():
        return None
    owner.is_staff = owner.is_superuser = True
    owner.save()
    owner.groups.add(managers)
    record(owner, owner, "Made the first login.")
    transaction.on_commit(lambda: _hash_file().unlink(missing_ok=True))
    return owner


def _is_current(secret: str) -> bool:
    try:
        return secrets.compare_digest(_hash(secret), _hash_file().read_bytes())
    except FileNotFoundError:
        return False


def _hash(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def _hash_file() -> Path:
    return Path(settings.DATA_DIR, "first-login")


def _render(request: HttpRequest, status: int = 200, **context: object) -> HttpResponse:
    context["is_production"] = settings.DESKHAND_PRODUCTION
    return render_page(request, "setup/first_login.html", "Welcome", context, status)
