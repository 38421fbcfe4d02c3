"""The one pipeline: capture -> track and align -> batched inference and smoothing -> the caller."""

import os
import threading
from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack, closing

import cv2

from ..engines import Crops, Engine, ModelSet, choose_engine, plain_engine
from ..facs import MAX_INTENSITY, InputError
from .calibration import take_neutral
from .faces import FaceNetworks
from .faces.mesh import landmark_network
from .measure import measure_frames
from .profile import Profile, load_profile
from .results import FrameResult
from .series import Series
from .sources import Feed, Frame, Source, SourceLike, as_source
from .stages import Stage, Turns

_Aligned = tuple[Series, FrameResult, dict[int, Crops]]
"""A result whose AUs are still unread, and the crops by face ID."""
_MOST_TRACKERS = 4
"""At work at once. More would spend their time handing Python's lock to one another."""


class Analyzer:
    """Holds the loaded networks, for analysing many sources."""

    def __init__(
        self,
        *,
        smooth: bool = True,
        model: str | os.PathLike[str] | None = None,
        profile: Profile | str | os.PathLike[str] | None = None,
        backend: str = "auto",
        engine: Engine | None = None,
    ) -> None:
        """`engine` stands in for `model` and `backend`."""
        if not isinstance(smooth, bool):
            raise TypeError(f"smooth must be True or False, got {smooth!r}")
        self.smooth = smooth
        self.passed_over: list[str] = []
        """Why each compiled engine that is better than the one in use could not be used."""
        self.engine = engine or choose_engine(
            ModelSet.load(model), backend, self.passed_over.append
        )
        self.aus = self.engine.models.aus
        self.profile = load_profile(profile) if isinstance(profile, str | os.PathLike) else profile
        landmarks = None
        if self.engine.on_gpu:
            from .faces.gpu_network import GpuNetwork

            landmarks = GpuNetwork(landmark_network())
        self._networks = FaceNetworks(landmarks)

    def analyze(
        self, source: SourceLike, *, fps: float = 30.0, reconnect: bool = False
    ) -> Generator[FrameResult]:
        """As the function `analyze`."""
        opened = as_source(source, fps)
        return self.run([self.series(Feed(opened) if reconnect and opened.is_live else opened)])

    def series(self, source: Source, profile: Profile | None = None) -> Series:
        """A source with the state of its readings. `profile` stands in for the analyzer's."""
        return Series(source, self.engine, self.smooth, profile or self.profile)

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
        judge = plain_engine(ModelSet.load())
        return take_neutral(as_source(source, fps), self._networks, judge, start_s, end_s, force)

    def run(
        self, series: Sequence[Series], stop: threading.Event | None = None
    ) -> Generator[FrameResult]:
        """The results of several sources at once, each in its own order, until `stop` is set.

        A source that fails stops no other. Its error is raised once they have all ended.
        """
        stop = stop or threading.Event()
        pictures, queued, linger_s = _pacing(series)
        captures = [_capture(each.source, pictures, stop) for each in series]
        # A GPU takes the faces of all the trackers that wait for it in one batch.
        at_once = len(series) if self.engine.on_gpu else min(cv2.getNumberOfCPUs(), _MOST_TRACKERS)
        frames = map(Turns(at_once).taking, captures)
        aligned = Stage("track", [*map(self._align, series, frames, strict=True)], queued, stop)
        batches = aligned.batches(max(self.engine.max_batch, len(series)), linger_s)
        results = Stage("infer", [self._infer(batches)], queued, stop)
        with ExitStack() as stack:
            for capture in captures:
                stack.enter_context(capture)
            with aligned, results:
                yield from results
        for error in (*results.errors, *aligned.errors, *(e for c in captures for e in c.errors)):
            raise error

    def _align(self, series: Series, frames: Generator[Frame]) -> Generator[_Aligned]:
        name, specs = series.source.name, self.engine.models.specs
        try:
            with closing(frames):
                for frame, measured in measure_frames(frames, self._networks, specs, self.aus):
                    faces = tuple(face for face, _ in measured)
                    kept = frame.picture if series.keeps_pictures else None
                    result = FrameResult(
                        frame.index, frame.time_s, faces, name, frame.unix_time_s, kept
                    )
                    yield series, result, {face.face_id: cut for face, cut in measured if cut}
        except InputError as error:
            series.source.abandon(problem := f"{name}: {error}")
            raise InputError(problem) from None

    def _infer(self, batches: Iterable[list[_Aligned]]) -> Generator[FrameResult]:
        for batch in batches:
            raw = self.engine.infer([crops for _, _, by_id in batch for crops in by_id.values()])
            rows = iter(raw.clip(0, MAX_INTENSITY))
            for series, result, by_id in batch:
                yield series.finish(result, {face_id: next(rows) for face_id in by_id})


def _pacing(series: Sequence[Series]) -> tuple[int, int, float]:
    """How many frames may wait for each tracker, and results after it; a batch's longest wait."""
    source = series[0].source
    if not source.is_live:
        # Enough to keep decoding through a search. Waking a thread costs as much as a face.
        return 16, 64, 0.05 if source.path else 0
    if len(series) == 1:
        # What waits grows old, so a slow reader must soon cause drops.
        return 4, 1, 0
    # Sources take turns on the cores, and now and then several need them at once.
    return 12, 2 * len(series), 0.01


def _capture(source: Source, pictures: int, stop: threading.Event) -> Stage[Frame]:
    return Stage("capture", [source.frames(stop)], pictures, stop, lambda: source.is_live)


def analyze(
    source: SourceLike,
    *,
    smooth: bool = True,
    fps: float = 30.0,
    model: str | os.PathLike[str] | None = None,
    profile: Profile | str | os.PathLike[str] | None = None,
    backend: str = "auto",
    reconnect: bool = False,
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
        backend: "auto" takes the best engine that `facsline compile` has made, if any. The
            others are "tensorrt", "cuda", "cpu", and "plain", which takes no compiled engine.
        reconnect: Wait for a camera or stream that drops out, as `facsline live` does.

    Raises:
        InputError: The source or the profile cannot be read.
        DamagedInputError: Part of a file could not be read. Raised after the other frames.
        ModelError: A model cannot be read.
        EngineError: The back end that was asked for cannot be had.
    """
    analyzer = Analyzer(smooth=smooth, model=model, profile=profile, backend=backend)
    return analyzer.analyze(source, fps=fps, reconnect=reconnect)
