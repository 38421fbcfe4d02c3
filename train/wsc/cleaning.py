"""Cleans one AU's labels, given a feature vector for each face."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..metrics import Floats, rounded
from .clusters import find_clusters
from .embedding import Embedding, Groups, embed
from .graph import Graph, Points
from .noise import Belief, weigh
from .scores import scores_for, standardised

MIN_FACES = 30
TRUSTED_AUS = ("AU12", "AU25")
"""Those that the shipped model reads well enough to overrule labels that err on one side only."""

_GRAPH_DIMENSIONS = 32
_DIMENSIONS = 10
_STRENGTH = 0.15
"""Near the paper's 1, the embedding sorts faces by their weak labels, and the vote changes none."""
_STOCHASTIC_FROM = 10_000
_COLLAPSED = 0.9
"""The share of the faces in one cluster at which its vote would erase the other labels."""
_NOISY = 0.9
_CLEAR_LEVEL, _CLEAR_SHARE = 2, 0.02


@dataclass(frozen=True)
class Cleaning:
    """Each step runs when its result is first asked for."""

    features: Points
    reading: Floats | None
    """The feature model's own intensity, not clipped, if it has the AU."""
    weak: Floats
    """0 and 1, or 0 to 5."""
    trusted: bool = False

    @cached_property
    def levels(self) -> Floats:
        """The whole levels among the weak labels."""
        return np.unique(rounded(self.weak))

    @cached_property
    def graph(self) -> Graph:
        """Half of a distance is in the AU's own reading, or the largest movements would set it."""
        features = standardised(self.features)
        axes = np.linalg.eigh(features.T @ features)[1][:, -_GRAPH_DIMENSIONS:]
        own = [] if self.reading is None else [standardised(self.reading[:, None])]
        return Graph.of(np.hstack([features @ axes, *own]))

    @cached_property
    def embedding(self) -> Embedding:
        size = len(self.weak)
        groups = Groups(rounded(self.weak), _STRENGTH)
        return embed(self.graph, groups, min(_DIMENSIONS, size // 10), size >= _STOCHASTIC_FROM)

    @cached_property
    def clusters(self) -> NDArray[np.int32]:
        return find_clusters(self.embedding.points, rounded(self.weak))

    @property
    def collapsed(self) -> bool:
        return bool(np.bincount(self.clusters).max() >= _COLLAPSED * len(self.weak))

    @property
    def noisy(self) -> bool:
        """Whether the faces give clear evidence that some labels are wrong."""
        return any(belief.noisy > _NOISY for belief in self._beliefs)

    def by_noise_model(self) -> Floats:
        return self._decide([belief.shows for belief in self._beliefs])

    def by_cluster_vote(self) -> Floats:
        """WSC's own answer: each cluster's majority, or its median for graded labels."""
        sizes = np.bincount(self.clusters)
        shares = [
            (np.bincount(self.clusters, each) / sizes)[self.clusters] for each in self._questions
        ]
        return self.weak if self.collapsed else self._decide(shares)

    def by_guarded_vote(self) -> Floats:
        """Alone, the vote spoils right labels. So it counts only where the noise model concurs."""
        vote = self.by_cluster_vote()
        concurs = np.sign(vote - self.weak) == np.sign(self.by_noise_model() - self.weak)
        return np.where(concurs, vote, self.weak)

    def support(self, labels: Floats) -> Floats:
        """The share of each face's neighbours, by weight, that have its level among `labels`."""
        edges, levels = self.graph.weights, rounded(labels)
        ends, weights = np.r_[edges.row, edges.col], np.tile(edges.data, 2)
        agree = np.tile(levels[edges.row] == levels[edges.col], 2)
        total = np.bincount(ends, weights, len(labels))
        return np.asarray(
            np.bincount(ends, weights * agree, len(labels)) / np.maximum(total, 1e-12)
        )

    @cached_property
    def _questions(self) -> list[NDArray[np.bool_]]:
        """Graded labels as yes/no ones: whether each reaches each level above the lowest."""
        return [rounded(self.weak) >= level for level in self.levels[1:]]

    @cached_property
    def _beliefs(self) -> list[Belief]:
        # Where the model sees the AU in hardly any face, its record elsewhere counts for nothing.
        clear = 0 if self.reading is None else np.mean(self.reading >= _CLEAR_LEVEL)
        trusted = bool(self.trusted and clear >= _CLEAR_SHARE)
        scores = scores_for(self.features, self.reading, self.weak, trusted)
        return [
            weigh(answers, scores, trusted, guessed_yes=1 - below / len(self.levels))
            for below, answers in enumerate(self._questions, 1)
        ]

    def _decide(self, chances: list[Floats]) -> Floats:
        """Change an answer only if the other is likelier, and would be with classes of one size.

        The second test is what keeps a rare class from being voted away. A tie changes nothing.
        """
        reached = np.zeros(len(self.weak), int)
        for answers, chance in zip(self._questions, chances, strict=True):
            low, high = sorted([0.5, chance.mean()])
            reached += np.where(answers, chance >= low, chance > high)
        levels = self.levels[reached]
        return np.where(levels == rounded(self.weak), self.weak, levels)
