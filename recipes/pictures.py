"""Renders the demo clip, and the portraits from which the tests build their inputs.

python -m recipes.pictures DATA
"""

import math
import sys
from pathlib import Path

import av
import numpy as np
from PIL import Image

from facsline.commands.demo import DEMO_CLIP

from .heads import Head

_SIZE, _FPS, _SECONDS = (480, 360), 30, 9
_EXPRESSIONS = {
    "neutral": {},
    "smile": {"smileOpen": 1.0, "squint": 0.4},
    "blink": {"eyeClose": 1.0},
    "surprise": {"browUp": 1.0, "eyeOpen": 0.8, "MouthOpen": 0.7},
    "frown": {"browDown": 1.0, "lowLid": 0.5},
}
"""Each weight drives every shape whose name ends in its key, which takes in both sides."""
_SCRIPT = [
    ("smile", 0.6, 1.2, 2.0, 2.6),
    ("blink", 2.9, 3.0, 3.05, 3.2),
    ("surprise", 3.6, 4.0, 4.7, 5.2),
    ("frown", 5.6, 6.1, 6.8, 7.2),
    ("blink", 7.4, 7.5, 7.55, 7.7),
    ("smile", 7.8, 8.3, 9.0, 9.1),
]
"""When each expression starts, is full, starts to fade and is gone, in seconds."""
_DEMO_HEAD = "Hispanic_F_1"
_PORTRAITS = {"a": "Hispanic_F_1", "b": "White_M_1", "c": "Black_F_3"}
_TEST_DATA = Path(__file__).parents[1] / "tests" / "data"


def _shapes(head: Head, amounts: dict[str, float]) -> dict[str, float]:
    return {
        name: amount * weight
        for expression, amount in amounts.items()
        for ending, weight in _EXPRESSIONS[expression].items()
        for name in head.shape_names
        if name.endswith(f"{ending}_h")
    }


def render_demo(heads: Path) -> None:
    head = Head(heads / f"{_DEMO_HEAD}.npz", _SIZE)
    with av.open(DEMO_CLIP, "w", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("libx264", _FPS, {"crf": "23", "preset": "slow"})
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.width, stream.codec_context.height = _SIZE
        for index in range(_FPS * _SECONDS):
            t = index / _FPS
            amounts = {
                name: amount * amount * (3 - 2 * amount)
                for name, *times in _SCRIPT
                if (amount := float(np.interp(t, times, [0, 1, 1, 0])))
            }
            pose = (10 * math.sin(0.9 * t), 3 * math.sin(1.3 * t), 4 * math.sin(0.6 * t))
            pixels = head.render(_shapes(head, amounts), pose)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())


def render_portraits(heads: Path) -> None:
    for letter, name in _PORTRAITS.items():
        head = Head(heads / f"{name}.npz", (288, 360))
        views = {e: head.render(_shapes(head, {e: 1})) for e in ("neutral", "smile")}
        if name == _DEMO_HEAD:
            views["blink"] = head.render(_shapes(head, {"blink": 1}))
            views["posed"] = head.render({}, (25, 15, -10))
            views["turned"] = head.render({}, (60, 0, 0))
        for view, pixels in views.items():
            Image.fromarray(pixels).save(_TEST_DATA / f"{letter}-{view}.jpg", quality=90)


if __name__ == "__main__":
    render_demo(Path(sys.argv[1], "valid-heads"))
    render_portraits(Path(sys.argv[1], "valid-heads"))
