"""Asks an RTSP server whether it would send us elsewhere. FFmpeg always follows."""

import socket
from contextlib import suppress
from urllib.parse import urlsplit

_TIMEOUT_S = 3


def redirects(url: str) -> bool:
    """`url` holds no login. Any failure here is left for FFmpeg to meet and name."""
    with suppress(OSError, ValueError):
        parts = urlsplit(url)
        # One connection each, so that no reply has to be read past its first line.
        for method in ("OPTIONS", "DESCRIBE"):
            with socket.create_connection(
                (parts.hostname, parts.port or 554), _TIMEOUT_S
            ) as server:
                request = f"{method} {url} RTSP/1.0\r\nCSeq: 1\r\nAccept: application/sdp\r\n\r\n"
                server.sendall(request.encode())
                with server.makefile("rb") as reply:
                    if reply.read(10) == b"RTSP/1.0 3":
                        return True
    return False
