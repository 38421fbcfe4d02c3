"""The parts of the default model's recipe and checks that need neither its data nor OpenGL."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from media import portrait
from support import ROOT

from benchmarks.accuracy.labels import agreed, clip_pairs, fairface_passes
from benchmarks.accuracy.scores import auc, whole_level_accuracy
from facsline.engines.network import SmallNet
from facsline.facs import AU_NAMES
from facsline.realtime.faces import FaceNetworks
from facsline.realtime.measure import measure_frames
from facsline.realtime.picture import Picture
from facsline.realtime.sources import Frame
from recipes import fit
from recipes.anchors import anchored
from recipes.episodes import Episodes
from recipes.expressions import draw_episode
from recipes.objective import Mix, Objective
from recipes.photos import WIDE
from recipes.sheet_labels import parse_codes, read_labels
from recipes.variation import Variation

AUS = list(AU_NAMES)
SMILE = AUS.index("AU12")


def test_codes_give_levels_and_leave_what_is_hidden_or_unsure_unknown():
    levels = dict(zip(AUS, parse_codes("45:2 E 12:3 17:? 23:1"), strict=True))
    assert {au: level for au, level in levels.items() if level > 0} == {"AU12": 3, "AU45": 2}
    assert [au for au in AUS if np.isnan(levels[au])] == ["AU05", "AU06", "AU07", "AU17"]
    assert np.isnan(parse_codes("X")).all()
    assert not parse_codes("0").any()


def test_the_committed_labels_parse_and_keep_training_and_checks_apart():
    trained = read_labels(ROOT / "recipes" / "fairface_train_labels.csv")
    names, first, second = fairface_passes()
    assert {name.split("/")[0] for name in trained} == {"train"}
    assert {name.split("/")[0] for name in names} == {"val"}
    assert (agreed(first, second) == 0).all(axis=1).sum() > 300
    assert np.nanmax([*trained.values()]) == np.nanmax(clip_pairs().rises) == 5


def test_scores_leave_out_unknowns_and_aus_with_too_few_positives():
    labels = np.array([[0, 0, 0, 2, 3, 4, np.nan, 5], [0, 0, 0, 0, 0, 0, 2, 2]]).T
    read = np.array([[0, 0.2, 1.1, 0.9, 2, 3, 0, np.nan], np.arange(8)]).T
    assert auc(labels, read) == pytest.approx([8 / 9, np.nan], nan_ok=True)
    assert whole_level_accuracy(labels, read) == pytest.approx([2 / 3, np.nan], nan_ok=True)


@given(seed=st.integers(0, 2**32))
def test_an_episodes_labels_rise_from_rest_to_its_peaks(seed):
    episode = draw_episode(np.random.default_rng(seed))
    rest = np.full(len(AUS), 0.1, np.float32)
    labels = episode.labels(rest, [0, 0, 0, 0])
    assert np.array_equal(labels[0], rest)
    assert not (np.diff(labels, axis=0) < 0).any()
    moved = {au for au, peak in zip(AUS, labels[-1], strict=True) if peak > 0.11}
    assert moved == episode.peaks.keys() - {"AU25"}


@pytest.fixture(scope="module")
def faces():
    """Crops with margins of two people, each at rest and smiling, and their labels."""
    networks, crops = FaceNetworks(), []
    for name in ("a-neutral", "a-smile", "b-neutral", "b-smile"):
        frame = Frame(0, 0, Picture.from_rgb(portrait(name)))
        ((_, ((_, cut),)),) = measure_frames([frame], networks, [WIDE], ())
        crops.append(cut[WIDE])
    labels = np.zeros((4, len(AUS)), np.float32)
    labels[1::2, SMILE] = 3
    return np.array(crops), labels


def train(faces, checkpoint, fails_at=None):
    torch.manual_seed(0)
    crops, labels = faces
    network, frames = SmallNet(len(AUS) + 1), np.array([[0, 0, 1, 1], [2, 2, 3, 3]])
    episodes, hints = [Episodes(crops[frames], labels[frames])], np.ones((4, 1), np.float32)
    vary = Variation(np.ones((1, 64, 64), np.float32))

    class Killed(Objective):
        def loss(self, step):
            if step == fails_at:
                raise KeyboardInterrupt
            return super().loss(step)

    fit.fit(
        network, Killed(network, crops, labels, hints, episodes, vary, Mix(8, (2,))), checkpoint
    )
    return network


def test_the_recipe_learns_goes_on_after_a_kill_and_anchors(faces, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "STEPS", 90)
    monkeypatch.setattr(fit, "_SAVE_EVERY", 30)
    straight = train(faces, tmp_path / "straight.pt")
    with pytest.raises(KeyboardInterrupt):
        train(faces, tmp_path / "resumed.pt", fails_at=65)
    resumed = train(faces, tmp_path / "resumed.pt", fails_at=0)
    torch.testing.assert_close(resumed.state_dict(), straight.state_dict())
    crops, labels = faces
    read = anchored(resumed, crops, labels)(torch.tensor(crops[:, None, 8:-8, 8:-8]).float())
    assert read.shape == labels.shape
    assert read[0::2, SMILE].max() < 1.1
    assert read[1::2, SMILE].min() > 2
