"""A camera on this computer. Only opening it differs from one system to the next."""

import sys
from pathlib import Path

import av
from av.container import InputContainer

from ...facs import InputError, OutageError
from .video import Video

_LINUX_DEVICES = Path("/sys/class/video4linux")
_MODES = [{"video_size": "640x480", "framerate": "30"}, {"framerate": "30"}, {}]
"""Tried in turn: macOS and Windows refuse a mode that the camera lacks, and a camera's own default
may be a large picture at a few frames a second."""


def camera_names() -> dict[int, str]:
    """The cameras that the system lists, by number. None is opened."""
    if sys.platform in ("darwin", "win32"):
        try:
            devices = av.enumerate_input_devices(
                "dshow" if sys.platform == "win32" else "avfoundation"
            )
        except av.FFmpegError:
            return {}
        return dict(enumerate(each.name for each in devices if "video" in each.media_types))
    # A camera's further nodes, whose index is not 0, carry its metadata.
    return {
        int(node.name.removeprefix("video")): (node / "name").read_text().strip()
        for node in sorted(_LINUX_DEVICES.glob("video[0-9]*"))
        if int((node / "index").read_text()) == 0
    }


class Camera(Video):
    is_live = True

    def __init__(self, number: int) -> None:
        self.name = f"camera {number}"
        self._number = number
        self._was_open = False

    def _open(self) -> InputContainer:
        cause = None
        for mode in _MODES:
            try:
                driver, device = self._device()
                container = av.open(device, "r", format=driver, options=mode)
            except av.FFmpegError as error:
                cause = error.strerror
            except KeyError:
                cause = "no such camera"
            else:
                self._was_open = True
                return container
        # One that has been unplugged may come back. One that never opened is a wrong number.
        raise (OutageError if self._was_open else InputError)(
            f"Cannot open {self.name}: {cause}. Check that it is connected, that this program "
            "may use it and no other does, or try another number."
        )

    def _device(self) -> tuple[str, str]:
        if sys.platform == "darwin" and self._number >= 0:
            return "avfoundation", f"{self._number}:none"
        if sys.platform == "win32":
            return "dshow", f"video={camera_names()[self._number]}"
        return "v4l2", f"/dev/video{self._number}"
