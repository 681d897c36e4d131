import pytest

from tests.support.staff import hire, logged_in


@pytest.fixture
def desk(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    return logged_in(hire("kim"))
