"""Writes the check sets as files, for `process` and the peer to read."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import av
import cv2
import numpy as np

from facsline.realtime.picture import Pixels
from recipes.fairface import read_photos
from recipes.head_episodes import SIZE, render_episodes
from recipes.head_shapes import file_names
from recipes.heads import Head, Light
from recipes.sequences import SAMPLE_HEADS

from .labels import clip_pairs

Named = Iterator[tuple[str, Pixels]]

_EPISODES_A_HEAD = 40
_STILL_PEOPLE, _STILL_FRAMES = 20, 60


def _side_lit(photo: Pixels) -> Pixels:
    across = np.linspace(-1, 1, photo.shape[1])[:, None]
    return np.asarray(photo * (0.65 + 0.35 * np.tanh(4 * across)), np.uint8)


def _compressed(photo: Pixels) -> Pixels:
    _, content = cv2.imencode(".jpg", photo, [cv2.IMWRITE_JPEG_QUALITY, 20])
    return np.asarray(cv2.imdecode(content, cv2.IMREAD_COLOR), np.uint8)


LONDON_CHANGES: dict[str, Callable[[Pixels], Pixels]] = {
    "Mirrored": lambda photo: photo[:, ::-1],
    "40% as bright": lambda photo: np.asarray(0.4 * photo, np.uint8),
    "Shaded on one side": _side_lit,
    "JPEG quality 20": _compressed,
}
HEAD_CHANGES: dict[str, Callable[[Head], Pixels]] = {
    "Turned 20° left": lambda head: head.render({}, (-20, 0, 0)),
    "Turned 20° right": lambda head: head.render({}, (20, 0, 0)),
    "Turned 20° up": lambda head: head.render({}, (0, 20, 0)),
    "Turned 20° down": lambda head: head.render({}, (0, -20, 0)),
    "Lamp 60° aside": lambda head: head.render({}, light=Light((1.7, 0.45, 1))),
    "Blink": lambda head: head.render(dict.fromkeys(file_names("eyeClose"), 1)),
}


def write_inputs(data: Path, work: Path) -> None:
    """Pictures go to `pictures`, the clips' labelled frames to `frames`, and videos to `still`."""
    val = ((name.removesuffix(".webp"), photo) for name, photo in read_photos(data, "val"))
    _write(work / "pictures", itertools.chain(val, _london(data), _heads(data, work)))
    _write(work / "frames", _labelled_frames(data))
    _write_still_videos(data, work / "still")


def _write(folder: Path, pictures: Named) -> None:
    for name, pixels in pictures:
        path = folder / f"{name}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(path, pixels[..., ::-1])


def _people(data: Path, view: str) -> Named:
    for path in sorted(data.glob(f"london/{view}/*.jpg")):
        yield path.stem[:3], np.asarray(cv2.imread(path, cv2.IMREAD_COLOR_RGB), np.uint8)


def _london(data: Path) -> Named:
    for view in ("neutral", "smiling"):
        for person, photo in _people(data, view):
            yield f"london/{view}/{person}", photo
            if view == "neutral":
                yield from ((f"london/{c}/{person}", f(photo)) for c, f in LONDON_CHANGES.items())


def _heads(data: Path, work: Path) -> Named:
    random, rises = np.random.default_rng(0), list[np.ndarray]()
    for name in SAMPLE_HEADS:
        with closing(
            Head(data / "valid-heads" / f"{name}.npz", (2 * SIZE[0], 2 * SIZE[1]))
        ) as head:
            yield f"views/rest/{name}", head.render({})
            yield from ((f"views/{c}/{name}", render(head)) for c, render in HEAD_CHANGES.items())
            for episode in itertools.islice(render_episodes(head, random, 0), _EPISODES_A_HEAD):
                yield f"heads/{len(rises)}-rest", episode.pictures[0]
                yield f"heads/{len(rises)}-peak", episode.pictures[-1]
                rises.append(episode.labels[-1] - episode.labels[0])
    np.save(work / "head-rises.npy", rises)


def _labelled_frames(data: Path) -> Named:
    pairs = clip_pairs()
    wanted = {*pairs.rests, *pairs.peaks}
    for clip in sorted({name.rpartition("/")[0] for name in wanted}):
        with av.open(data / clip, "r") as container:
            for number, frame in enumerate(container.decode(video=0)):
                if f"{clip}/{number}" in wanted:
                    yield f"{clip}/{number}", np.asarray(frame.to_ndarray(format="rgb24"), np.uint8)


def _write_still_videos(data: Path, folder: Path) -> None:
    """A photo as a webcam would film it: with noise, a slight shake, and H.264."""
    folder.mkdir(exist_ok=True)
    random = np.random.default_rng(0)
    for person, photo in itertools.islice(_people(data, "neutral"), _STILL_PEOPLE):
        with av.open(folder / f"{person}.mp4", "w") as container:
            stream = container.add_stream("libx264", 30, {"crf": "23", "preset": "veryfast"})
            assert isinstance(stream, av.VideoStream)
            stream.codec_context.width = stream.codec_context.height = 480
            for _ in range(_STILL_FRAMES):
                shake = np.c_[np.eye(2) * 480 / len(photo), random.normal(0, 0.3, 2)]
                noisy = cv2.warpAffine(photo, shake, (480, 480)) + random.normal(
                    0, 3, (480, 480, 1)
                )
                pixels = noisy.clip(0, 255).astype(np.uint8)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
            container.mux(stream.encode())
