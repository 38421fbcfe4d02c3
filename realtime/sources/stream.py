"""Video at a URL. Its password reaches FFmpeg and nothing else."""

import os
import re

import av
from av.container import InputContainer

from ...facs import InputError
from .rtsp_redirect import redirects
from .video import OPEN_OPTIONS, Video

_SCHEMES = ("rtsp", "rtsps", "http", "https")
_TIMEOUT_S = 10
_URL = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]+):/+(?P<authority>[^/?#]*)(?P<rest>.*)", re.I | re.S
)
_SECRET_IN_PATH = re.compile(r"(pass\w*|pwd|token|key)=.*", re.I | re.S)
_OPTIONS = {
    "rtsp_transport": "tcp",
    # Playlists, which could name other hosts, are not among these.
    "format_whitelist": "rtsp,mpjpeg,mjpeg,mpegts,mpeg,mov,matroska,flv,avi,asf,ogg,h264,hevc",
    "max_redirects": "0",
    "fpsprobesize": "0",
}
_NO_PROBING = {"probesize": "32", "analyzeduration": "0"}
"""RTSP describes its streams, and probing them would start the readings a second late."""


def is_url(text: str) -> bool:
    """Also true of a mistyped URL, whose password must not be quoted as a missing file's name."""
    mistyped = re.search(r":[^/\\]*@", text) and not os.path.exists(text)
    return bool(_URL.fullmatch(text.strip()) or mistyped)


class Stream(Video):
    is_live = True

    def __init__(self, url: str) -> None:
        parts = _URL.fullmatch(url.strip())
        if parts is None or parts["scheme"].lower() not in _SCHEMES:
            raise InputError(f"A URL must start with {'://, '.join(_SCHEMES)}://. Check it.")
        if "@" in parts["rest"]:
            # Part of the password would be taken for the host.
            raise InputError(
                "The URL has an @ after a /, ? or #. In a password or a path, write "
                "/ as %2F, ? as %3F, # as %23 and @ as %40."
            )
        scheme = parts["scheme"].lower()
        self._url = f"{scheme}://{parts['authority']}{parts['rest']}"
        host = parts["authority"].rpartition("@")[2]
        if not re.fullmatch(r"(\[[^\]]+\]|[^:]+)(:\d{1,5})?", host):
            raise InputError("The URL has no valid host. Write rtsp://USER:PASSWORD@HOST/PATH.")
        self._without_login = f"{scheme}://{host}{parts['rest']}"
        path = _SECRET_IN_PATH.sub(r"\1=...", re.split("[?#]", parts["rest"])[0])
        self.name = f"{scheme}://{host}{path}"

    def _open(self) -> InputContainer:
        if self._url.startswith("rtsp:") and redirects(self._without_login):
            raise InputError(f"{self.name} redirects to another address. Give that one instead.")
        options = _OPTIONS | (_NO_PROBING if self._url.startswith("rtsp") else {})
        try:
            container = av.open(
                self._url, "r", options=options, container_options=OPEN_OPTIONS, timeout=_TIMEOUT_S
            )
        except av.error.ExitError:
            cause = f"no answer in {_TIMEOUT_S} s"
        except av.FFmpegError as error:
            cause = error.strerror or "no video there"
        else:
            # What has a length is a recording, of which no frame may be dropped.
            self.is_live = not container.duration
            return container
        # Raised out here so that it is not chained to FFmpeg's error, which quotes the whole URL.
        raise InputError(f"Cannot open {self.name}: {cause}. Check the address and the password.")
