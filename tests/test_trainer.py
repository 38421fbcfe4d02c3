"""The networks and the KBSS training loop."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from facsline.engines import CropSpec, Model, ModelRunner, load_model
from facsline.engines.network import PaperNet, SmallNet, export_onnx, with_outputs
from facsline.facs import TrainingError
from facsline.train.kbss import objective
from facsline.train.kbss.search import search
from facsline.train.kbss.settings import FROM_SHIPPED, Knowledge, Method
from facsline.train.kbss.trainer import fit

SHIPPED = load_model()
QUICK = replace(FROM_SHIPPED, steps=6, batch=2)
CROPS = np.random.default_rng(0).integers(0, 256, (5, 64, 64), np.uint8)


@pytest.fixture(scope="module")
def clips(study, load):
    return load(study)


def start():
    return with_outputs(SHIPPED.network, [SHIPPED.aus.index("AU12")])


def readings(network, crops):
    with torch.no_grad():
        return network.eval()(torch.from_numpy(crops)[:, None].float()).numpy()


def error(network, clip, output=0):
    read = readings(network, clip.crops.read_as_served(clip.keyframes))[:, output].clip(0, 5)
    return np.abs(read - clip.levels[clip.keyframes]).mean()


def test_the_papers_network_has_its_size_and_ignores_contrast():
    network = PaperNet(1)
    assert sum(weights.numel() for weights in network.parameters()) == 1_307_457
    assert readings(network, CROPS / 2 + 40) == pytest.approx(readings(network, CROPS), abs=1e-4)


def test_a_start_from_the_shipped_model_reads_as_it_does():
    read = readings(with_outputs(SHIPPED.network, [8, None, 2]), CROPS)
    assert read[:, [0, 2]] == pytest.approx(ModelRunner(SHIPPED).infer(CROPS)[:, [8, 2]], abs=1e-4)
    assert np.ptp(read[:, 1]) == 0 and read[0, 1] < 0.5


@pytest.mark.parametrize("make", [PaperNet, lambda outputs: SmallNet(outputs, own_features=True)])
def test_an_exported_network_reads_the_same_in_any_batch(make):
    network = make(2)
    engine = ModelRunner(Model(("AU04", "AU12"), CropSpec(), {}, export_onnx(network, 64)))
    assert engine.infer(CROPS) == pytest.approx(readings(network, CROPS), abs=1e-4)
    assert np.array_equal(engine.infer(CROPS)[3:4], engine.infer(CROPS[3:4]))


def test_each_variant_takes_a_step_of_its_own(clips):
    losses = {}
    # Margins this wide keep every term above 0.
    settings = replace(QUICK, batch=8, knowledge=Knowledge(alpha=50, beta=5, eta=500))
    for method in Method:
        network = start().eval()
        loss = objective.Objective(network, ["AU12"], clips, replace(settings, method=method)).loss(
            0
        )
        loss.backward()
        assert next(network.parameters()).grad.abs().sum() > 0
        losses[method] = loss.item()
    assert len(set(losses.values())) == len(losses)


def test_a_tuple_trains_its_own_aus_features_alone(clips):
    network = with_outputs(SHIPPED.network, [2, 8]).eval()
    both = [*clips, *(replace(clip, au="AU04") for clip in clips)]
    objective.Objective(network, ["AU04", "AU12"], both, replace(QUICK, batch=1)).loss(1).backward()
    features, output = network[-5], network[-2]
    for layer in (features, output):
        of_au04, of_au12 = layer.weight.grad.chunk(2)
        assert of_au12.any() and not of_au04.any()


@pytest.mark.parametrize("bfloat16", [False, True])
def test_a_network_learns_from_scratch_and_orders_the_unlabelled_frames(
    clips, tmp_path, monkeypatch, bfloat16
):
    monkeypatch.setattr(objective, "has_bfloat16", lambda device: bfloat16)
    torch.manual_seed(0)
    network = SmallNet(1, width=0.25)
    settings = replace(QUICK, steps=80, batch=4, learning_rate=5e-3, from_scratch=True)
    fit(network, ["AU12"], clips, [], settings, tmp_path / "checkpoint")
    for clip in clips:
        assert error(network, clip) < 0.7
        rise = readings(network, clip.crops.read_as_served(range(5, 21)))[:, 0]
        assert np.corrcoef(rise, range(16))[0, 1] > 0.9


def test_the_checkpoint_that_is_kept_is_the_best_on_held_out_subjects(clips, tmp_path):
    # Training pulls the peaks to 0, so each step makes the held-out subject worse.
    wrong = [replace(clip, levels=0 * clip.levels) for clip in clips[:2]]
    network, errors = start(), []
    progress = fit(
        network, ["AU12"], wrong, clips[2:], replace(QUICK, steps=10), tmp_path / "checkpoint",
        lambda progress: errors.append(error(network, clips[2])),
    )  # fmt: skip
    assert progress.best_step == 1 + np.argmin(errors[1:]) < 10
    assert error(network, clips[2]) == pytest.approx(progress.best_mae, abs=1e-4)


def test_a_seed_gives_one_result_with_or_without_a_kill(clips, tmp_path, monkeypatch):
    monkeypatch.setattr("facsline.train.kbss.trainer._SAVE_EVERY_S", -1)

    def trained(name, seed=0, show=lambda progress: None):
        network = start()
        fit(
            network,
            ["AU12"],
            clips[:2],
            clips[2:],
            replace(QUICK, seed=seed),
            tmp_path / name,
            show,
        )
        return readings(network, CROPS).tolist()

    def kill(progress):
        if progress.step == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained("resumed", show=kill)
    steps = []
    resumed = trained("resumed", show=lambda progress: steps.append(progress.step))
    assert steps == [3, 4, 5, 6]
    assert resumed == trained("straight") != trained("other", seed=1)


def test_a_damaged_checkpoint_is_explained(clips, tmp_path):
    (tmp_path / "checkpoint").write_text("not a checkpoint")
    with pytest.raises(TrainingError, match="Delete it"):
        fit(start(), ["AU12"], clips, [], QUICK, tmp_path / "checkpoint")


def test_the_search_keeps_to_the_papers_grid_and_repeats_itself():
    tried = []

    def error_of(knowledge):
        tried.append(knowledge)
        return abs(knowledge.ord - 1) + abs(knowledge.alpha - 0.5)

    best = search(error_of, Knowledge(), trials=30, seed=0)
    assert (best.ord, best.alpha) == (1, 0.5)
    assert tried[0] == Knowledge() and len(set(tried)) == len(tried)
    assert {each.beta for each in tried[1:]} == {0.01, 0.05, 0.1}
    assert search(error_of, Knowledge(), trials=30, seed=0) == best
    assert search(lambda knowledge: knowledge != Knowledge(), Knowledge(), 5, 0) == Knowledge()
