"""Nearest neighbours, and the graph of those that are mutual."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import faiss
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Points = NDArray[np.float32]

_MAX_NEIGHBOURS = 100
_CELL_POINTS, _CELLS_SEARCHED = 400, 12
"""The search looks at about this many points for each, so a small set is searched in full."""
_EDGE_SHARES = 8
_HEAVY = 0.05
"""An edge with this much of a point's weight is in every share. Scaled up, it would overshoot."""


def nearest(points: Points, count: int) -> tuple[Points, NDArray[np.int32]]:
    """The squared distances and rows of each point's `count` nearest, itself first."""
    points = np.ascontiguousarray(points, np.float32)
    cells = len(points) // _CELL_POINTS
    index = faiss.index_factory(
        points.shape[1], f"IVF{cells},Flat" if cells > _CELLS_SEARCHED else "Flat"
    )
    if isinstance(index, faiss.IndexIVF):
        index.nprobe, index.cp.max_points_per_centroid = _CELLS_SEARCHED, 64
        index.train(points)
    index.add(points)
    squared, found = index.search(points, count)
    # Among equal points another may come first, and a search may find too few.
    own = np.arange(len(points))[:, None]
    rows = np.where((found == own) | (found < 0), found[:, :1], found)
    rows = np.where((rows < 0) | (np.arange(count) == 0), own, rows)
    return np.where(found < 0, np.inf, squared.clip(0)).astype(np.float32), rows.astype(np.int32)


@dataclass(frozen=True)
class Graph:
    weights: sparse.coo_array
    """Each edge once."""

    @classmethod
    def of(cls, points: Points) -> Self:
        """Join mutual neighbours, and each point to its nearest so that none is alone."""
        size = len(points)
        count = min(round(2 * math.sqrt(size)), _MAX_NEIGHBOURS, size - 1)
        squared, rows = (values[:, 1:] for values in nearest(points, count + 1))
        places = np.arange(1, size * count + 1, dtype=np.int32)
        starts = np.arange(size + 1, dtype=np.int32) * count
        lists = sparse.csr_array((places, rows.ravel(), starts), (size, size))
        kept = np.isfinite(squared) & (rows != np.arange(size)[:, None])
        mutual = np.zeros(size * count, bool)
        mutual[lists.multiply(lists.T.astype(bool)).data.clip(1, size * count) - 1] = True
        kept &= mutual.reshape(size, count) | (np.arange(count) == 0)
        squared = squared[kept]
        # Copies of one photo are at distance 0, and must not set the scale.
        apart = squared[squared > 1e-6 * squared.max(initial=0)]
        width = float(np.median(apart)) if len(apart) else 1.0
        values = np.exp(-np.minimum(squared / (2 * width), 10))
        directed = sparse.csr_array((values, (np.nonzero(kept)[0], rows[kept])), (size, size))
        return cls(sparse.triu(directed.maximum(directed.T), 1, "coo"))

    @cached_property
    def laplacian(self) -> sparse.csr_array:
        """I - D^-1/2 A D^-1/2."""
        return self._laplacian(slice(None))

    @cached_property
    def shares(self) -> list[sparse.csr_array]:
        """Laplacians of random shares of the edges, rescaled so that their mean is the whole."""
        edges = self.weights
        heavy = (
            edges.data * np.maximum(self._scales[edges.row], self._scales[edges.col]) ** 2 > _HEAVY
        )
        always = self._laplacian(heavy)
        dealt = np.where(heavy, -1, np.random.default_rng(0).integers(_EDGE_SHARES, size=edges.nnz))
        return [always + _EDGE_SHARES * self._laplacian(dealt == n) for n in range(_EDGE_SHARES)]

    @cached_property
    def _scales(self) -> Points:
        degrees = self.weights.sum(axis=0) + self.weights.sum(axis=1)
        return np.asarray(np.maximum(degrees, 1e-12) ** -0.5, np.float32)

    def _laplacian(self, edges: slice | NDArray[np.bool_]) -> sparse.csr_array:
        whole = self.weights
        half = sparse.csr_array(
            (whole.data[edges], (whole.row[edges], whole.col[edges])), whole.shape
        )
        both, scale = half + half.T, sparse.diags_array(self._scales)
        return (scale @ (sparse.diags_array(both.sum(axis=1)) - both) @ scale).tocsr()
