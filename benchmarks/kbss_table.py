"""The KBSS paper's table 2, rebuilt on rendered heads. Run it again after a kill, and it goes on.

python -m benchmarks.kbss_table SEQUENCES WORK
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch

from facsline.engines import ModelRunner, load_model
from facsline.engines.network import SmallNet
from facsline.train.data import CropCache, LabelledClip, place_labels, read_labels
from facsline.train.data.dataset import subjects_of
from facsline.train.evaluation import read_labelled
from facsline.train.kbss.settings import FROM_SCRATCH, Method
from facsline.train.run import Run
from facsline.train.split import Split

_AUS, _SEEDS = ("AU04", "AU12", "AU17"), (0, 1, 2)
_MAIN = (Method.KBSS, Method.CNN_P, Method.CNN_F)
_SETTINGS = replace(FROM_SCRATCH, steps=1000, batch=16, learning_rate=2e-3)
_NETWORK = partial(SmallNet, own_features=True, width=0.5)

_Job = tuple[Method, str, int]


def _split(table: Path, au: str, work: Path) -> Split:
    """Every third head is for the test."""
    codings = read_labels(table, [au])
    crops = CropCache(load_model().crop, work / "crops").load(c.clip for c in codings)
    clips = place_labels(codings, crops)
    return Split.of(clips, subjects_of(clips)[2::3])


def _share_labelled(clips: list[LabelledClip]) -> float:
    return sum(len(clip.labelled) for clip in clips) / sum(len(clip.levels) for clip in clips)


def _icc_and_mae(sequences: Path, work: Path, job: _Job) -> tuple[float, float]:
    method, au, seed = job
    torch.set_num_threads(1)
    truth = _split(sequences / "truth.csv", au, work)
    given = truth if method is Method.CNN_F else _split(sequences / "labels.csv", au, work)
    settings = replace(_SETTINGS, method=method, seed=seed)
    run = Run(load_model(), Split(given.training, []), settings, scratch_network=_NETWORK)
    path = work / f"{method}-{au}-{seed}-{run.key}.facsmodel"
    model = load_model(path) if path.exists() else run.train(path)
    score = read_labelled(ModelRunner(model), truth.held_out)[au].score(whole_levels=True)
    print(*job, f"{score.icc.value:.3f}", file=sys.stderr)
    return score.icc.value, score.mae.value


def main(sequences: Path, work: Path) -> None:
    for au in _AUS:
        share = _share_labelled(_split(sequences / "labels.csv", au, work).training)
        print(f"{au}: {share:.2%} of the training frames are keyframes")
    jobs = [(method, au, seed) for seed in _SEEDS for au in _AUS for method in _MAIN]
    jobs += [(method, _AUS[0], _SEEDS[0]) for method in Method if method not in _MAIN]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        scores = dict(
            zip(jobs, pool.map(partial(_icc_and_mae, sequences, work), jobs), strict=True)
        )

    print(f"\n| Method | {' | '.join(_AUS)} | Mean ICC | Mean MAE |\n" + "|---" * 6 + "|")
    for method in _MAIN:
        icc, mae = np.array([[scores[method, au, seed] for seed in _SEEDS] for au in _AUS]).T
        cells = [f"{seeds.mean():.2f} ± {seeds.std(ddof=1):.2f}" for seeds in icc.T]
        print(f"| {method.upper()} | {' | '.join(cells)} | {icc.mean():.3f} | {mae.mean():.2f} |")
    print(f"\n| Method, {_AUS[0]}, seed {_SEEDS[0]} | ICC | MAE |\n|---|---|---|")
    for method in Method:
        print(
            "| {} | {:z.2f} | {:.2f} |".format(method.upper(), *scores[method, _AUS[0], _SEEDS[0]])
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
