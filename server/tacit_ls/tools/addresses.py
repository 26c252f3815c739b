"""Which addresses the agent may connect to."""

import asyncio
import re
import socket
from collections.abc import Iterable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from tacit_ls.errors import TacitError

Address = IPv4Address | IPv6Address

_IPV6_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# `is_global` passes these, in some or all of Python's releases. The last is Azure's host agent.
_ALSO_PRIVATE = [
    ip_network(each) for each in ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20", "168.63.129.16")
]


def written_address(host: str) -> Address | None:
    """Also from the spellings that a resolver takes, such as 2130706433 and 0x7f.1."""
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError):
        if re.fullmatch(r"(?i)[\da-fx.]+", host, re.ASCII):
            return IPv4Address(socket.inet_aton(host.removesuffix(".")))
    return None


async def addresses_of(host: str, port: int) -> list[Address]:
    if written := written_address(host):
        return [written]
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise TacitError("unreachable", f"No host is called {host}. Check the address.") from None
    return [*dict.fromkeys(ip_address(each[4][0]) for each in found)]


def require_allowed(
    host: str, port: int, addresses: Iterable[Address], listed: Sequence[str]
) -> None:
    for address in addresses:
        if not is_public(address) and not any(_covers(e, host, port, address) for e in listed):
            raise TacitError(
                "private_address",
                f"{host} is a private address, or leads to one, so nothing was sent to it. "
                "Only the user can allow it, in TACIT_WEB_PRIVATE_HOSTS.",
            )


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inner)
        if address not in _IPV6_UNICAST:
            return False
    is_special = address.is_multicast or any(address in each for each in _ALSO_PRIVATE)
    return address.is_global and not is_special


def _covers(entry: str, host: str, port: int, address: Address) -> bool:
    """An entry that cannot be read covers nothing."""
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    with suppress(ValueError):
        return address in ip_network(entry, strict=False)
    with suppress(ValueError):
        parts = urlsplit(entry if "://" in entry else f"//{entry}")
        name = (parts.hostname or "").removesuffix(".")
        is_it = name.encode("idna").decode() == host.removesuffix(".") or (
            written_address(name) == address
        )
        return is_it and parts.port in (None, port) and parts.path in ("", "/")
    return False
