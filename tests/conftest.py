import gc
import shutil
import uuid

import psycopg
import pytest
from django.db import connection
from django.test import TransactionTestCase
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis

from agent.demo.shop import load_demo_shop
from agent.search import encoder
from orders.models import Customer, Item, Order, Refund, Shipment, TrackingEvent
from tests.support import database, servers
from tests.support.actions import system  # noqa: F401  (a fixture)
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


def pytest_configure():
    TransactionTestCase._fixture_teardown = lambda _: database.empty_tables()


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk all the modules and tests


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    return tmp_path_factory.mktemp("migrated") / "deskhand.sqlite3"


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker, empty_database):
    # Django makes no test database unless one of the chosen tests uses it.
    if "test.sqlite3" in str(connection.settings_dict["NAME"]):
        with django_db_blocker.unblock():
            database.copy_sqlite(empty_database)


@pytest.fixture(scope="session")
def migrated_folder(django_db_setup, empty_database, tmp_path_factory):
    """Makes a folder for `servers.deskhand` whose database has no migration left to run."""

    def make():
        folder = tmp_path_factory.mktemp("server")
        (folder / "data").mkdir()
        if empty_database.exists():
            shutil.copy(empty_database, folder / "data")
        return folder

    return make


@pytest.fixture(scope="session")
def demo_rows():
    return []


@pytest.fixture
def shop(db, demo_rows):
    """The demo shop. After the first test its rows are copied in, which is much faster."""
    database.run_statements(demo_rows)
    if not demo_rows:
        load_demo_shop(NOW)
        Order.objects.update(first_seen_at=NOW)  # and not the clock of whichever test came first
        tables = (Customer, Order, Item, Refund, Shipment, TrackingEvent)
        demo_rows += database.insert_statements(*tables)


@pytest.fixture
def model(settings, monkeypatch, tmp_path_factory):
    """A scripted model that decides everything."""
    # It speaks plain HTTP, and its client would take longer to load certificates than a test takes.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path_factory.getbasetemp()))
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
    with psycopg.connect(postgresql, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    return f"{postgresql.removesuffix('postgres')}{name}"


@pytest.fixture
def redis_url():
    with servers.redis_server(servers.free_port()) as server:
        yield server.url
