"""Generates the valley-to-peak sequences that the default model learns from."""

import itertools
import zlib
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from facsline.realtime.align import crop_region
from facsline.realtime.faces.mesh import Mesh
from facsline.realtime.picture import Picture, Square

from .expressions import IN_UPPER, draw_episode
from .head_episodes import SIZE, render_episodes
from .heads import Head
from .photos import WIDE, Photos
from .puppet.ict import IctHead
from .puppet.mesh import FaceMesh
from .puppet.puppet import Puppet

_MIN_FACING = 0.88
"""About 28 degrees. Past it, the far side of a photo has too few pixels to move."""
_AT_REST = 0.6
_RESTLESS = 0.5
_AROUND_HEAD = Square(SIZE[0] / 2, SIZE[1] / 2, 0.9 * SIZE[1])


@dataclass(frozen=True)
class Episodes:
    crops: NDArray[np.uint8]
    """(episodes, 4, side, side), with margins: the valley, two frames on the way, and the peak."""
    labels: NDArray[np.float32]
    """(episodes, 4, AUs). NaN is unknown."""

    @classmethod
    def of(cls, made: list[tuple[list[NDArray[np.uint8]], NDArray[np.float32]]]) -> Self:
        crops, labels = zip(*made, strict=True)
        return cls(np.array(crops), np.array(labels))


def move_photos(data: Path, photos: Photos, labels: NDArray[np.float32], count: int) -> Episodes:
    """Only a half of a face that its `labels` find at rest is moved."""
    upper, lower = np.array([(labels[:, half] < _AT_REST).all(1) for half in (IN_UPPER, ~IN_UPPER)])
    chances = (photos.facing > _MIN_FACING) * (0.25 * upper + 0.5 * lower + upper * lower)
    # A movement that a blurred or dark photo would hide teaches only noise.
    detail = np.array(
        [cv2.Laplacian(crop[16:-16, 24:-24], cv2.CV_32F).std() for crop in photos.crops]
    )
    detail /= np.sqrt(photos.crops[:, 16:-16, 24:-24].mean(axis=(1, 2)))
    chances *= detail > np.quantile(detail, 0.3)
    head, random = IctHead(data), np.random.default_rng(0)
    mesh = FaceMesh(photos.landmarks[upper & lower & (photos.facing > 0.97)], head)
    made = []
    with closing(Puppet(head, mesh, photos.pixels.shape[-1])) as puppet:
        for row in random.choice(len(chances), count, p=chances / chances.sum()):
            episode = draw_episode(random, upper[row], lower[row])
            face = photos.pixels[row], photos.landmarks[row], photos.anchors[row]
            crops, gaps_cm = puppet.act(*face, episode, random)
            made.append((crops, episode.labels(labels[row], gaps_cm)))
    return Episodes.of(made)


def render_heads(files: list[Path], count_each: int) -> Episodes:
    mesh, made = Mesh(), []
    for file in files:
        random = np.random.default_rng(zlib.crc32(file.stem.encode()))
        with closing(Head(file, SIZE)) as head:
            for rendered in itertools.islice(render_episodes(head, random, _RESTLESS), count_each):
                crops = [
                    picture.grey(crop_region(face.anchors, WIDE), WIDE.size_px)
                    for picture in map(Picture.from_rgb, rendered.pictures)
                    if (face := mesh.fit(picture, _AROUND_HEAD))
                ]
                if len(crops) == len(rendered.pictures):
                    made.append((crops, rendered.labels))
    return Episodes.of(made)
