"""Addresses and ports."""

import ipaddress
import os
import socket

import ifaddr

from referee.model.errors import BadRequest

USUAL_PORT, PORTS_TRIED = 8765, 20
VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "tailscale", "wg", "hyper-v", "virtualbox")


def lan_addresses() -> list[str]:
    """This computer's IPv4 addresses, the likeliest for a phone at home first."""
    found = []
    for adapter in ifaddr.get_adapters():
        for ip in adapter.ips:
            if isinstance(ip.ip, str) and not (address := ipaddress.ip_address(ip.ip)).is_loopback:
                is_virtual = adapter.nice_name.lower().startswith(VIRTUAL)
                found.append((is_virtual, address.is_link_local, not ip.ip.startswith("192.168."), ip.ip))
    return [address for *_, address in sorted(found)]


def listening(interface: str, port: int | None, first_choice: int = USUAL_PORT) -> socket.socket:
    """On `port` or not at all; with none, on the first free one."""
    for choice in [port] if port is not None else [*range(first_choice, min(first_choice + PORTS_TRIED, 65536)), 0]:
        try:
            return socket.create_server((interface, choice))
        except OSError as error:
            reason = os.strerror(error.errno or 0)
    raise BadRequest(f"Cannot listen on port {port or first_choice}: {reason}. Give another with --port.")


def port_of(listener: socket.socket) -> int:
    return int(listener.getsockname()[1])
