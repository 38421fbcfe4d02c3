"""Keeps other sites, and other machines without the token, from the dashboard's video."""

import os
import secrets
import socket
from ipaddress import ip_address
from urllib.parse import quote

from aiohttp import web
from aiohttp.typedefs import Handler

from .address import Address

_PUBLIC = {"/page.js", "/plotly.js"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    def __init__(self, address: Address) -> None:
        self._address = address
        self._token = os.environ.get("FACSLINE_TOKEN") or (
            None if address.is_loopback else secrets.token_urlsafe(24)
        )

    def url(self, port: int) -> str:
        host = self._address.host
        if ip_address(self._address.resolved[0]).is_unspecified:
            host = socket.gethostname()
        query = f"?token={quote(self._token, safe='')}" if self._token else ""
        return f"http://{f'[{host}]' if ':' in host else host}:{port}/{query}"

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # A site can point its own name at 127.0.0.1, but cannot make the browser send ours.
        names = {"localhost", "127.0.0.1", "::1", self._address.host}
        if self._address.is_loopback and _host_name(request) not in names:
            raise web.HTTPForbidden(text="Open the address that facsline printed.")
        if request.headers.get("Origin", own := f"http://{request.host}") != own:
            raise web.HTTPForbidden(text="Pages of other sites may not use this one.")
        if self._token and request.path not in _PUBLIC:
            given = request.query.get("token", "")
            if not secrets.compare_digest(given.encode(errors="replace"), self._token.encode()):
                raise web.HTTPForbidden(
                    text="Open the address that facsline printed, token and all."
                )
        return await handler(request)

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(_HEADERS)


def _host_name(request: web.Request) -> str | None:
    try:
        return request.url.host
    except ValueError:
        return None
