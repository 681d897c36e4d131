import uuid

import psycopg
import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis

from agent.demo.shop import load_demo_shop
from agent.search import encoder
from orders.models import Customer, Item, Order, Refund, Shipment, TrackingEvent
from tests.support import servers
from tests.support.automation import clock  # noqa: F401  (a fixture)
from tests.support.model import ScriptedModel
from tests.support.races import interrupt  # noqa: F401  (a fixture)
from tests.support.shop import NOW

hypothesis.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
hypothesis.load_profile("seeded")


@pytest.fixture(scope="session")
def demo_rows():
    return {}


@pytest.fixture
def shop(db, demo_rows):
    """The demo shop. After the first test its rows are copied in, which is ten times as fast."""
    for table, rows in demo_rows.items():
        table.objects.bulk_create(table(**row) for row in rows)
    if not demo_rows:
        load_demo_shop(NOW)
        Order.objects.update(first_seen_at=NOW)  # and not the clock of whichever test came first
        for table in (Customer, Order, Item, Refund, Shipment, TrackingEvent):
            demo_rows[table] = list(table.objects.values())


@pytest.fixture
def model(settings):
    """A scripted model that decides everything."""
    server = ScriptedModel()
    settings.OPENAI_BASE_URL = server.url
    settings.DESKHAND_PROTOCOL = "tools"
    settings.DESKHAND_PLAYBOOKS = False
    yield server
    server.close()


@pytest.fixture(params=["responses", "tools", "schema", "text"])
def protocol(request, model, settings):
    settings.DESKHAND_PROTOCOL = request.param
    return request.param


@pytest.fixture(scope="session")
def real_encoder():
    try:
        encoder.download()
    except Exception as error:
        servers.give_up(f"The encoder cannot be downloaded: {error}")


@pytest.fixture(scope="session")
def postgresql():
    with servers.postgresql_server() as server:
        yield server.url


@pytest.fixture
def database_url(postgresql):
    name = f"shop_{uuid.uuid4().hex}"
    with psycopg.connect(postgresql, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgresql.removesuffix('postgres')}{name}"


@pytest.fixture
def redis_url():
    with servers.redis_server(servers.free_port()) as server:
        yield server.url
