"""The one pipeline: capture -> track and align -> batched inference and smoothing -> the caller."""

import os
import threading
from collections.abc import Generator, Iterable
from dataclasses import replace

from ..engines import CpuEngine, Crops, Engine, EngineSet, load_model, load_models
from ..facs import MAX_INTENSITY
from .faces import FaceNetworks, Tracker
from .measure import measure
from .results import FrameResult
from .smoothing import Smoother
from .sources import Frame, Source, SourceLike, as_source
from .stages import Stage

_QUEUED = (16, 64)
"""Frames, enough to keep decoding through a search for new faces, and then results."""
_LIVE_QUEUED = (4, 1)
"""What waits in a queue grows old, so a slow reader of a live source must soon cause drops."""
_FILE_LINGER_S = 0.05
"""How long a file's frames gather into a batch. Each waking of a thread costs as much as a face."""

_Aligned = tuple[FrameResult, dict[int, Crops]]
"""A result whose AUs are still unread, and the crops by face ID."""


class Analyzer:
    """Holds the loaded networks, for analysing many sources one after another."""

    def __init__(
        self,
        *,
        smooth: bool = True,
        model: str | os.PathLike[str] | None = None,
        engine: Engine | None = None,
    ) -> None:
        """`engine` stands in for the shipped model."""
        if not isinstance(smooth, bool):
            raise TypeError(f"smooth must be True or False, got {smooth!r}")
        self.smooth = smooth
        own = [] if model is None else load_models(model)
        self.engines = EngineSet([engine or CpuEngine(load_model()), *map(CpuEngine, own)])
        self._idle_networks = [FaceNetworks()]

    def analyze(self, source: SourceLike, *, fps: float = 30.0) -> Generator[FrameResult]:
        """As the function `analyze`."""
        return self._run(as_source(source, fps))

    def _run(self, source: Source) -> Generator[FrameResult]:
        stop = threading.Event()
        pictures, queued = _LIVE_QUEUED if source.is_live else _QUEUED
        frames = Stage("capture", source.frames(stop), pictures, stop, lambda: source.is_live)
        aligned = Stage("track", self._align(frames, source.name), queued, stop)
        linger_s = _FILE_LINGER_S if source.path and not source.is_live else 0
        batches = aligned.batches(self.engines.max_batch, linger_s)
        results = Stage("infer", self._infer(batches), queued, stop)
        with frames, aligned, results:
            yield from results
        if error := results.error or aligned.error or frames.error:
            raise error

    def _align(self, frames: Iterable[Frame], name: str) -> Generator[_Aligned]:
        # Two analyses that run at once must not share a network's buffers.
        try:
            networks = self._idle_networks.pop()
        except IndexError:
            networks = FaceNetworks()
        try:
            specs, aus = self.engines.specs, self.engines.aus
            for frame, tracked in Tracker(networks).track(frames):
                measured = [
                    measure(key, fit, frame.picture, specs, aus) for key, fit in tracked.items()
                ]
                faces = tuple(face for face, _ in measured)
                crops = {face.face_id: cut for face, cut in measured if cut}
                yield FrameResult(frame.index, frame.time_s, faces, name, frame.unix_time_s), crops
        finally:
            self._idle_networks.append(networks)

    def _infer(self, batches: Iterable[list[_Aligned]]) -> Generator[FrameResult]:
        names = self.engines.aus
        smoother = Smoother()
        for batch in batches:
            raw = self.engines.infer([crops for _, by_id in batch for crops in by_id.values()])
            rows = iter(raw.clip(0, MAX_INTENSITY))
            for result, by_id in batch:
                read = {face_id: next(rows) for face_id in by_id}
                if self.smooth:
                    read = smoother.smooth(result.time_s, read)
                aus = {
                    key: dict(zip(names, row.tolist(), strict=True)) for key, row in read.items()
                }
                faces = (
                    replace(face, aus=aus.get(face.face_id, face.aus)) for face in result.faces
                )
                yield replace(result, faces=tuple(faces))


def analyze(
    source: SourceLike,
    *,
    smooth: bool = True,
    fps: float = 30.0,
    model: str | os.PathLike[str] | None = None,
) -> Generator[FrameResult]:
    """Yield one result for each frame of `source`, in order.

        for result in analyze("video.mp4"):
            for face in result.faces:
                print(result.time_s, face.face_id, face.aus["AU12"])

    Args:
        source: The path of a video or a picture, a URL, a camera's number, one uint8 RGB array,
            or an iterable of such arrays or of (seconds, array) pairs.
        smooth: False gives each frame's own values.
        fps: The frame rate of arrays that come without times.
        model: A folder of models from `facsline train`, which replace or add their AUs.

    Raises:
        InputError: The source cannot be read.
        DamagedInputError: Part of a file could not be read. Raised after the other frames.
        ModelError: A model cannot be read.
    """
    return Analyzer(smooth=smooth, model=model).analyze(source, fps=fps)
