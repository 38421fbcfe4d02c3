"""The faces of a list of photos, and the features that a model sees in them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...engines import Model
from ...engines.features import FeatureReader
from ...facs import InputError
from ...realtime import Status
from ..data.crops import ClipCrops
from ..data.cutting import UNREADABLE
from ..data.labels import Clip
from ..data.photos import in_albums

MISSING = "missing"


class PhotoSet:
    def __init__(
        self,
        photos: Sequence[Path | None],
        crops: Mapping[Clip, ClipCrops | InputError],
        model: Model,
    ) -> None:
        """`crops` are those of the photos' albums."""
        albums = in_albums(photos)
        self.statuses = [UNREADABLE if photo else MISSING for photo in photos]
        self._places: dict[int, tuple[ClipCrops, int]] = {}
        for row, photo in enumerate(photos):
            if photo and isinstance(cut := crops[albums[photo][0]], ClipCrops):
                self._places[row] = cut, albums[photo][1]
                self.statuses[row] = cut.statuses[albums[photo][1]].decode()
        self.rows = np.flatnonzero([status == Status.OK for status in self.statuses])
        """Those with a face that can be read."""
        if not len(self.rows):
            raise InputError(
                "No photo has a face that can be read. Check one with facsline process."
            )
        reader = FeatureReader(model)
        read = [reader.read(self.faces(rows)) for rows in ClipCrops.in_batches(self.rows)]
        self.features, readings = map(np.concatenate, zip(*read, strict=True))
        """For each of `rows`."""
        self.readings = dict(zip(model.aus, readings.T.astype(np.float64), strict=True))

    def faces(self, rows: NDArray[np.intp]) -> NDArray[np.uint8]:
        places = (self._places[row] for row in rows.tolist())
        return np.concatenate([crops.read_as_served([frame]) for crops, frame in places])
