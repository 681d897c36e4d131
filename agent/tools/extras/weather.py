"""An example of a plain function as a tool: the weather where a parcel was last seen."""

from datetime import date

from django.conf import settings
from django.utils.timezone import localdate
from pydantic import BaseModel

from agent.tools.extras import fetch
from agent.tools.references import OwnShipment

# Rough levels at which road and air freight begin to suffer.
HEAVY_SNOW_CM = 10
HEAVY_RAIN_MM = 50
GALE_KMH = 75


class Place(BaseModel):
    name: str
    latitude: float
    longitude: float
    admin1: str = ""
    country: str = ""


class Places(BaseModel):
    generationtime_ms: float  # all that tells "no such place" from an answer of another kind
    results: list[Place] = []


class Day(BaseModel):
    snowfall_sum: tuple[float | None]
    rain_sum: tuple[float | None]
    wind_gusts_10m_max: tuple[float | None]


class History(BaseModel):
    daily: Day


def weather_at_last_scan(tracking_number: OwnShipment) -> dict[str, object] | None:
    """Check whether bad weather where a late parcel was last scanned may explain its delay."""
    scan = tracking_number.events.last()
    if scan is None or not scan.location or (place := _find(scan.location)) is None:
        return None
    on = localdate(scan.at)
    day = _weather(place, on)
    (snow,), (rain,), (gusts,) = day.snowfall_sum, day.rain_sum, day.wind_gusts_10m_max
    if snow is None or rain is None or gusts is None:
        return None
    hazards = {
        "heavy snow": snow >= HEAVY_SNOW_CM,
        "heavy rain": rain >= HEAVY_RAIN_MM,
        "gales": gusts >= GALE_KMH,
    }
    severe = " and ".join(name for name, happened in hazards.items() if happened)
    return {
        "place": ", ".join(filter(None, [place.name, place.admin1, place.country])),
        "date": on,
        "snow": f"{snow:g} cm",
        "rain": f"{rain:g} mm",
        "gusts": f"{gusts:g} km/h",
        "verdict": f"{severe} may have delayed it" if severe else "the weather explains no delay",
    }


def _find(location: str) -> Place | None:
    town_and_region = ",".join(location.split(",")[:2])
    url = settings.DESKHAND_GEOCODING_URL
    places = fetch(Places, url, "/v1/search", name=town_and_region, count=1, **_key())
    return next(iter(places.results), None)


def _weather(place: Place, on: date) -> Day:
    return fetch(
        History,
        settings.DESKHAND_WEATHER_URL,
        "/v1/archive",
        latitude=place.latitude,
        longitude=place.longitude,
        start_date=on.isoformat(),
        end_date=on.isoformat(),
        daily=",".join(Day.model_fields),
        timezone="auto",
        **_key(),
    ).daily


def _key() -> dict[str, str]:
    return {"apikey": key} if (key := settings.DESKHAND_OPEN_METEO_KEY) else {}
