"""WSC's embedding: the orthonormal W that minimises

    Tr(W' L W) + strength * sum over groups of c Tr(W' C W),    c = N / (G n),

where a group is the n faces of one weak label, and C subtracts their mean.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .graph import Graph, Points

_STEP = 0.1
_MAX_STEPS = 3000
_ROUND = 10
"""Steps between two looks at the objective."""
_SETTLED = 1e-4
"""The share by which the objective may still change in three rounds."""
_STOCHASTIC_MOMENTUM = 0.9
"""More would build up the noise."""


@dataclass(frozen=True)
class Embedding:
    points: Points
    objective: dict[int, float]
    """By step."""


class Groups:
    def __init__(self, labels: NDArray[np.floating], strength: float) -> None:
        members = labels == np.unique(labels)[:, None]
        sizes = members.sum(axis=1, keepdims=True)
        self._members = members.astype(np.float32)
        self._averaging = (members / sizes).astype(np.float32)
        self._pulls = (self._members.T @ (strength * sizes.sum() / (len(sizes) * sizes))).astype(
            np.float32
        )

    def scatter(self, points: Points) -> float:
        return float((self._pulls * self._centred(points) ** 2).sum(dtype=np.float64))

    def shrink(self, points: Points, step: float) -> Points:
        """The supplement's (I + 2 step strength c C)^-1 V, which is simple as C is a projector."""
        return np.asarray(points - (1 - 1 / (1 + 2 * step * self._pulls)) * self._centred(points))

    def _centred(self, points: Points) -> Points:
        return np.asarray(points - self._members.T @ (self._averaging @ points))


def embed(graph: Graph, groups: Groups, dimensions: int, stochastic: bool) -> Embedding:
    """By accelerated proximal steps, each with all the edges or with a random share of them."""
    random = np.random.default_rng(0)
    size = graph.laplacian.shape[0]
    points = ahead = _polar(random.standard_normal((size, dimensions), np.float32))
    objective: dict[int, float] = {}
    run_up = 0
    for step in range(_MAX_STEPS + 1):
        if step % _ROUND == 0:
            anchor, pull = points, graph.laplacian @ points
            value = float((points * pull).sum(dtype=np.float64)) + groups.scatter(points)
            objective[step] = value
            recent = [objective.get(step - back * _ROUND, np.inf) for back in (1, 2, 3)]
            if np.ptp([*recent, value]) <= _SETTLED * value or step == _MAX_STEPS:
                break
            if value > recent[0]:
                run_up = 0  # The momentum overshot.
        run_up += 1
        momentum = run_up / (run_up + 3)
        if stochastic:
            # Only the change since the round began is estimated, so the noise dies down.
            share = graph.shares[random.integers(len(graph.shares))]
            gradient = pull + share @ (ahead - anchor)
            momentum = min(momentum, _STOCHASTIC_MOMENTUM)
        else:
            gradient = graph.laplacian @ ahead
        moved = _polar(groups.shrink(ahead - 2 * _STEP * gradient, _STEP))
        points, ahead = moved, moved + momentum * (moved - points)
    return Embedding(points, objective)


def _polar(points: Points) -> Points:
    """The nearest matrix with orthonormal columns."""
    values, vectors = np.linalg.eigh((points.T @ points).astype(np.float64))
    nearest: Points = points @ ((vectors / np.sqrt(values)) @ vectors.T).astype(np.float32)
    return nearest
