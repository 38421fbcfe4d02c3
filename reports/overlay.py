"""Writes a video again with each face's box and AU bars, at the source's own timing."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from fractions import Fraction
from pathlib import Path

import av
import cv2
from av.container import OutputContainer

from ..facs import MAX_INTENSITY, DamagedInputError, InputError
from ..facs.files import replacing, writing
from ..realtime import Face, FrameResult, Status
from ..realtime.picture import Pixels
from ..realtime.sources import Source

_LONGEST_PX = 1920
_TICK_S = Fraction(1, 90_000)
_COLOURS = [(76, 201, 240), (255, 180, 84), (105, 219, 154), (247, 131, 172)]
_FONT = cv2.FONT_HERSHEY_SIMPLEX


@contextmanager
def overlay(source: Source, path: Path) -> Iterator[Callable[[FrameResult], None]]:
    """Yield the function that takes the results of `source`, which is decoded a second time."""
    if source.path and source.path.is_fifo():
        raise InputError(f"{source.name} is a pipe, and an overlay reads it twice. Give a file.")
    damage = None
    with (
        writing(path),
        replacing(path) as partial,
        closing(source.frames(threading.Event())) as frames,
        av.open(partial, "w", "mp4") as container,
    ):
        encoder = _Encoder(container)

        def draw(result: FrameResult) -> None:
            picture = next(frame for frame in frames if frame.index == result.frame).picture
            pixels = picture.whole(_LONGEST_PX).copy()
            for face in result.faces:
                _draw_face(pixels, face, pixels.shape[1] / picture.width)
            _write(pixels, f"frame {result.frame}  {result.time_s:.2f} s", 4, len(pixels) - 6, 14)
            encoder.add(pixels, result.time_s)

        try:
            yield draw
        except DamagedInputError as error:
            damage = error
        encoder.finish()
    if damage:
        raise damage


class _Encoder:
    def __init__(self, container: OutputContainer) -> None:
        self._container = container
        self._stream = container.add_stream("libx264", options={"preset": "veryfast", "bf": "0"})
        self._stream.time_base = self._stream.codec_context.time_base = _TICK_S
        self._start_s: float | None = None
        self._tick, self._step = -1, round(1 / 30 / _TICK_S)

    def add(self, pixels: Pixels, time_s: float) -> None:
        if self._start_s is None:
            self._start_s = time_s
            codec = self._stream.codec_context
            codec.height, codec.width = pixels.shape[:2]
        frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
        tick = max(round((time_s - self._start_s) / _TICK_S), self._tick + 1)
        self._tick, self._step = tick, tick - self._tick if tick else self._step
        frame.pts, frame.time_base = tick, _TICK_S
        self._mux(frame)

    def finish(self) -> None:
        self._mux(None)

    def _mux(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            # The next packet's time overrules this. The last frame would be cut off without it.
            packet.duration = self._step
            self._container.mux(packet)


def _draw_face(pixels: Pixels, face: Face, scale: float) -> None:
    colour, box = _COLOURS[face.face_id % len(_COLOURS)], face.box
    x, y, w, h = (round(value * scale) for value in (box.x, box.y, box.w, box.h))
    height, width = pixels.shape[:2]
    row = min(max(h // 14, 11), max(height // len(face.aus), 4), 26)
    cv2.rectangle(pixels, (x, y), (x + w, y + h), colour, 2)
    state = "" if face.status is Status.OK else f" {face.status}"
    _write(pixels, f"face {face.face_id}{state}", x, max(y - 6, row), max(row, 12))
    if face.status is not Status.OK:
        return
    wide, tall = 8 * row, row * len(face.aus)
    left = x + w + 6 if x + w + 6 + wide <= width else max(x - 6 - wide, 0)
    top = max(min(y, height - tall), 0)
    pixels[top : top + tall, left : left + wide] //= 3
    for number, (au, level) in enumerate(face.aus.items()):
        upper, start = top + number * row, left + 3 * row
        _write(pixels, au, left + 2, upper + row - 2, row)
        pixels[
            upper + 2 : upper + row - 1, start : start + round(5 * row * level / MAX_INTENSITY)
        ] = colour


def _write(pixels: Pixels, text: str, x: int, y: int, size_px: int) -> None:
    for shift, colour in ((1, (0, 0, 0)), (0, (255, 255, 255))):
        cv2.putText(
            pixels, text, (x + shift, y + shift), _FONT, size_px / 32, colour, 1, cv2.LINE_AA
        )
