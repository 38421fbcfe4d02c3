"""Paints a lid that comes down over the eye, or the eye that a raised lid uncovers."""

import cv2
import numpy as np
from numpy.typing import NDArray

from .ict import Floats
from .mesh import FACE_POINTS, LOWER_LIDS, UPPER_LIDS

_SKIN, _IRISES = ([230, 229, 27, 28, 29], [450, 449, 257, 258, 259]), (FACE_POINTS, FACE_POINTS + 5)
_SHIFT = 4


def paint_lids(
    photo: NDArray[np.uint8], landmarks: Floats, shut: float, stare_px: float, tone: float
) -> NDArray[np.uint8]:
    """`shut` is a share of the eye's opening. `tone` is the paint's brightness over the skin's."""
    photo, points = photo.copy(), landmarks[:, :2]
    up = points[10] - points[152]
    up /= np.linalg.norm(up)
    arch = np.hanning(11)[1:-1, None] ** 0.5 * up
    for upper, lower, skin, iris in zip(UPPER_LIDS, LOWER_LIDS, _SKIN, _IRISES, strict=True):
        top, bottom = points[upper], points[lower]
        paint = tone * _levels(photo, points[skin]).mean()
        dark = min(_levels(photo, top[2:-2]).mean(), 0.55 * paint)
        if shut > 0:
            edge = top + min(shut, 1) * (bottom - 0.8 * arch - top)
            _cover(photo, np.full_like(photo, min(paint, 255)), top + 1.8 * arch, edge)
        else:
            edge = top + stare_px * arch
            eye = np.full_like(photo, min(1.3 * paint, 255))
            radius = np.linalg.norm(points[iris + 1 : iris + 5] - points[iris], axis=1).mean()
            shade = float(np.median(_levels(photo, (points[iris] + points[iris : iris + 5]) / 2)))
            x, y = _fixed(points[iris]).tolist()
            cv2.circle(eye, (x, y), int(_fixed(0.95 * radius)), shade, -1, cv2.LINE_AA, _SHIFT)
            _cover(photo, eye, edge, top - min(stare_px, 1.2) * arch)
        cv2.polylines(photo, [_fixed(edge)], False, float(dark), 1, cv2.LINE_AA, _SHIFT)
    return photo


def _cover(photo: NDArray[np.uint8], paint: NDArray[np.uint8], top: Floats, bottom: Floats) -> None:
    mask = np.zeros_like(photo)
    cv2.fillPoly(mask, [_fixed(np.r_[top, bottom[::-1]])], 255, cv2.LINE_AA, _SHIFT)
    x, y, width, height = cv2.boundingRect(mask)
    box = np.s_[max(y - 2, 0) : y + height + 2, max(x - 2, 0) : x + width + 2]
    share = cv2.GaussianBlur(mask[box], (3, 3), 0.7) / 255
    photo[box] = share * paint[box] + (1 - share) * photo[box]


def _levels(photo: NDArray[np.uint8], points: Floats) -> Floats:
    columns, rows = points.astype(int).clip(0, len(photo) - 1).T
    return photo[rows, columns].astype(np.float64)


def _fixed(pixels: Floats) -> NDArray[np.int32]:
    return np.asarray(np.round(pixels * 2**_SHIFT), np.int32)
