"""Builds the pictures and videos that the tests read, from the rendered portraits in data/."""

from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

DATA = Path(__file__).with_name("data")
FACE_WIDTH_PX = 130
"""About the width of the face in each 288 x 360 portrait."""
_HEAD = np.s_[20:290, 44:244]


@cache
def portrait(name):
    return np.asarray(Image.open(DATA / f"{name}.jpg"))


def scene(*faces, size=(640, 360)):
    """A backdrop with a head for each (portrait, x, y, face width); later heads are in front."""
    picture = np.empty((size[1], size[0], 3), np.uint8)
    picture[:] = portrait("a-neutral")[0, 0]
    for name, x, y, width in faces:
        scale = width / FACE_WIDTH_PX
        head = cv2.resize(portrait(name)[_HEAD], None, None, scale, scale, cv2.INTER_AREA)
        shift = np.float32([[1, 0, x - head.shape[1] / 2], [0, 1, y - head.shape[0] / 2]])
        cv2.warpAffine(head, shift, size, picture, borderMode=cv2.BORDER_TRANSPARENT)
    return picture


def smile_clip(frames=30):
    """One swaying face, which smiles through the middle third."""
    return [
        scene(
            (
                "a-smile" if frames <= 3 * i < 2 * frames else "a-neutral",
                160 + i % 60 / 2,
                120,
                100,
            ),
            size=(320, 240),
        )
        for i in range(frames)
    ]


def write_video(
    path, pictures, *, codec="libx264", times_ms=None, setup=None, muxer=None, **options
):
    """Encode at 30 frames a second, or at `times_ms`. `setup` may change the stream first."""
    with av.open(Path(path), "w", container_options=muxer) as container:
        stream = container.add_stream(codec, 30, {k: str(v) for k, v in options.items()})
        encoder = stream.codec_context
        encoder.height, encoder.width = pictures[0].shape[:2]
        encoder.thread_count = 1
        if codec != "libx264":
            encoder.bit_rate = 2_000_000
        if times_ms is not None:
            encoder.time_base = stream.time_base = Fraction(1, 1000)
        if setup:
            setup(stream)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            if times_ms is not None:
                frame.pts, frame.time_base = times_ms[index], Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return Path(path)


def write_audio(path):
    with av.open(Path(path), "w") as container:
        stream = container.add_stream("aac", 16_000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 16_000), np.float32), "fltp", "mono")
        frame.sample_rate = 16_000
        container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return Path(path)


def packet_spans(path):
    """The position and size in the file of each video packet."""
    with av.open(Path(path), "r") as container:
        return [(packet.pos, packet.size) for packet in container.demux(video=0) if packet.size]
