"""Keeps the crops of labelled video and photos on disk."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from ...engines import CropSpec
from ...facs import VERSION, InputError, OutputError
from ...facs.files import replacing
from ...realtime import Status
from .cutting import Cutter
from .labels import NO_SUBJECT, Clip

MARGIN_PX = 8
"""Kept on each side of a crop, for training to shrink and turn it."""

_VERSION = 3
"""Raise it when a change to tracking or alignment moves the crops."""
_MAX_THREADS = 4
_BATCH = 32


def with_margin(spec: CropSpec) -> CropSpec:
    return replace(
        spec, size_px=spec.size_px + 2 * MARGIN_PX, eye_row_px=spec.eye_row_px + MARGIN_PX
    )


@dataclass(frozen=True, eq=False)
class ClipCrops:
    """One clip's crops. They are read when asked for, so that memory does not grow with the set."""

    file: Path
    side_px: int
    """With the margins."""
    times_s: NDArray[np.float64]
    statuses: NDArray[np.bytes_]
    """Of each frame: "ok" where the pipeline would read the subject's AUs, or why not."""

    @cached_property
    def usable(self) -> NDArray[np.bool_]:
        return np.asarray(self.statuses == Status.OK.encode())

    def read(self, frames: Sequence[int] | NDArray[np.intp]) -> NDArray[np.uint8]:
        crops = np.empty((len(frames), self.side_px, self.side_px), np.uint8)
        with self.file.open("rb", buffering=0) as file:
            for crop, frame in zip(crops, frames, strict=True):
                file.seek(int(frame) * crop.size)
                if file.readinto(crop.data) != crop.size:
                    raise InputError(f"{self.file} was cut short. Delete it, and run this again.")
        return crops

    @staticmethod
    def in_batches(frames: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        return [frames[start : start + _BATCH] for start in range(0, len(frames), _BATCH)]

    def read_as_served(self, frames: Sequence[int] | NDArray[np.intp]) -> NDArray[np.uint8]:
        """Without the margins: what the pipeline gives a model."""
        return self.read(frames)[:, MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX]


class CropCache:
    def __init__(self, spec: CropSpec, folder: Path | None = None) -> None:
        self.folder = folder or user_cache_path("facsline") / "crops"
        self._spec = with_margin(spec)

    def load(
        self, clips: Iterable[Clip], show: Callable[[float], None] = lambda share: None
    ) -> dict[Clip, ClipCrops | InputError]:
        """Each clip's crops, cut now if they are not on disk, or why it cannot be read."""
        stop = threading.Event()

        def one(clip: Clip) -> ClipCrops | InputError:
            try:
                return self._load(clip, stop, advance)
            except InputError as error:
                return error

        # Several subjects may share an album.
        sources = {clip: replace(clip, subject=NO_SUBJECT) for clip in clips}
        distinct = list(dict.fromkeys(sources.values()))
        done = 0.0

        def advance(clips: float) -> None:
            nonlocal done
            done += clips
            show(done / len(distinct))

        pool = ThreadPoolExecutor(min(cv2.getNumberOfCPUs(), _MAX_THREADS))
        try:
            # The crops show people's faces.
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            loaded = dict(zip(distinct, pool.map(one, distinct), strict=True))
            return {clip: loaded[source] for clip, source in sources.items()}
        except OSError as error:
            raise OutputError(
                f"Cannot keep crops in {self.folder}: {error.strerror}. "
                "Give --cache a folder that is writable and has room."
            ) from error
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)

    def _load(
        self, clip: Clip, stop: threading.Event, advance: Callable[[float], None]
    ) -> ClipCrops:
        file = self.folder / f"{self._key(clip)}.crops"
        index_file = file.with_suffix(".npy")
        try:
            index = np.load(index_file)
            whole = file.stat().st_size == len(index) * self._spec.size_px**2
        except OSError, ValueError, EOFError:
            whole = False
        if whole:
            advance(1)
        else:
            with replacing(index_file) as new_index, replacing(file) as new_crops:
                with new_crops.open("wb") as opened:
                    index = Cutter(self._spec, opened, stop, advance).cut(clip)
                with new_index.open("wb") as opened:
                    np.save(opened, index)
        return ClipCrops(file, self._spec.size_px, index["time_s"], index["status"])

    def _key(self, clip: Clip) -> str:
        digest = hashlib.sha256(repr((VERSION, _VERSION, self._spec, clip.fps)).encode())
        for path in clip.pictures.values() or [clip.path]:
            # One that cannot be read is reported when it is cut, and tried again once it can be.
            if os.access(path, os.R_OK):
                status = path.stat()
                digest.update(repr((path.resolve(), status.st_size, status.st_mtime_ns)).encode())
            else:
                digest.update(b"unreadable")
        return digest.hexdigest()[:32]
