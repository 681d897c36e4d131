import pytest

from tests.support.storefront import SECRET


@pytest.fixture(autouse=True)
def _a_shop_with_a_login_secret(shop, settings):
    settings.DESKHAND_LOGIN_SECRET = SECRET
