"""Tells which hosts a connection that was typed on a staff page must not reach.

Loopback and private networks are allowed, since a shop's own model or mail server lives there.
"""

import re
import socket
from ipaddress import IPv6Address, ip_address, ip_network

OFF_LIMITS = (
    "This address is link-local or belongs to a cloud's metadata service, so Deskhand does not "
    "connect to it. Enter your server's own address."
)
# The metadata services outside the link-local ranges: Alibaba, Azure, Oracle, AWS and Google.
METADATA = [
    ip_network(each)
    for each in (
        *("100.100.100.200", "168.63.129.16", "192.0.0.192"),
        *("fd00:ec2::/32", "fd20:ce::254"),
    )
]
NAT64 = ip_network("64:ff9b::/96")


def is_host(text: str) -> bool:
    """Tell whether this is a host's name or an IP address, with nothing around it."""
    try:
        ip_address(text)
    except ValueError:
        return bool(re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?", text, re.ASCII))
    return True


def is_off_limits(host: str) -> bool:
    """Look the host up, and tell whether any of its addresses is refused."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return False  # connecting fails in the same way, and is reported then
    return any(is_refused(str(address[0])) for *_, address in found)


def is_refused(ip: str) -> bool:
    address = ip_address(ip.partition("%")[0])
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in NAT64):
        address = ip_address(address.packed[-4:])
    return address.is_link_local or any(address in network for network in METADATA)
