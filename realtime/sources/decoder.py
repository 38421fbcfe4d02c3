"""Decodes one video stream to upright, timed frames, and leaves out those that damage touched.

A decoder hides damage by reusing older pixels, which would read as a plausible, wrong expression.
So after any damage, nothing is delivered until the next keyframe.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import av
import cv2
import numpy as np
from av.video.frame import PictureType
from numpy.typing import NDArray

from ..picture import UNTURNED, Picture
from .packets import Packets, usual_frame_s
from .source import MAX_PIXELS, Frame
from .timeline import Timeline

_HELD_B_FRAMES = 4
"""B-frames are shown before the frame they are built on, so they wait until it proves sound."""
_LIGHT_PIXELS = 1280 * 720
"""Up to this size tracking is the slower stage, so decoding leaves it a core."""
_UNTIMED_FORMATS = {"mpjpeg", "mjpeg", "h264", "hevc"}


@dataclass
class Gap:
    """A stretch that could not be read."""

    first_frame: int
    after_s: float
    """The time of the last good frame."""
    until_s: float | None = None
    """The time of the next good frame, or None if there was none."""


class Decoder:
    def __init__(self, stream: av.VideoStream, live: bool, bad_packet: Callable[[], None]) -> None:
        self.gaps: list[Gap] = []
        """In a recording. A live source only counts its bad packets."""
        self._live, self._bad_packet = live, bad_packet
        self.delivered = 0
        self._stream = stream
        self._codec, self._tick_s = stream.codec_context, float(stream.time_base)
        # Frame threads are the faster kind, but each one delays the picture by a frame.
        self._codec.thread_type = "SLICE" if live else "AUTO"
        if self._codec.width * self._codec.height <= _LIGHT_PIXELS:
            self._codec.thread_count = min(max(cv2.getNumberOfCPUs() - 1, 1), 4)
        self._codec.options = {"max_pixels": str(MAX_PIXELS)}
        self._max_held = 0 if live else _HELD_B_FRAMES
        self._held: deque[av.VideoFrame] = deque()
        # A stream of bare pictures carries no times, and FFmpeg would assume 25 a second.
        self._untimed = live and stream.container.format.name in _UNTIMED_FORMATS
        self._timeline = Timeline()
        self._index = self._packets = 0
        self._skipping = self._lost_packets = False
        # An MP4's index has every packet, so even those that are destroyed can be counted.
        self._lists_packets = "mp4" in stream.container.format.name
        self._time_s = 0.0
        self._geometry: tuple[int, int, int] | None = None
        self._to_upright = UNTURNED

    def decode(self, packets: Packets) -> Iterator[Frame]:
        """Decode `packets`, among which None marks a place where the file lost some."""
        started = False
        for packet in packets:
            if packet is None or packet.is_corrupt:
                self._bad_packet()
                if not self._skipping:
                    self._lost_packets = True
                    yield from self._drain()
                    self._break_off()
            elif packet.is_keyframe or not self._skipping:
                if self._skipping and self._lists_packets:
                    self._index, self._lost_packets = self._packets, False
                self._skipping = False
                # A recording may begin between keyframes; what precedes its first is not damage.
                started |= packet.is_keyframe
                try:
                    yield from self._deliver(packet)
                except av.FFmpegError, _CorruptFrameError:
                    if started:
                        self._bad_packet()
                        self._break_off()
            self._packets += packet is not None and not packet.is_discard
        yield from self._drain()

    def _break_off(self) -> None:
        """Record that the frames after the last one delivered are lost, up to a keyframe."""
        self._held.clear()
        self._codec.flush_buffers()
        self._skipping = self._lost_packets = True
        if not self._live and (not self.gaps or self.gaps[-1].until_s is not None):
            self.gaps.append(Gap(self._index, self._time_s))

    def _drain(self) -> Iterator[Frame]:
        try:
            yield from self._deliver(None)
        except av.FFmpegError, _CorruptFrameError:
            self._break_off()
        while self._held:
            yield self._wrap(self._held.popleft())

    def _deliver(self, packet: av.Packet[av.VideoStream] | None) -> Iterator[Frame]:
        for frame in self._codec.decode(packet):
            if frame.is_corrupt:
                raise _CorruptFrameError
            self._held.append(frame)
            keep = self._max_held if frame.pict_type == PictureType.B else 0
            while len(self._held) > keep:
                yield self._wrap(self._held.popleft())

    def _wrap(self, frame: av.VideoFrame) -> Frame:
        tick_s = self._tick_s
        stamp = frame.best_effort_timestamp
        stamp_s = None if stamp is None else stamp * tick_s
        duration_s = frame.duration * tick_s or usual_frame_s(self._stream)
        time_s = self._timeline.place(time.monotonic() if self._untimed else stamp_s, duration_s)
        if self._lost_packets and self.delivered:
            # Frames that never arrived are counted by the time that they would have filled.
            self._index += max(round((time_s - self._time_s) / duration_s) - 1, 0)
        self._time_s = time_s
        if self.gaps and self.gaps[-1].until_s is None:
            self.gaps[-1].until_s, self._lost_packets = time_s, False
        self._lost_packets &= not self._live
        geometry = (frame.width, frame.height, frame.rotation)
        if geometry != self._geometry:
            self._geometry = geometry
            matrix = _to_upright(frame, float(self._stream.sample_aspect_ratio or 1))
            (a, b), (c, d) = matrix.tolist()
            self._to_upright = (a, b, c, d)
        self._index += 1
        self.delivered += 1
        return Frame(self._index - 1, self._time_s, Picture(frame, self._to_upright))


class _CorruptFrameError(Exception):
    pass


def _to_upright(frame: av.VideoFrame, pixel_aspect: float) -> NDArray[np.float64]:
    """The stretch and the turn or mirroring that a player applies."""
    stretch = np.diag([pixel_aspect, 1.0])
    display = frame.side_data.get("DISPLAYMATRIX")
    if display is None:
        return stretch
    turn = np.frombuffer(bytes(display), np.int32).reshape(3, 3)[:2, :2].T.astype(np.float64)
    if np.linalg.det(turn) == 0:
        return stretch
    # Any scaling in the matrix is in the stream's pixel aspect already.
    upright: NDArray[np.float64] = turn / np.linalg.norm(turn, axis=0) @ stretch
    return upright
