"""Renders a minute of video for each head, with its keyframes and the truth of every frame.

python -m recipes.sequences DATA OUT    every head, for the benchmarks
python -m recipes.sequences DATA        the sample that ships in the package
"""

import csv
import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import av
import numpy as np

from .acting import FPS, Performance, perform, wander
from .heads import Head, Light

_SIZE, _FRAMES = (160, 192), 60 * FPS
_SAMPLE = Path(__file__).parents[1] / "train" / "sample"
SAMPLE_HEADS = [
    *("AIAN_F_1", "Asian_F_2", "Asian_M_1", "Black_F_1", "Black_M_2"),
    *("Hispanic_M_1", "MENA_F_1", "NHPI_M_1", "White_F_2", "White_M_3"),
]
"""The default model never sees these, so they are also its held-out heads."""


def render_video(head_file: Path, out: Path) -> Performance:
    random = np.random.default_rng(zlib.crc32(head_file.stem.encode()))
    acted = perform(_FRAMES, random)
    poses = random.normal(0, [5, 4, 3]) + wander(_FRAMES, 9, [12, 6, 5], random)
    lights = random.normal([0, 0.3, 0.4], [0.5, 0.3, 0.08])
    lights = lights + wander(_FRAMES, 25, [0.5, 0.3, 0.08], random)
    red, green, blue = random.uniform(0.15, 0.8) * random.uniform(0.8, 1.2, 3)
    with (
        closing(Head(head_file, _SIZE)) as head,
        av.open(out / f"{head_file.stem}.mp4", "w") as container,
    ):
        stream = container.add_stream("libx264", FPS, {"crf": "26", "threads": "1"})
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.width, stream.codec_context.height = _SIZE
        for index, (pose, (across, up, ambient)) in enumerate(zip(poses, lights, strict=True)):
            shapes = {name: weights[index] for name, weights in acted.shapes.items()}
            light = Light((across, up, 1), np.clip(ambient, 0.2, 0.7), (red, green, blue))
            pixels = head.render(shapes, tuple(pose), light)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())
    return acted


def render_set(head_files: list[Path], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        performances = list(pool.map(partial(render_video, out=out), head_files))
    with (
        (out / "labels.csv").open("w", newline="") as labels_file,
        (out / "truth.csv").open("w", newline="") as truth_file,
    ):
        labels, truth = (csv.writer(f, lineterminator="\n") for f in (labels_file, truth_file))
        labels.writerow(["video", "subject", "frame", "AU", "intensity"])
        truth.writerow(["video", "subject", "frame", *performances[0].intensities])
        for head_file, acted in zip(head_files, performances, strict=True):
            names = [f"{head_file.stem}.mp4", head_file.stem]
            for au, marks in acted.keyframes.items():
                labels.writerows([*names, frame, au, level] for frame, level in marks.items())
            for frame, row in enumerate(zip(*acted.intensities.values(), strict=True)):
                truth.writerow([*names, frame, *(f"{value:g}" for value in row)])


if __name__ == "__main__":
    heads = Path(sys.argv[1], "valid-heads")
    if len(sys.argv) > 2:
        render_set(sorted(heads.glob("*.npz")), Path(sys.argv[2]))
    else:
        render_set([heads / f"{name}.npz" for name in SAMPLE_HEADS], _SAMPLE)
