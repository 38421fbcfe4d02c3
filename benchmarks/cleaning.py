"""How many labels are right after cleaning, beside the baselines. The noise is made here.

python -m benchmarks.cleaning DATA SEQUENCES WORK
"""

import sys
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from facsline.engines import load_model
from facsline.engines.features import FeatureReader
from facsline.facs import AU_NAMES
from facsline.train.data import CropCache, place_labels, read_labels
from facsline.train.data.photos import in_albums
from facsline.train.metrics import Floats, rounded
from facsline.train.wsc.cleaning import TRUSTED_AUS, Cleaning
from facsline.train.wsc.graph import nearest
from facsline.train.wsc.photo_set import PhotoSet

from .accuracy.labels import agreed, fairface_passes

_MODEL = load_model()
_NOISE = {
    "None": (0, 0),
    "10%": (0.1, 0.1),
    "30%": (0.3, 0.3),
    "40%": (0.4, 0.4),
    "30% of yes": (0, 0.3),
}
"""The share of the true noes, and of the true yeses, that are flipped."""
_RARE = 0.05


def _neighbour_vote(cleaning: Cleaning) -> Floats:
    _, rows = nearest(cleaning.features, round(len(cleaning.weak) ** 0.5) | 1)
    return np.asarray(np.median(cleaning.weak[rows], axis=1))


def _own_prediction(cleaning: Cleaning) -> Floats:
    assert cleaning.reading is not None
    return rounded(cleaning.reading.clip(0, cleaning.weak.max()))


_METHODS: dict[str, Callable[[Cleaning], Floats]] = {
    "Before": lambda cleaning: cleaning.weak,
    "Model": _own_prediction,
    "Neighbours": _neighbour_vote,
    "WSC alone": Cleaning.by_cluster_vote,
    "`wsc`": Cleaning.by_guarded_vote,
    "`noise-model`": Cleaning.by_noise_model,
}


def _subset(truth: Cleaning, rows: np.typing.NDArray[np.intp]) -> Cleaning:
    assert truth.reading is not None
    return Cleaning(truth.features[rows], truth.reading[rows], truth.weak[rows], truth.trusted)


def _rare(truth: Cleaning) -> Cleaning:
    no, yes = (np.flatnonzero(truth.weak == label) for label in (0, 1))
    kept = np.random.default_rng(0).permutation(yes)[: round(len(no) * _RARE / (1 - _RARE))]
    return _subset(truth, np.r_[no, kept])


def _photos(paths: list[Path | None], work: Path) -> PhotoSet:
    crops = CropCache(_MODEL.crop, work / "crops").load(a for a, _ in in_albums(paths).values())
    return PhotoSet(paths, crops, _MODEL)


def _labelled(photos: PhotoSet, au: str, levels: Floats) -> Cleaning:
    """`levels` has one for every photo, and NaN leaves a photo out."""
    truth = Cleaning(photos.features, photos.readings[au], levels[photos.rows], au in TRUSTED_AUS)
    return _subset(truth, np.flatnonzero(~np.isnan(truth.weak)))


def _london(data: Path, work: Path) -> Cleaning:
    people = (data / "london" / "clear-smiles.txt").read_text().split()
    folders = [data / "london" / name for name in ("neutral", "smiling")]
    paths = [next(folder.glob(f"{person}*"), None) for folder in folders for person in people]
    return _labelled(_photos(paths, work), "AU12", np.repeat([0.0, 1.0], len(people)))


def _fairface(data: Path, names: list[str], work: Path) -> PhotoSet:
    if not (work / "val").exists():
        for path in (data / "fairface").glob("val-*.zip"):
            with zipfile.ZipFile(path) as archive:
                archive.extractall(work)
    return _photos([work / f"{name}.webp" for name in names], work)


def _heads(sequences: Path, work: Path) -> Iterator[tuple[str, Cleaning]]:
    """One frame a second, with its exact intensity."""
    codings = read_labels(sequences / "truth.csv", ["AU04", "AU26"])
    clips = place_labels(
        codings, CropCache(_MODEL.crop, work / "crops").load(c.clip for c in codings)
    )
    for au in ("AU26", "AU04"):
        chosen = [(clip, clip.labelled[::20]) for clip in clips if clip.au == au]
        crops = np.concatenate([clip.crops.read_as_served(frames) for clip, frames in chosen])
        features, readings = FeatureReader(_MODEL).read(crops)
        levels = np.concatenate([clip.levels[frames] for clip, frames in chosen]).astype(float)
        yield au, Cleaning(features, readings[:, _MODEL.aus.index(au)].astype(float), levels)


