"""Addresses and ports."""

import ipaddress
import os
import re
import socket

import ifaddr

from referee.model.errors import BadRequest

USUAL_PORT, PORTS_TRIED = 8765, 20
# As Linux and macOS name such adapters, and as Windows describes them.
VIRTUAL = re.compile(
    r"^(br-|bridge|veth|virbr|vmnet|vnic|vbox|u?tun|tap|wg|zt|ppp|ipsec|awdl|llw|feth)|docker|virtual|vmware|hyper-v"
    r"|vpn|tunnel|wireguard|wintun|tailscale|zerotier|hamachi|anyconnect|pangp|fortinet|bluetooth",
    re.IGNORECASE,
)
SMALLEST_LAN_PREFIX = 29  # a VPN's link has room for one or two addresses


def _unlikeliness(name: str, ip: str, prefix: int) -> tuple[object, ...]:
    """Lowest for the address that a phone on the Wi-Fi can reach. Names are many, so the address itself counts too."""
    address = ipaddress.ip_address(ip)
    is_own_network = ip.endswith(".1")  # a laptop is the router only of the networks that it makes up itself
    is_odd = bool(VIRTUAL.search(name)) + is_own_network + (prefix > SMALLEST_LAN_PREFIX) + (not address.is_private)
    return address.is_link_local, is_odd, not ip.startswith("192.168."), ip


def lan_addresses() -> list[str]:
    """This computer's IPv4 addresses, the likeliest for a phone at home first."""
    found = [
        (_unlikeliness(adapter.nice_name, ip.ip, ip.network_prefix), ip.ip)
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str) and not ipaddress.ip_address(ip.ip).is_loopback
    ]
    return [address for _, address in sorted(found)]


def listening(interface: str, port: int | None, first_choice: int = USUAL_PORT) -> socket.socket:
    """On `port` or not at all; with none, on the first free one."""
    for choice in [port] if port is not None else [*range(first_choice, min(first_choice + PORTS_TRIED, 65536)), 0]:
        try:
            opened = socket.create_server((interface, choice))
        except OSError as error:
            reason = os.strerror(error.errno or 0)
        else:
            # Connections inherit this. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
            opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return opened
    raise BadRequest(f"Cannot listen on port {port or first_choice}: {reason}. Give another with --port.")


def port_of(listener: socket.socket) -> int:
    return int(listener.getsockname()[1])
