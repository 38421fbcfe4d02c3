"""The ICT head's shapes, as movements of places on the face and as changes of its shading."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ..heads import vertex_normals

type Floats = NDArray[np.floating]

HALF_CM, MAP_PX = 12, 168
"""A map is a square picture of the face's plane, with y rising from row to row."""
PX_PER_CM = MAP_PX / (2 * HALF_CM)
_IDENTITY_MODES = 40


def to_map(places: Floats) -> Floats:
    return np.asarray((places + HALF_CM) * PX_PER_CM - 0.5)


class IctHead:
    def __init__(self, data: Path) -> None:
        self._arrays = arrays = dict(np.load(data / "ict-facekit" / "ict_face_model.npz"))
        self._rest = rest = arrays["neutral"]
        self.landmarks = rest[arrays["landmarks68"], :2]
        self._skin = arrays["triangles"][arrays["triangle_material"] <= 1]
        front = np.unique(self._skin)
        front = front[rest[front, 2] > 2]
        tree = KDTree(rest[front, :2])
        nearest_z = [rest[front[near], 2].max() for near in tree.query_ball_point(tree.data, 0.15)]
        self._seen = front[rest[front, 2] > np.array(nearest_z) - 0.35]
        self._tree = KDTree(rest[self._seen, :2])
        steps = (np.arange(MAP_PX) + 0.5) / PX_PER_CM - HALF_CM
        self._under_map = self._under(np.stack(np.meshgrid(steps, steps), axis=-1))
        self.depth = self._map(rest[:, 2:])
        self.normals = self._map(vertex_normals(rest, self._skin))

    def movement(self, shape: str, places: Floats) -> Floats:
        """(places, 3): how the shape, on both sides, moves the skin at each place."""
        return np.asarray(self._deltas(shape)[self._under(places)].mean(axis=-2))

    def identities(self, places: Floats) -> Floats:
        """(modes, places, 3): the ways in which faces differ, each by one standard deviation."""
        modes = self._arrays["identity_deltas"][:_IDENTITY_MODES].astype(np.float32)
        return np.asarray(modes[:, self._under(places)].mean(axis=-2))

    def turning(self, shape: str) -> Floats:
        """A map of the change in the skin's normals."""
        moved = vertex_normals(self._rest + self._deltas(shape), self._skin)
        return np.asarray(self._map(moved) - self.normals)

    def _deltas(self, shape: str) -> Floats:
        both = np.char.startswith(self._arrays["expression_names"], shape)
        return np.asarray(self._arrays["expression_deltas"][both].astype(np.float32).sum(axis=0))

    def _under(self, places: Floats) -> NDArray[np.intp]:
        return np.asarray(self._seen[self._tree.query(places, k=3)[1]])

    def _map(self, values: Floats) -> Floats:
        nearest = values[self._under_map].mean(axis=-2).astype(np.float32)
        return np.asarray(cv2.GaussianBlur(nearest, (0, 0), 0.15 * PX_PER_CM), np.float32)
