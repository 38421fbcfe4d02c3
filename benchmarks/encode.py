"""Makes a benchmark's input by scaling, tiling and looping a clip.

python -m benchmarks.encode CLIP OUT.mp4 HEIGHT FRAMES FACES CODEC
"""

import itertools
import math
import sys
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.typing import NDArray

_CODECS = {
    "h264": ("libx264", {"crf": "23", "preset": "medium"}),
    "camera": ("libx264", {"crf": "23", "preset": "veryfast", "g": "30", "bf": "0"}),
    "hevc": ("libx265", {"crf": "26", "preset": "veryfast", "x265-params": "log-level=none"}),
    "vp9": ("libvpx-vp9", {"crf": "33", "b": "0", "deadline": "realtime", "cpu-used": "6"}),
    "mjpeg": ("mjpeg", {"b": "20M"}),
}


def _compose(pixels: NDArray[np.uint8], height: int, faces: int) -> NDArray[np.uint8]:
    if faces == 0:
        # The edge of the scene, where the person is not.
        pixels = pixels[:, : pixels.shape[1] // 6]
    elif faces > 1:
        columns = math.ceil(faces / 2)
        margin = (pixels.shape[1] - round(pixels.shape[0] * 16 / 9 * 2 / columns)) // 2
        pixels = np.tile(pixels[:, max(margin, 0) : pixels.shape[1] - margin], (2, columns, 1))
    size = (height * 16 // 9, height)
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC), np.uint8)


def make(clip: Path, out: Path, height: int, frames: int, faces: int, codec: str) -> None:
    with av.open(clip, "r") as source:
        rate = source.streams.video[0].average_rate
        pictures = [
            np.asarray(f.to_ndarray(format="rgb24"), np.uint8) for f in source.decode(video=0)
        ]
    partial = out.with_stem(f"{out.stem}-partial")
    with av.open(partial, "w") as container:
        stream = container.add_stream(_CODECS[codec][0], rate, _CODECS[codec][1])
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.width, stream.codec_context.height = height * 16 // 9, height
        stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        # Slice threads, PyAV's default, would make a file unlike those that encoders usually do.
        stream.codec_context.thread_type = "FRAME"
        for pixels in itertools.islice(itertools.cycle(pictures), frames):
            frame = av.VideoFrame.from_ndarray(_compose(pixels, height, faces), format="rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    partial.replace(out)


if __name__ == "__main__":
    make(
        Path(sys.argv[1]),
        Path(sys.argv[2]),
        int(sys.argv[3]),
        int(sys.argv[4]),
        int(sys.argv[5]),
        sys.argv[6],
    )
