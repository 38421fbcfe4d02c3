"""Cuts the subject's face from every frame or photo, with the pipeline's tracker and aligner."""

import threading
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ...engines import Crops, CropSpec
from ...facs import InputError
from ...realtime import Face, Status
from ...realtime.faces import FaceNetworks
from ...realtime.measure import measure_frames
from ...realtime.sources import Frame, Pictures, as_source
from ...realtime.sources.still import Still
from ...realtime.subject_face import SubjectFace, clearly_largest
from .labels import Clip

SEVERAL_FACES, UNREADABLE = "several_faces", "unreadable"
"""Statuses besides the pipeline's."""

_INDEX = np.dtype([("time_s", np.float64), ("status", "S13")])


class Cutter:
    """Writes a clip's crops to `file`, each at its frame's place."""

    def __init__(
        self,
        spec: CropSpec,
        file: BinaryIO,
        stop: threading.Event,
        advance: Callable[[float], None],
    ) -> None:
        """`advance` is told of each share of the clip that is done."""
        self._spec, self._file, self._stop, self._advance = spec, file, stop, advance
        self._networks = FaceNetworks()
        self._left = 1.0

    def cut(self, clip: Clip) -> NDArray[np.void]:
        """The time and the status of each frame."""
        index = self._album(clip) if clip.is_album else self._sequence(clip)
        self._file.truncate(len(index) * self._spec.size_px**2)
        self._advance(self._left)
        return index

    def _album(self, clip: Clip) -> NDArray[np.void]:
        index = np.zeros(len(clip.pictures), _INDEX)
        for number, path in clip.pictures.items():
            self._count_one_of(len(index))
            try:
                ((_, found),) = self._faces(Still(path).frames(self._stop))
            except InputError:
                index["status"][number] = UNREADABLE
            else:
                chosen = clearly_largest([face for face, _ in found])
                index["status"][number] = self._keep(number, found, chosen)
        return index

    def _sequence(self, clip: Clip) -> NDArray[np.void]:
        source = (
            Pictures(clip.path, clip.pictures, clip.fps) if clip.pictures else as_source(clip.path)
        )
        subject = SubjectFace()
        times_s, statuses = {}, {}
        for frame, found in self._faces(source.frames(self._stop)):
            self._count_one_of(source.frames_from_header)
            chosen = subject.choose(frame.index, [face for face, _ in found])
            times_s[frame.index] = frame.time_s
            statuses[frame.index] = self._keep(frame.index, found, chosen)
        index = np.zeros(max(times_s) + 1, _INDEX)
        index["time_s"] = np.interp(range(len(index)), list(times_s), list(times_s.values()))
        index["status"] = Status.NO_FACE.value
        for number in subject.confirmed():
            index["status"][number] = statuses[number]
        return index

    def _faces(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, list[tuple[Face, Crops]]]]:
        return measure_frames(frames, self._networks, [self._spec], ())

    def _keep(self, number: int, found: list[tuple[Face, Crops]], chosen: Face | None) -> str:
        """Write the chosen face's crop, and return the frame's status."""
        for face, crops in found:
            if face is chosen and crops:
                self._file.seek(number * self._spec.size_px**2)
                self._file.write(crops[self._spec].data)
        if chosen:
            return chosen.status.value
        return SEVERAL_FACES if found else Status.NO_FACE.value

    def _count_one_of(self, total: int | None) -> None:
        if self._stop.is_set():
            raise InterruptedError
        share = min(1 / total if total else 0, self._left)
        self._left -= share
        self._advance(share)
