"""Finds the network address of a request's client, behind any reverse proxies."""

import ipaddress

from django.conf import settings
from django.http import HttpRequest


def client_address(request: HttpRequest) -> str:
    """Trust only the X-Forwarded-For entries that our proxies appended. Others may be made up."""
    forwarded = [part.strip() for part in request.headers.get("X-Forwarded-For", "").split(",")]
    hops = [*filter(None, forwarded), str(request.META.get("REMOTE_ADDR", ""))]
    for hop in (hops[-1 - settings.DESKHAND_PROXIES :][0], hops[-1]):
        try:
            address = ipaddress.ip_address(hop)
        except ValueError:
            continue
        if isinstance(address, ipaddress.IPv4Address):
            return str(address)
        # One subscriber holds a whole /64, and could otherwise be a new visitor at every request.
        return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False)[0])
    return "0.0.0.0"
