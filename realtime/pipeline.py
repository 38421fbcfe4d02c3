"""The one pipeline: capture -> track and align -> batched inference and smoothing -> the caller."""

import os
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..engines import CpuEngine, Crops, Engine, EngineSet, load_model, load_models
from ..facs import MAX_INTENSITY
from .baseline import MainFace, above_rest
from .calibration import take_neutral
from .faces import FaceNetworks
from .measure import measure_frames
from .profile import Profile, load_profile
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
        profile: Profile | str | os.PathLike[str] | None = None,
        engine: Engine | None = None,
    ) -> None:
        """`engine` stands in for the shipped model."""
        if not isinstance(smooth, bool):
            raise TypeError(f"smooth must be True or False, got {smooth!r}")
        self.smooth = smooth
        own = [] if model is None else load_models(model)
        self._shipped = engine or CpuEngine(load_model())
        self.engines = EngineSet([self._shipped, *map(CpuEngine, own)])
        self.profile = load_profile(profile) if isinstance(profile, str | os.PathLike) else profile
        self.rest = self.profile.rest(self.engines) if self.profile else None
        """What each AU reads in the profile's face."""
        self._idle_networks = [FaceNetworks()]

    def analyze(self, source: SourceLike, *, fps: float = 30.0) -> Generator[FrameResult]:
        """As the function `analyze`."""
        return self._run(as_source(source, fps))

    def calibrate(
        self,
        source: SourceLike,
        *,
        start_s: float | None = None,
        end_s: float | None = None,
        force: bool = False,
        fps: float = 30.0,
    ) -> Profile:
        """The neutral face in a photo, in a span of video, or in a few seconds of a live source.

        Raises:
            InputError: There is not one clear face, or it is not at rest and `force` is not set.
        """
        # Only the shipped model's scale is known, so it alone judges whether the face is at rest.
        judge = EngineSet([self._shipped])
        with self._face_networks() as networks:
            return take_neutral(as_source(source, fps), networks, judge, start_s, end_s, force)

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

    @contextmanager
    def _face_networks(self) -> Iterator[FaceNetworks]:
        # Two analyses that run at once must not share a network's buffers.
        try:
            networks = self._idle_networks.pop()
        except IndexError:
            networks = FaceNetworks()
        try:
            yield networks
        finally:
            self._idle_networks.append(networks)

    def _align(self, frames: Iterable[Frame], name: str) -> Generator[_Aligned]:
        specs, aus = self.engines.specs, self.engines.aus
        with self._face_networks() as networks:
            for frame, measured in measure_frames(frames, networks, specs, aus):
                faces = tuple(face for face, _ in measured)
                crops = {face.face_id: cut for face, cut in measured if cut}
                yield FrameResult(frame.index, frame.time_s, faces, name, frame.unix_time_s), crops

    def _infer(self, batches: Iterable[list[_Aligned]]) -> Generator[FrameResult]:
        names = self.engines.aus
        smoother, main_face = Smoother(), MainFace()
        for batch in batches:
            raw = self.engines.infer([crops for _, by_id in batch for crops in by_id.values()])
            rows = iter(raw.clip(0, MAX_INTENSITY))
            for result, by_id in batch:
                read = {face_id: next(rows) for face_id in by_id}
                main: set[int] = set()
                if self.rest is not None:
                    main = main_face.among(result.faces)
                    read |= {key: above_rest(read[key], self.rest) for key in main & read.keys()}
                if self.smooth:
                    read = smoother.smooth(result.time_s, read)
                aus = {
                    key: dict(zip(names, row.tolist(), strict=True)) for key, row in read.items()
                }
                faces = (
                    replace(
                        face, aus=aus.get(face.face_id, face.aus), calibrated=face.face_id in main
                    )
                    for face in result.faces
                )
                yield replace(result, faces=tuple(faces))


def analyze(
    source: SourceLike,
    *,
    smooth: bool = True,
    fps: float = 30.0,
    model: str | os.PathLike[str] | None = None,
    profile: Profile | str | os.PathLike[str] | None = None,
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
        profile: A neutral face from `facsline calibrate`, for the main face.

    Raises:
        InputError: The source or the profile cannot be read.
        DamagedInputError: Part of a file could not be read. Raised after the other frames.
        ModelError: A model cannot be read.
    """
    return Analyzer(smooth=smooth, model=model, profile=profile).analyze(source, fps=fps)
