import pytest

from orders.models import Store
from orders.stores.woocommerce import client as woocommerce
from tests.orders.stores.fake_shopify import FakeShopify
from tests.orders.stores.fake_woocommerce import FakeWooCommerce

FAKES = {"shopify": FakeShopify, "woocommerce": FakeWooCommerce}


@pytest.fixture(params=FAKES)
def fake(request, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(woocommerce, "PAGE_SIZE", 10)
    server = FAKES[request.param]()
    yield server
    server.stop()


@pytest.fixture
def store(db, fake):
    return Store.objects.create(
        name="Main", platform=fake.platform, address=fake.url, key=fake.KEY, secret=fake.SECRET
    )
