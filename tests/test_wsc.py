"""WSC's steps, and the cleaning of feature vectors."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facsline.train.wsc import cleaning as cleaning_module
from facsline.train.wsc.cleaning import Cleaning
from facsline.train.wsc.clusters import rank_order_distances
from facsline.train.wsc.embedding import Groups, embed
from facsline.train.wsc.graph import Graph, nearest

SEEDS = st.integers(0, 2**32)


def faces(seed, size=400, share=0.5, apart=8.0):
    """Features, a reading and the truth, for an AU that sets faces `apart` standard deviations."""
    random = np.random.default_rng(seed)
    truth = random.permutation(size) < share * size
    causes = random.standard_normal((size, 6))
    causes[:, 0] += apart * truth
    features = (causes @ random.standard_normal((6, 24))).astype(np.float32)
    # As a fitted model does, it reads less of what it sees less well.
    return features, causes[:, 0] * apart / (16 + apart**2) * 4, truth.astype(float)


def flipped(truth, share, seed=(1, 2)):
    return np.where(
        np.random.default_rng(seed).permutation(len(truth)) < share * len(truth), 1 - truth, truth
    )


def group_matrix(labels, strength):
    matrix = np.zeros((len(labels), len(labels)))
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        weight = strength * len(labels) / (len(np.unique(labels)) * len(rows))
        matrix[np.ix_(rows, rows)] = weight * (np.eye(len(rows)) - 1 / len(rows))
    return matrix


@pytest.mark.parametrize("stochastic", [False, True])
@pytest.mark.parametrize(("strength", "tolerance"), [(0.15, 0.002), (1, 0.01)])
@pytest.mark.parametrize(("share", "noise"), [(0.5, 0.3), (0.02, 0)], ids=["noisy", "rare"])
def test_both_solvers_reach_the_eigenvectors_optimum(stochastic, strength, tolerance, share, noise):
    features, _, truth = faces(0, 600, share)
    graph, labels = Graph.of(features), flipped(truth, noise)
    matrix = graph.laplacian.toarray() + group_matrix(labels, strength)
    embedding = embed(graph, Groups(labels, strength), 10, stochastic)
    points = embedding.points.astype(float)
    reached = np.trace(points.T @ matrix @ points)
    assert points.T @ points == pytest.approx(np.eye(10), abs=1e-4)
    assert reached == pytest.approx(np.linalg.eigvalsh(matrix)[:10].sum(), rel=tolerance)
    assert reached == pytest.approx(list(embedding.objective.values())[-1], rel=1e-4)


@given(SEEDS, st.floats(0.01, 10), st.floats(0.01, 1))
def test_the_group_step_is_the_supplements_linear_solve(seed, strength, step):
    random = np.random.default_rng(seed)
    labels, points = (
        random.integers(0, 4, 25).astype(float),
        random.standard_normal((25, 3), np.float32),
    )
    solved = np.linalg.solve(np.eye(25) + 2 * step * group_matrix(labels, strength), points)
    assert Groups(labels, strength).shrink(points, step) == pytest.approx(solved, abs=1e-5)


def test_the_graph_joins_mutual_neighbours_by_the_papers_weights():
    points = faces(0, 100)[0]
    squared = ((points[:, None] - points) ** 2).sum(axis=2)
    ranks = squared.argsort(axis=1).argsort(axis=1)
    near = (ranks >= 1) & (ranks <= 20)
    kept = near & near.T | (ranks == 1)
    weights = np.exp(-squared / (2 * np.median(squared[kept]))) * (kept | kept.T)
    scale = weights.sum(axis=1) ** -0.5
    graph = Graph.of(points)
    laplacian = graph.laplacian.toarray()
    assert laplacian == pytest.approx(np.eye(100) - scale[:, None] * weights * scale, abs=1e-4)
    assert (sum(graph.shares) / len(graph.shares)).toarray() == pytest.approx(laplacian, abs=1e-5)


def test_a_large_search_finds_nearly_all_the_true_neighbours():
    points = faces(0, 8000)[0]
    _, rows = nearest(points, 20)
    exact = ((points[:100, None] - points) ** 2).sum(axis=2).argsort(axis=1)[:, :20]
    assert (
        np.mean([np.isin(found, true).mean() for found, true in zip(rows, exact, strict=False)])
        > 0.95
    )
    assert (rows[:, 0] == np.arange(8000)).all()


@given(SEEDS)
def test_rank_order_distances_follow_their_definition(seed):
    _, lists = nearest(np.random.default_rng(seed).standard_normal((20, 2), np.float32), 6)
    distances, lists = rank_order_distances(lists), lists.tolist()

    def missing(a, b):
        return sum(each not in lists[b] for each in lists[a][: lists[a].index(b) + 1])

    for a, own in enumerate(lists):
        for rank, b in enumerate(own[1:], 1):
            mutual = a in lists[b]
            expected = (
                (missing(a, b) + missing(b, a)) / min(rank, lists[b].index(a)) if mutual else np.inf
            )
            assert distances[a, rank] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("method", "least"), [(Cleaning.by_noise_model, 0.98), (Cleaning.by_guarded_vote, 0.9)]
)
def test_noisy_labels_are_put_right(method, least):
    features, reading, truth = faces(0)
    assert (method(Cleaning(features, reading, flipped(truth, 0.3))) == truth).mean() >= least


def test_an_au_that_the_model_lacks_is_cleaned_from_the_features():
    features, _, truth = faces(0, 1000)
    assert (Cleaning(features, None, flipped(truth, 0.2)).by_noise_model() == truth).mean() > 0.95


@pytest.mark.parametrize("apart", [0, 0.5, 1, 2, 4, 8])
@pytest.mark.parametrize("size", [60, 200, 1000])
def test_right_labels_stay_however_poorly_the_features_see_them(size, apart):
    for seed, share in enumerate([0.05, 0.2, 0.5, 0.5], 116):
        features, reading, truth = faces(seed, size, share, apart)
        # A trusted AU may be labelled where it is too faint for the model to read.
        cleaning = Cleaning(features, reading, truth, trusted=apart not in (1, 2) and seed % 2)
        for cleaned in (cleaning.by_noise_model(), cleaning.by_guarded_vote()):
            assert (cleaned == truth).mean() >= 0.97


@pytest.mark.parametrize("apart", [0, 2, 8])
@pytest.mark.parametrize("method", [Cleaning.by_noise_model, Cleaning.by_guarded_vote])
def test_a_rare_class_is_not_voted_away(method, apart):
    features, reading, truth = faces(0, 2000, 0.04, apart)
    weak = flipped(truth, 0.1)
    cleaned = method(Cleaning(features, reading, weak))

    def balanced(labels):
        return np.mean([(labels[truth == label] == label).mean() for label in (0, 1)])

    assert balanced(cleaned) >= balanced(weak) - 0.01
    assert cleaned[truth == 1].mean() > 0.75


def test_labels_that_err_on_one_side_are_overruled_only_for_a_trusted_au():
    features, reading, truth = faces(0, 1000)
    weak = truth * flipped(truth, 0.3)
    assert (Cleaning(features, reading, weak, trusted=True).by_noise_model() == truth).mean() > 0.98
    assert (Cleaning(features, reading, weak).by_noise_model() == weak).mean() > 0.99


def test_a_collapse_is_noticed_and_changes_nothing(monkeypatch):
    monkeypatch.setattr(
        cleaning_module, "find_clusters", lambda points, _: np.zeros(len(points), int)
    )
    features, reading, truth = faces(0, share=0.3)
    cleaning = Cleaning(features, reading, flipped(truth, 0.2))
    assert cleaning.collapsed and cleaning.noisy
    assert np.array_equal(cleaning.by_guarded_vote(), cleaning.weak)


def test_graded_labels_move_towards_the_truth_and_others_keep_their_decimals():
    random = np.random.default_rng(0)
    truth = random.uniform(0, 5, 1500).round(1)
    reading = truth + random.normal(0, 0.2, 1500)
    features = np.c_[reading, random.standard_normal((1500, 5))].astype(np.float32)
    weak = np.where(random.random(1500) < 0.3, random.integers(0, 6, 1500), truth)
    for method in (Cleaning.by_noise_model, Cleaning.by_guarded_vote):
        cleaned = method(Cleaning(features, reading, weak))
        assert np.abs(cleaned - truth).mean() < 0.8 * np.abs(weak - truth).mean()
        assert ((cleaned == weak) | (cleaned == cleaned.round())).all()


@pytest.mark.parametrize("copies", [20, 150, 300])
def test_copies_and_outliers_do_no_harm(copies):
    features, reading, truth = faces(0, 300)
    rows = np.r_[np.zeros(copies, int), np.arange(copies, 300)]
    features = features[rows]
    features[-1] *= 1 if copies == 300 else 100
    cleaning = Cleaning(features, reading[rows], flipped(truth[rows], 0.1))
    assert np.isfinite(cleaning.embedding.points).all()
    for cleaned in (cleaning.by_noise_model(), cleaning.by_guarded_vote()):
        assert (cleaned == truth[rows]).mean() >= 0.89
        assert ((cleaning.support(cleaned) >= 0) & (cleaning.support(cleaned) <= 1)).all()


def test_confidence_is_low_for_the_labels_that_are_still_wrong():
    features, reading, truth = faces(0)
    weak = flipped(truth, 0.05)
    support = Cleaning(features, reading, weak).support(weak)
    assert support[weak != truth].mean() < 0.2 and support[weak == truth].mean() > 0.9
