"""A local EasyPost, and parcels for it to track."""

import json
from base64 import b64encode
from datetime import timedelta

from django.utils import timezone

from tests.support.remote import Remote
from tests.support.shop import add_order

KEY, NUMBER, BUYER = "EZTKlocal", "1Z999AA10123456784", "buyer@example.com"


def ago(**span):
    return (timezone.now() - timedelta(**span)).replace(microsecond=0).isoformat()


def ship(order="1001", number=NUMBER, days_old=3, status="shipped", **parcel):
    placed_at = None if days_old is None else ago(days=days_old)
    shipment = {"carrier": "UPS", "tracking_number": number, **parcel}
    if "parcel_status" in shipment:
        shipment["status"] = shipment.pop("parcel_status")
    add_order(order, BUYER, placed_at=placed_at, status=status, shipments=[shipment])


def scan(at, status="in_transit", city="MEMPHIS", detail="arrived_at_facility"):
    place = {"city": city, "state": city and "TN", "country": None, "zip": "38118"}
    return {
        "datetime": at,
        "message": "Scanned",
        "status": status,
        "status_detail": detail,
        "tracking_location": place,
    }


def tracker(code=NUMBER, **fields):
    return {
        "id": f"trk_{code}",
        "object": "Tracker",
        "tracking_code": code,
        "carrier": "UPS",
        "status": "in_transit",
        "status_detail": None,
        "created_at": ago(days=2),
        "updated_at": ago(minutes=1),
        "est_delivery_date": None,
        "carrier_detail": None,
        "public_url": f"https://track.example/{code}",
        "tracking_details": [scan(ago(days=1))],
        **fields,
    }


class EasyPost(Remote):
    def __init__(self):
        super().__init__()
        self.trackers, self.refused, self.news = {}, set(), {}
        self.without_account = set()  # numbers whose carrier needs the shop's own account

    @property
    def orders(self):
        """What each billable request asked for."""
        return [json.loads(call.body)["tracker"] for call in self.calls if call.method == "POST"]

    def answer(self, call):
        if call.headers["Authorization"] != f"Basic {b64encode(f'{KEY}:'.encode()).decode()}":
            return 401, _error("APIKEY.INACTIVE", "This api key is no longer active.")
        if (call.method, call.path) == ("POST", "/v2/trackers"):
            code = self.orders[-1]["tracking_code"]
            if code in self.without_account:
                return 404, _error("CREDENTIALS_NOT_FOUND", "Credentials not found.")
            if code in self.refused:
                return 422, _error("TRACKER.CREATE.ERROR", "No carrier knows this code.")
            made = tracker(code)
            return 201, self.trackers.setdefault(made["id"], made) | self.news
        if found := self.trackers.get(call.path.removeprefix("/v2/trackers/")):
            return 200, found | self.news
        return 404, _error("NOT_FOUND", "The requested resource could not be found.")


def _error(code, message):
    return {"error": {"code": code, "message": message, "errors": []}}
