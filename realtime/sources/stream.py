"""Video at a URL. Its password reaches FFmpeg and nothing else."""

import os
import re

import av
from av.container import InputContainer

from ...facs import InputError, OutageError
from .video import OPEN_OPTIONS, Video

_SCHEMES = ("rtsp", "rtsps", "http", "https")
_OPEN_S = 10.0
_BRIEF_SILENCE_S = 2.0
"""For RTSP that will be opened again. A new connection is quicker than a long wait."""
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
_RTSP_OPTIONS = {"probesize": "32", "analyzeduration": "0", "allowed_media_types": "video"}
"""RTSP describes its streams, and probing them would start the readings a second late. Sound would
keep a connection alive whose video has stopped."""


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
        place = re.fullmatch(r"(?:\[[0-9a-f:.%\w]+\]|[\w.-]+)(?::(\d{1,5}))?", host, re.I)
        if not place or int(place[1] or 0) > 65_535:
            raise InputError("The URL has no valid host. Write rtsp://USER:PASSWORD@HOST/PATH.")
        self._is_rtsp = scheme.startswith("rtsp")
        path = _SECRET_IN_PATH.sub(r"\1=...", re.split("[?#]", parts["rest"])[0])
        self.name = f"{scheme}://{host}{path}"

    def expect_outages(self) -> None:
        if self._is_rtsp:
            self._silence_s = _BRIEF_SILENCE_S

    def _open(self) -> InputContainer:
        # Imported here, since TLS and HTTP would slow the start of every other source.
        from .rtsp_redirect import redirects

        kind: type[InputError] = OutageError
        remedy = "Check the address"
        try:
            if self._is_rtsp and redirects(self._url, _OPEN_S):
                raise InputError(
                    f"{self.name} redirects to another address. Give that one instead."
                )
            container: InputContainer = av.open(  # type: ignore[call-overload]
                self._url,
                "r",
                options=_OPTIONS | (_RTSP_OPTIONS if self._is_rtsp else {}),
                container_options=OPEN_OPTIONS,
                timeout=(_OPEN_S, self._silence_s),
            )
        except av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError:
            # Trying again could lock the account.
            kind, cause, remedy = InputError, "it refused the login", "Check the user and password"
        except av.error.ExitError, TimeoutError:
            cause = "no answer"
        except (av.FFmpegError, OSError) as error:
            cause = error.strerror or "no video there"
        except ValueError:
            kind, cause = InputError, "the URL is not valid"
        else:
            # What has a length is a recording, of which no frame may be dropped.
            self.is_live = not container.duration
            return container
        # Raised out here so that it is not chained to FFmpeg's error, which quotes the whole URL.
        raise kind(f"Cannot open {self.name}: {cause}. {remedy}.")
