"""Approximate rank-order clusters (Otto, Wang and Jain, arXiv 1604.00989)."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import gammaln

from .graph import Points, nearest

_NEIGHBOURS = 15
"""Longer lists chain the clusters into one."""
_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0, 1.3, 1.6, 2.0)
_MIN_VOTERS = 10
_PRIOR_FACES = 4
_BLOCK = 2000


def rank_order_distances(lists: NDArray[np.int32]) -> NDArray[np.float32]:
    """To each entry of each neighbour list, which starts with the point itself at rank 0.

    It is infinite where the two are not in each other's lists.
    """
    size, count = lists.shape
    missing, back = np.empty((2, size, count), np.int16)
    for start in range(0, size, _BLOCK):
        own = lists[start : start + _BLOCK]
        # [a, b, i, j]: whether a's i-th neighbour is the j-th of a's b-th.
        same = own[:, None, :, None] == lists[own][:, :, None, :]
        absent = np.cumsum(~same.any(axis=3), axis=2)
        missing[start : start + _BLOCK] = absent.diagonal(axis1=1, axis2=2)
        back[start : start + _BLOCK] = same[:, :, 0].argmax(axis=2)
    rank = np.minimum(np.arange(count), back)
    distances = (missing + missing[lists, back]) / np.maximum(rank, 1)
    return np.where(rank > 0, distances, np.inf).astype(np.float32)


def find_clusters(points: Points, labels: NDArray[np.floating]) -> NDArray[np.int32]:
    """Each point's cluster, at the threshold whose clusters explain the labels best.

    Clusters that have chained together mix the labels, and so are passed over.
    """
    size = len(points)
    _, lists = nearest(points, 1 + min(_NEIGHBOURS, round(size**0.5)))
    distances = rank_order_distances(lists)

    def clusters(threshold: float) -> NDArray[np.int32]:
        joined = distances < threshold
        links = (np.ones(joined.sum(), bool), (np.nonzero(joined)[0], lists[joined]))
        return _absorb_small(
            connected_components(sparse.coo_array(links, (size, size)), False)[1], lists
        )

    return max(map(clusters, _THRESHOLDS), key=lambda found: _evidence(found, labels))


def _absorb_small(clusters: NDArray[np.int32], lists: NDArray[np.int32]) -> NDArray[np.int32]:
    """Move each point of a cluster too small to vote into that of its nearest larger one."""
    placed = np.bincount(clusters)[clusters] >= min(_MIN_VOTERS, lists.shape[1])
    while True:
        waiting = np.flatnonzero(~placed)
        near = placed[lists[waiting]]
        moving = waiting[near.any(axis=1)]
        if not len(moving):
            return np.unique(clusters, return_inverse=True)[1].astype(np.int32)
        clusters[moving] = clusters[lists[moving, near[near.any(axis=1)].argmax(axis=1)]]
        placed[moving] = True


def _evidence(clusters: NDArray[np.int32], labels: NDArray[np.floating]) -> float:
    """The labels' log-likelihood, if each cluster draws its own mix from a Dirichlet prior."""
    levels = np.unique(labels)
    counts = np.array([np.bincount(clusters, labels == level) for level in levels])
    prior = _PRIOR_FACES * counts.sum(axis=1, keepdims=True) / counts.sum()
    within = (gammaln(counts + prior) - gammaln(prior)).sum()
    return float(
        within - (gammaln(counts.sum(axis=0) + _PRIOR_FACES) - gammaln(_PRIOR_FACES)).sum()
    )
