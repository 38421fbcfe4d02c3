"""Asks an RTSP server what FFmpeg is about to ask, since FFmpeg would follow any redirect."""

import base64
import hashlib
import http.client
import secrets
import socket
import ssl
from contextlib import ExitStack
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import parse_http_list, parse_keqv_list

_CONNECT_S = 2
"""Short, so that a camera which comes back is not kept waiting by TCP's own back-off."""
_MAX_BODY_BYTES = 2**16


def redirects(url: str, timeout_s: float) -> bool:
    """Whether the server would send us elsewhere. A refusal is left for FFmpeg to meet and name.

    Raises:
        OSError: It does not answer.
    """
    parts = urlsplit(url)
    address = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    secure = parts.scheme == "rtsps"
    with ExitStack() as stack:
        place = (parts.hostname, parts.port or (322 if secure else 554))
        server = stack.enter_context(socket.create_connection(place, _CONNECT_S))
        server.settimeout(timeout_s)
        if secure:
            context = ssl.create_default_context()
            server = stack.enter_context(context.wrap_socket(server, server_hostname=place[0]))
        replies = stack.enter_context(server.makefile("rb"))
        challenges: list[str] = []
        methods, sent = ["OPTIONS", "DESCRIBE"], 0
        while methods:
            sent += 1
            login = _login(parts, methods[0], address, challenges, sent)
            request = f"{methods[0]} {address} RTSP/1.0\r\nCSeq: {sent}\r\n{login}"
            server.sendall(f"{request}Accept: application/sdp\r\n\r\n".encode())
            status = replies.readline(_MAX_BODY_BYTES).partition(b" ")[2][:3]
            if status.startswith(b"3"):
                return True
            try:
                headers = http.client.parse_headers(replies)
                replies.read(min(int(headers.get("Content-Length", 0)), _MAX_BODY_BYTES))
            except (http.client.HTTPException, ValueError) as error:
                raise OSError("it does not speak RTSP") from error
            if status == b"401" and parts.username and not challenges:
                challenges = headers.get_all("WWW-Authenticate") or ["none"]
            elif status == b"200":
                methods.pop(0)
            else:
                break
    return False


def _login(url: SplitResult, method: str, address: str, challenges: list[str], count: int) -> str:
    """The header that answers one of `challenges`: by digest (RFC 2617) if it can."""
    user, password = unquote(url.username or ""), unquote(url.password or "")
    offers = [challenge.partition(" ")[::2] for challenge in challenges]
    for scheme, listed in offers:
        asked = parse_keqv_list(
            [item for item in parse_http_list(listed) if item[-1:] != "=" and "=" in item]
        )
        if scheme.lower() == "digest" and asked.get("algorithm", "MD5").upper() == "MD5":
            realm, nonce = asked.get("realm", ""), asked.get("nonce", "")
            own = {"nc": f"{count:08x}", "cnonce": secrets.token_hex(8), "qop": "auth"}
            own = own if "qop" in asked else {}
            proof = _md5(_md5(user, realm, password), nonce, *own.values(), _md5(method, address))
            fields = {"username": user, "realm": realm, "nonce": nonce, "uri": address}
            fields |= {"response": proof, **own} | {k: asked[k] for k in asked.keys() & {"opaque"}}
            answer = ", ".join(f'{name}="{value}"' for name, value in fields.items())
            return f"Authorization: Digest {answer}\r\n"
    if any(scheme.lower() == "basic" for scheme, _ in offers):
        return (
            f"Authorization: Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}\r\n"
        )
    return ""


def _md5(*parts: str) -> str:
    return hashlib.md5(":".join(parts).encode(), usedforsecurity=False).hexdigest()
