"""A camera on this computer. Only opening it differs from one system to the next."""

import sys

import av
from av.container import InputContainer

from ...facs import InputError
from .video import Video

_MODES = [{"video_size": "640x480", "framerate": "30"}, {"framerate": "30"}, {}]
"""Tried in turn: macOS and Windows refuse a mode that the camera lacks, and a camera's own default
may be a large picture at a few frames a second."""


class Camera(Video):
    is_live = True

    def __init__(self, number: int) -> None:
        self.name = f"camera {number}"
        self._number = number

    def _open(self) -> InputContainer:
        cause = None
        for mode in _MODES:
            try:
                driver, device = self._device()
                return av.open(device, "r", format=driver, options=mode)
            except av.FFmpegError as error:
                cause = error.strerror
            except IndexError:
                cause = "no such camera"
        raise InputError(
            f"Cannot open {self.name}: {cause}. Check that it is connected, that this program "
            "may use it and no other does, or try another number."
        )

    def _device(self) -> tuple[str, str]:
        if self._number < 0:
            raise IndexError
        if sys.platform == "darwin":
            return "avfoundation", f"{self._number}:none"
        if sys.platform == "win32":
            cameras = [d for d in av.enumerate_input_devices("dshow") if "video" in d.media_types]
            return "dshow", f"video={cameras[self._number].name}"
        return "v4l2", f"/dev/video{self._number}"
