"""The address guard: a search result must not lead Glassrag into the user's own machine or network."""

import socket
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from pipeline.web.errors import Failure, WebError

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Special-purpose ranges that `is_global` accepts in some Python releases, and Azure's host agent.
_SPECIAL = ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "2002::/16", "3fff::/20")
_SPECIAL_NETWORKS = [ip_network(network) for network in _SPECIAL]


def is_public(address: str) -> bool:
    """An IPv6 address that stands for an IPv4 one is judged as that one. What is no IP address is not public."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    if isinstance(parsed, IPv6Address):
        if parsed.ipv4_mapped or parsed in _NAT64:
            parsed = IPv4Address(parsed.packed[-4:])
        elif parsed not in _GLOBAL_UNICAST:
            return False
    return parsed.is_global and not parsed.is_multicast and not any(parsed in each for each in _SPECIAL_NETWORKS)


def resolve(host: str, port: int) -> list[str]:
    return list(dict.fromkeys(str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)))


def vetted_addresses(host: str, port: int, allowed_private_hosts: Collection[str]) -> list[str]:
    """Connect to these and never to the name, which could resolve differently a second time."""
    addresses = resolve(host, port)
    allowed = any(name in allowed_private_hosts for name in (host, f"[{host}]", f"{host}:{port}"))
    if not allowed and not all(map(is_public, addresses)):
        raise WebError(Failure.NOT_PUBLIC, host)
    return addresses
