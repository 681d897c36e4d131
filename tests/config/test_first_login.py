from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.test import Client

from config import first_login
from config.roles import MANAGER, update_roles
from tests.support.races import together
from tests.support.staff import hire

pytestmark = pytest.mark.django_db
PAGE, PASSWORD = "/admin/welcome/", "a kite on a long line"


@pytest.fixture(autouse=True)
def _own_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


def printed_secret():
    call_command("first_login_link", stdout=(out := StringIO()))
    address, _, secret = out.getvalue().strip().partition("#")
    assert address == f"http://127.0.0.1:8000{PAGE}"
    return secret


def post(secret, username="owner", password=PASSWORD, client=None):
    form = {"secret": secret, "username": username, "password1": password, "password2": password}
    return (client or Client()).post(PAGE, form)


@pytest.mark.parametrize("path", ["/", "/admin/", "/admin/login/"])
def test_a_first_visit_says_where_the_link_is_and_not_what_it_is(client, settings, path):
    secret = printed_secret()
    page = client.get(path, follow=True).text
    assert ("in the terminal where you ran" in page, secret in page) == (True, False)
    hire("sam")
    assert "Nobody has a login" not in client.get(path, follow=True).text


def test_the_link_makes_one_manager_who_is_logged_in(client, tmp_path):
    secret = printed_secret()
    assert secret.encode() not in (tmp_path / "first-login").read_bytes()
    post(secret, client=client)
    owner = User.objects.get()
    assert (owner.groups.get().name, owner.is_superuser) == (MANAGER, True)
    assert owner.check_password(PASSWORD)
    assert client.get("/admin/").url == "/admin/agent/setup/"
    post(secret, "second")
    assert User.objects.count() == 1
    with pytest.raises(CommandError, match="exists already"):
        printed_secret()


def test_only_the_newest_link_works_and_only_until_there_is_staff():
    assert post("").status_code == 403  # none has been printed
    old, new = printed_secret(), printed_secret()
    assert {post(wrong).status_code for wrong in ("", old, new[:-1], "é\0")} == {403}
    colleague = hire("sam")
    post(new)
    assert list(User.objects.all()) == [colleague]


@pytest.mark.parametrize(
    ("typed", "fault"),
    [
        ({"password": "short"}, "too short"),
        ({"password": "password123"}, "too common"),
        ({"password": ""}, "is required"),
        ({"username": "demo"}, "kept for the demo"),
    ],
)
def test_a_refused_form_keeps_the_link(typed, fault):
    page = post(secret := printed_secret(), **typed).text
    assert (fault in page, f'value="{secret}"' in page) == (True, True)
    assert not User.objects.exists()


@pytest.mark.both_databases
def test_racing_posts_make_one_login(transactional_db):
    update_roles()
    secret = first_login.new_link("").partition("#")[2]
    together(*(lambda n=n: post(secret, f"owner{n}") for n in range(4)))
    assert User.objects.count() == 1
