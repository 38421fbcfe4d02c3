"""The loss of one step of the default model's training, on photos and on episodes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import expit
from torch import Tensor
from torch.nn.functional import huber_loss

from facsline.engines.network import FEATURES, SHARPNESS, AuNetwork
from facsline.facs import AU_NAMES
from facsline.train.kbss.losses import tuple_loss
from facsline.train.kbss.settings import Knowledge, Method

from .episodes import Episodes
from .expressions import IN_UPPER
from .photos import WIDE
from .variation import Variation

_ROLES = "SABE"
_SEAM_ROWS = WIDE.eye_row_px + WIDE.eye_distance_px * np.array([0.35, 0.55])
_AT_THE_SEAM = np.isin(list(AU_NAMES), ["AU06", "AU09"])


@dataclass(frozen=True)
class Mix:
    """What a batch holds, and what each loss counts for beside that on the photos' labels."""

    photos: int = 56
    episodes: tuple[int, ...] = (15, 3)
    """From each set of them."""
    hints: float = 0.5
    acted: float = 0.3
    """The episodes' labels. With more, the network ranks real faces worse."""
    rise: float = 0.3
    kbss: float = 0.01
    spliced: float = 0.3
    """The share of the photos that get another's lower half."""


class Objective:
    def __init__(
        self,
        network: AuNetwork,
        crops: NDArray[np.uint8],
        labels: NDArray[np.float32],
        hints: NDArray[np.float32],
        episodes: Sequence[Episodes],
        vary: Variation,
        mix: Mix,
    ) -> None:
        self._network, self._crops, self._labels = network, crops, labels
        self._hints = hints
        self._episodes, self._vary, self._mix = episodes, vary, mix
        # A face is drawn more often the rarer its rarest AU is, or rare AUs would read near 0.
        shown = np.nan_to_num(labels).clip(0, 3) / 3
        boost = (0.25 / np.maximum(shown.mean(axis=0), 2e-3)) ** 0.5
        weights = np.maximum((shown * boost).max(axis=1), 1) * ~np.isnan(labels).all(axis=1)
        self._chances = np.cumsum(weights) / weights.sum()

    def loss(self, step: int) -> Tensor:
        """The batch depends on the step alone, so a resumed run draws the same."""
        random, mix = np.random.default_rng(step), self._mix
        photos, labels, hints = self._photos(random)
        drawn = [
            (each, random.integers(len(each.crops), size=count))
            for each, count in zip(self._episodes, mix.episodes, strict=True)
        ]
        frames = np.concatenate([each.crops[rows] for each, rows in drawn])
        acted = torch.from_numpy(np.concatenate([each.labels[rows] for each, rows in drawn]))
        wide = np.concatenate([photos, *frames])
        features, read = self._network.features_and_intensities(self._vary(wide, random))
        aus = acted.shape[-1]
        in_photos, in_episodes = read[: mix.photos], read[mix.photos :, :aus].reshape(acted.shape)
        of_episodes = features[mix.photos :].reshape(*acted.shape[:2], FEATURES)
        bent = _through_the_bend(in_episodes)
        return (
            known_error(in_photos[:, :aus], torch.from_numpy(labels))
            + mix.hints * known_error(in_photos[:, aus:], torch.from_numpy(hints))
            + mix.acted * known_error(in_episodes, acted)
            + mix.rise * known_error(_changes(bent), _changes(acted))
            + mix.kbss * _knowledge(of_episodes, bent, acted)
        )

    def _photos(
        self, random: np.random.Generator
    ) -> tuple[NDArray[np.uint8], NDArray[np.float32], NDArray[np.float32]]:
        """Crops, labels and hints. Splicing halves keeps rare AUs from being learned by heart."""
        rows = np.searchsorted(self._chances[:-1], random.random(self._mix.photos))
        crops, labels, hints = self._crops[rows], self._labels[rows], self._hints[rows]
        count = round(self._mix.spliced * len(rows))
        others = np.searchsorted(self._chances[:-1], random.random(count))
        seams = random.uniform(_SEAM_ROWS[0], _SEAM_ROWS[1], (count, 1, 1))
        below = expit((np.arange(WIDE.size_px)[:, None] - seams) / 2)
        crops[:count] = (1 - below) * crops[:count] + below * self._crops[others]
        own, other = labels[:count], self._labels[others]
        unclear = _AT_THE_SEAM & (np.maximum(own, other) >= 1)
        labels[:count] = np.where(unclear, np.nan, np.where(IN_UPPER, own, other))
        hints[:count] = np.nan
        return crops, labels, hints


def known_error(read: Tensor, labels: Tensor) -> Tensor:
    known = ~labels.isnan()
    return huber_loss(read[known], labels[known], delta=1.5)


def _through_the_bend(read: Tensor) -> Tensor:
    """The same readings, with the true gradient of the network's soft zero.

    A loss that compares frames would otherwise push a valley down without end.
    """
    fixed = read.detach()
    return fixed + (1 - (-SHARPNESS * fixed).exp()) * (read - fixed)


def _changes(episodes: Tensor) -> Tensor:
    """Each frame less the valley. A face's shape drops out, and so should its light and pose."""
    return episodes[:, 1:] - episodes[:, :1]


def _knowledge(features: Tensor, read: Tensor, labels: Tensor) -> Tensor:
    """KBSS's loss, with a tuple for each AU that an episode moves. Its valley is the neutral face.

    Frames are mirrored at random, so the loss on changes stands in for the symmetry term.
    """
    episode, au = torch.nonzero(labels[:, -1] > labels[:, 0], as_tuple=True)

    def by_role(values: Tensor) -> dict[str, Tensor]:
        return {"N": values[:, 0], **dict(zip(_ROLES, values.unbind(1), strict=True))}

    present = torch.ones(len(episode), dtype=torch.bool)
    return tuple_loss(
        by_role(features[episode] / FEATURES**0.5),
        by_role(read[episode, :, au, None]),
        by_role(labels[episode, :, au, None]),
        present,
        present,
        Method.NO_SYM,
        Knowledge(),
    ).mean()
