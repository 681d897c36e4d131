from datetime import UTC, datetime

import pytest

from agent.core.steps import Kind
from agent.demo.shop import load_demo_shop
from orders.models import TrackingEvent
from tests.agent.tools.dispatching import Visit

PARCEL = "1ZDEMO123100482284"
TOWN = {"name": "Louisville", "admin1": "Kentucky", "latitude": 38.25, "longitude": -85.76}


@pytest.fixture(autouse=True)
def shop(transactional_db, settings, service):
    settings.DESKHAND_TOOLS = ["agent.tools.extras.weather.weather_at_last_scan"]
    load_demo_shop(datetime(2026, 1, 20, 12, tzinfo=UTC))
    service.answers["/v1/search"] = {"results": [TOWN], "generationtime_ms": 0.5}
    service.answers["/v1/archive"] = weather(snow=24.5)


def weather(snow):
    return {"daily": {"snowfall_sum": [snow], "rain_sum": [0.0], "wind_gusts_10m_max": [40.0]}}


def look_up(who="alex"):
    return Visit(who, parcels=(PARCEL,)).call("weather_at_last_scan", tracking_number=PARCEL)


def test_snow_at_the_last_scan_may_explain_the_delay(service):
    values = look_up().fact.values
    assert (values["place"], values["snow"]) == ("Louisville, Kentucky", "24.5 cm")
    assert values["verdict"] == "heavy snow may have delayed it"
    assert service.asked["/v1/search"]["name"] == "Louisville"
    asked = service.asked["/v1/archive"]
    assert asked["latitude"] == "38.25"
    assert asked["start_date"] == asked["end_date"] == values["date"] == "2026-01-07"


def test_mild_weather_is_no_excuse(service):
    service.answers["/v1/archive"] = weather(snow=0.2)
    assert look_up().fact.values["verdict"] == "the weather explains no delay"


@pytest.mark.parametrize(
    "answer", [{"/v1/search": {"generationtime_ms": 0.5}}, {"/v1/archive": weather(snow=None)}]
)
def test_an_unknown_place_or_day_is_empty(service, answer):
    service.answers |= answer
    assert look_up().kind is Kind.EMPTY


def test_nothing_is_asked_about_anothers_parcel_or_one_without_a_place(service):
    assert look_up("blake").kind is Kind.EMPTY
    TrackingEvent.objects.update(location="")
    assert look_up().kind is Kind.EMPTY
    assert not service.asked


def test_a_failing_service_is_an_error_and_its_key_is_not_logged(failing_service, settings, caplog):
    settings.DESKHAND_OPEN_METEO_KEY = "secret-key"
    assert look_up().kind is Kind.ERROR
    assert "secret-key" not in caplog.text
