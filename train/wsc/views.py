"""Gathers the three views of a cleaning that WSC's supplement shows."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.manifold import TSNE

from ...reports.cleaning import Change, Cluster, Views
from ..metrics import Floats
from .cleaning import Cleaning

_CLUSTERS, _AVERAGED, _MAPPED, _CHANGES = 40, 500, 800, 300
"""The most that a page shows, so that it stays light at any size."""


def views_of(
    cleaning: Cleaning,
    cleaned: Floats,
    confidence: Floats,
    names: Sequence[str],
    faces: Callable[[NDArray[np.intp]], NDArray[np.uint8]],
) -> Views:
    random, weak = np.random.default_rng(0), cleaning.weak
    sizes = np.bincount(cleaning.clusters)
    clusters = []
    for number in np.argsort(-sizes, kind="stable")[:_CLUSTERS]:
        members = np.flatnonzero(cleaning.clusters == number)
        mean = faces(random.permutation(members)[:_AVERAGED]).mean(axis=0).astype(np.uint8)
        clusters.append(Cluster(mean, len(members), weak[members].mean(), cleaned[members].mean()))
    mapped = random.permutation(len(weak))[:_MAPPED]
    tsne = TSNE(perplexity=min(30, len(mapped) / 4), max_iter=500, random_state=0)
    places = tsne.fit_transform(cleaning.embedding.points[mapped])
    changed = np.flatnonzero(cleaned != weak)
    doubtful = changed[np.argsort(confidence[changed], kind="stable")[:_CHANGES]]
    changes = [
        Change(names[i], faces(np.array([i]))[0], weak[i], cleaned[i], confidence[i])
        for i in doubtful.tolist()
    ]
    objective = cleaning.embedding.objective
    return Views(
        objective,
        clusters,
        len(sizes),
        places,
        weak[mapped],
        cleaned[mapped],
        changes,
        len(changed),
    )