def _print_rows(name: str, truth: Cleaning, noises: list[str], draws: int, balanced: bool) -> None:
    for noise in noises:
        scores = []
        for draw in range(draws if any(_NOISE[noise]) else 1):
            weak, random = truth.weak.copy(), np.random.default_rng(draw)
            for label, share in enumerate(_NOISE[noise]):
                rows = random.permutation(np.flatnonzero(truth.weak == label))
                weak[rows[: round(share * len(rows))]] = 1 - label
            cleaning = replace(truth, weak=weak)
            right = np.array([method(cleaning) == truth.weak for method in _METHODS.values()])
            groups = [truth.weak == 0, truth.weak == 1] if balanced else [truth.weak >= 0]
            scores.append(np.mean([right[:, group].mean(axis=1) for group in groups], axis=0))
        cells = " | ".join(f"{100 * score:.1f}" for score in np.mean(scores, axis=0))
        print(f"| {name} ({len(truth.weak):,}) | {noise} | {cells} |", flush=True)


def _print_graded(name: str, truth: Cleaning) -> None:
    """The mean absolute error, after a share of the labels is drawn anew from 0 to 5."""
    levels, random = rounded(truth.weak), np.random.default_rng(0)
    for share in (0, 0.3):
        weak = np.where(
            random.random(len(levels)) < share, random.integers(0, 6, len(levels)), levels
        )
        cleaning = replace(truth, weak=weak)
        cells = (f"{np.abs(method(cleaning) - levels).mean():.2f}" for method in _METHODS.values())
        print(f"| {name} ({len(levels):,}) | {share:.0%} | {' | '.join(cells)} |", flush=True)


def _print_first_pass(photos: PhotoSet, first: Floats, second: Floats) -> None:
    """Real errors: how well one pass of model labels, once cleaned, agrees with the other."""
    scores = []
    for au, weak, other in zip(AU_NAMES, np.sign(first.T), np.sign(second.T), strict=True):
        unknown = 0 * (weak + other)
        cleaning, check = (_labelled(photos, au, each + unknown) for each in (weak, other))
        scores.append([f1_score(check.weak, method(cleaning)) for method in _METHODS.values()])
    cells = " | ".join(f"{score:.3f}" for score in np.mean(scores, axis=0))
    print(f"| FairFace, {len(scores)} AUs | Its own | {cells} |")


def main(data: Path, sequences: Path, work: Path) -> None:
    def heading(measure: str) -> None:
        print(
            f"\n| {measure} | Noise | {' | '.join(_METHODS)} |\n"
            + "|---" * (2 + len(_METHODS))
            + "|"
        )

    names, first, second = fairface_passes()
    photos, heads = _fairface(data, names, work), dict(_heads(sequences, work))
    levels = dict(zip(AU_NAMES, agreed(first, second).T, strict=True))
    fairface = {
        au: _labelled(photos, au, np.where(levels[au] == 1, np.nan, np.sign(levels[au])))
        for au in TRUSTED_AUS
    }
    heading("% right")
    _print_rows("London AU12", _london(data, work), list(_NOISE), draws=50, balanced=False)
    _print_rows("FairFace AU12", fairface["AU12"], list(_NOISE), draws=5, balanced=False)
    _print_rows("FairFace AU25", fairface["AU25"], ["None", "30%"], draws=5, balanced=False)
    heading("Balanced % right, 5% yes")
    rare = {"FairFace AU12": fairface["AU12"]}
    for au, truth in heads.items():
        clear = np.flatnonzero((truth.weak == 0) | (truth.weak >= 1.5))
        rare[f"Heads {au}"] = _subset(replace(truth, weak=np.sign(truth.weak)), clear)
    for name, truth in rare.items():
        _print_rows(name, _rare(truth), ["None", "10%", "30%"], draws=5, balanced=True)
    heading("MAE, levels 0 to 5")
    for au, truth in heads.items():
        _print_graded(f"Heads {au}", truth)
    heading("Mean F1 against a second pass")
    _print_first_pass(photos, first, second)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]))
