"""Tells which hosts an address that was typed on a staff page must not reach.

A model or mail server may be on loopback or a private network, so only what `is_off_limits` is
refused. A website or an action must be at an address that `is_public`.
"""

import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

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
PUBLIC_IPV6, NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
# Some versions of Python call these global: protocol assignments, 6to4 and Azure's host agent.
NOT_PUBLIC = [
    ip_network(each) for each in ("192.0.0.0/24", "192.88.99.0/24", "2002::/16", "168.63.129.16")
]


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


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if address in NAT64:  # how a network with only IPv6 reaches an IPv4 address
        return is_public(IPv4Address(address.packed[-4:]))
    if address.is_multicast or (address.version == 6 and address not in PUBLIC_IPV6):
        return False
    return address.is_global and not any(address in network for network in NOT_PUBLIC)
