"""A host and port, as a user writes them."""

import socket
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any, Self
from urllib.parse import urlsplit

from ...facs import OutputError

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Address:
    host: str
    family: socket.AddressFamily
    resolved: tuple[Any, ...]

    @classmethod
    def of(cls, text: str, option: str) -> Self:
        """From `PORT` or `HOST:PORT`."""
        try:
            parts = urlsplit(f"//:{text}" if text.isdecimal() else f"//{text}")
            if parts.port is None or parts.path or parts.username:
                raise ValueError("not an address")
            host = parts.hostname or LOOPBACK
            # IPv4 first: most programs that listen on "localhost" listen on that alone.
            family, *_, resolved = min(socket.getaddrinfo(host, parts.port, type=socket.SOCK_DGRAM))
        except ValueError:
            raise OutputError(f"{option} takes PORT or HOST:PORT, such as 9000.") from None
        except OSError as error:
            raise OutputError(f"{option}: {host} is not known. Check the name.") from error
        return cls(host, family, resolved)

    @property
    def is_loopback(self) -> bool:
        return ip_address(self.resolved[0]).is_loopback
