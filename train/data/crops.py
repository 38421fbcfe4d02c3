"""Cuts the subject's face from every frame with the pipeline's aligner, and keeps it on disk."""

import hashlib
import os
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from ...engines import CropSpec
from ...facs import VERSION, InputError, OutputError
from ...facs.files import replacing
from ...realtime.faces import FaceNetworks, Tracker
from ...realtime.measure import measure
from ...realtime.sources import Frame, as_source
from .labels import Clip
from .subject_face import SubjectFace

MARGIN_PX = 8
"""Kept on each side of a crop, for training to shrink and turn it."""

_VERSION = 1
"""Raise it when a change to tracking or alignment moves the crops."""
_INDEX = np.dtype([("time_s", np.float64), ("usable", bool)])
_MAX_THREADS = 4
_BATCH = 32


@dataclass(frozen=True, eq=False)
class ClipCrops:
    """One clip's crops. They are read when asked for, so that memory does not grow with the set."""

    file: Path
    side_px: int
    """With the margins."""
    times_s: NDArray[np.float64]
    usable: NDArray[np.bool_]
    """Whether the pipeline would read the subject's AUs in each frame."""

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
        self._spec = CropSpec(
            spec.size_px + 2 * MARGIN_PX, spec.eye_distance_px, spec.eye_row_px + MARGIN_PX
        )

    def load(
        self, clips: Iterable[Clip], advance: Callable[[float], None] = lambda clips: None
    ) -> dict[Clip, ClipCrops | InputError]:
        """Each clip's crops, cut now if they are not on disk, or why it cannot be read."""
        stop = threading.Event()

        def one(clip: Clip) -> ClipCrops | InputError:
            try:
                return self._load(clip, stop, advance)
            except InputError as error:
                return error

        clips = list(dict.fromkeys(clips))
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
        try:
            # The crops show people's faces.
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            return dict(zip(clips, pool.map(one, clips), strict=True))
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
        except (OSError, ValueError, EOFError):
            whole = False
        if whole:
            advance(1)
        else:
            with replacing(index_file) as new_index, replacing(file) as new_crops:
                index = self._cut(_frames(clip, stop, advance), new_crops)
                with new_index.open("wb") as opened:
                    np.save(opened, index)
        return ClipCrops(file, self._spec.size_px, index["time_s"], index["usable"])

    def _key(self, clip: Clip) -> str:
        digest = hashlib.sha256(repr((VERSION, _VERSION, self._spec)).encode())
        for path in clip.pictures.values() or [clip.path]:
            try:
                status = path.stat()
            except OSError as error:
                raise InputError(f"Cannot read {path}: {error.strerror}. Check it.") from error
            digest.update(repr((path.resolve(), status.st_size, status.st_mtime_ns)).encode())
        return digest.hexdigest()[:32]

    def _cut(self, frames: Iterable[Frame], path: Path) -> NDArray[np.void]:
        spec, subject = self._spec, SubjectFace()
        times_s, written = {}, set()
        with path.open("wb") as file:
            for frame, tracked in Tracker(FaceNetworks()).track(frames):
                times_s[frame.index] = frame.time_s
                found = [
                    measure(key, fit, frame.picture, [spec], ()) for key, fit in tracked.items()
                ]
                chosen = subject.choose(frame.index, [face for face, _ in found])
                for face, crops in found:
                    if face is chosen and crops:
                        file.seek(frame.index * crops[spec].size)
                        file.write(crops[spec].data)
                        written.add(frame.index)
            index = np.zeros(max(times_s) + 1, _INDEX)
            file.truncate(len(index) * spec.size_px**2)
        index["time_s"] = np.interp(range(len(index)), list(times_s), list(times_s.values()))
        index["usable"][sorted(written.intersection(subject.confirmed()))] = True
        return index


def _frames(
    clip: Clip, stop: threading.Event, advance: Callable[[float], None]
) -> Generator[Frame]:
    source = as_source(clip.path)
    pictures = (
        replace(frame, index=number, time_s=number / clip.fps)
        for number, path in clip.pictures.items()
        for frame in as_source(path).frames(stop)
    )
    left = 1.0
    for frame in pictures if clip.pictures else source.frames(stop):
        if stop.is_set():
            raise InterruptedError
        yield frame
        share = min(1 / (len(clip.pictures) or source.frames_from_header or np.inf), left)
        advance(share)
        left -= share
    advance(left)
