import re
import sys
import threading
from pathlib import Path

import pytest
from django.core.management import call_command
from django.core.management.base import SystemCheckError
from django.db import OperationalError
from django.utils import timezone

from agent.core.steps import Kind
from agent.demo.shop import load_demo_shop
from agent.tools import shop
from tests.agent.tools.dispatching import Visit

MANUAL = Path(__file__).parents[3] / "docs/tools.md"


@pytest.fixture
def install(settings, tmp_path, monkeypatch):
    def write(source, name="extra"):
        (tmp_path / "shop_tools.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        settings.DESKHAND_TOOLS = [f"shop_tools.{name}"]

    yield write
    sys.modules.pop("shop_tools", None)
    shop.load.cache_clear()


@pytest.fixture
def run(install):
    def observe(behaviour):
        install('def extra():\n    """Does it."""\n    return behaviour()')
        visit = Visit()
        sys.modules["shop_tools"].behaviour = behaviour
        return visit.call("extra")

    return observe


def test_the_manuals_example_sees_only_the_customers_own_orders(install, transactional_db):
    install(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1], "loyalty_points")
    call_command("check")
    load_demo_shop(timezone.now())
    alex = Visit("alex", orders=("123", "129"))
    own = alex.call("loyalty_points", order_id="123")
    assert own.fact.values == {"order": "123", "points": "59"}
    assert alex.call("loyalty_points", order_id="129").kind is Kind.EMPTY
    assert Visit(orders=("123",)).call("loyalty_points", order_id="123").kind is Kind.DENIED


def test_a_context_is_handed_in_and_stays_out_of_the_schema(install):
    install(
        "from __future__ import annotations\nfrom agent.tools.tool import Context\n"
        'def extra(times: int, context: Context, mark: str = "!"):\n    """Does it."""\n'
        "    return context.state.goal.language + mark * times"
    )
    visit = Visit()
    assert list(visit.dispatcher.tools["extra"].schema["properties"]) == ["times", "mark"]
    assert visit.call("extra", times="2").fact.values == {"result": "en!!"}


@pytest.mark.parametrize("nothing", [None, "", " ", {}, [], {"points": None}])
def test_nothing_is_empty(run, nothing):
    assert run(lambda: nothing).kind is Kind.EMPTY


def test_zero_is_something(run):
    assert run(lambda: {"points": 0}).fact.values == {"points": "0"}


def test_a_large_result_is_cut_between_words(run):
    values = run(lambda: dict.fromkeys(range(999), "123456 " * 999)).fact.values
    assert len(values) == shop.MOST_FIELDS
    assert len(values["0"]) <= shop.LONGEST_VALUE
    assert values["0"].endswith(" 123456…")


def test_an_exception_is_an_error_that_keeps_its_message_to_the_log(run):
    def fail():
        raise OperationalError("password=hunter2")

    observation = run(fail)
    assert (observation.kind, observation.summary) == (
        Kind.ERROR,
        "extra failed (OperationalError).",
    )


def test_a_tool_that_hangs_is_an_error(run, settings):
    settings.DESKHAND_TOOL_SECONDS, released = 0.05, threading.Event()
    observation = run(released.wait)
    released.set()
    assert observation.kind is Kind.ERROR


@pytest.mark.parametrize(
    ("source", "name", "cause"),
    [
        ("", "extra", "cannot be imported"),
        ("1 / 0", "extra", "ZeroDivisionError"),
        ("extra = 5", "extra", "not a function"),
        ("async def extra(): 'Doc.'", "extra", "plain `def`"),
        ("def extra(): ...", "extra", "no docstring"),
        ("def extra(sku): 'Doc.'", "extra", "'sku' has no type annotation"),
        ("def extra(*skus: str): 'Doc.'", "extra", "by name"),
        ("def extra(sku: 'Nope'): 'Doc.'", "extra", "Nope"),
        ("def extra(reason: str): 'Doc.'", "extra", "reserved"),
        ("from orders.models import Order\ndef extra(o: Order): 'Doc.'", "extra", "OwnOrder"),
        ("def get_order(): 'Doc.'", "get_order", "already a tool named get_order"),
    ],
)
def test_a_mistake_stops_the_start_and_names_the_setting(install, source, name, cause):
    install(source, name)
    with pytest.raises(SystemCheckError, match=rf"DESKHAND_TOOLS names shop_tools\.\w+, .*{cause}"):
        call_command("check")
