"""Brings full-range and HDR brightness to the levels of ordinary video (16 to 235, gamma 2.4)."""

from functools import cache

import numpy as np
from av.video.reformatter import ColorTrc
from numpy.typing import NDArray

_HDR_WHITE_NITS = 203
"""Where diffuse white lies in HDR video (ITU-R BT.2408)."""


@cache
def luma_table(full_range: bool, transfer: int, bits: int) -> NDArray[np.uint8] | None:
    """A look-up table from luma to 8 bits, or None when the source is ordinary video already."""
    codes = np.arange(2**bits)
    signal = (
        codes / codes[-1] if full_range else np.clip((codes / 2 ** (bits - 8) - 16) / 219, 0, 1)
    )
    if transfer == ColorTrc.SMPTE2084:
        signal = _from_nits(_pq_nits(signal))
    elif transfer == ColorTrc.ARIB_STD_B67:
        signal = _from_nits(_hlg_nits(signal))
    elif not full_range and bits == 8:
        return None
    table: NDArray[np.uint8] = np.rint(16 + 219 * signal).astype(np.uint8)
    return table


def _pq_nits(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    """ITU-R BT.2100, table 4."""
    root = signal ** (1 / 78.84375)
    return 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** 6.277394636


def _hlg_nits(signal: NDArray[np.float64]) -> NDArray[np.float64]:
    """ITU-R BT.2100, table 5, on a display of 1,000 nits."""
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2


def _from_nits(nits: NDArray[np.float64]) -> NDArray[np.float64]:
    signal = (nits / _HDR_WHITE_NITS) ** (1 / 2.4)
    # Highlights are compressed, not cut, so that a brightly lit face keeps its detail.
    knee = 0.8
    return np.where(
        signal < knee, signal, knee + (1 - knee) * np.tanh((signal - knee) / (1 - knee))
    )
