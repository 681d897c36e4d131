import pytest

from tests.support.staff import hire, logged_in


@pytest.fixture
def staff():
    return hire("support")


@pytest.fixture
def desk(staff):
    return logged_in(staff)
