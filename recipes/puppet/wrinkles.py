"""The creases and bulges that each AU makes, which the ICT head is too smooth to have."""

import cv2
import numpy as np

from .ict import MAP_PX, PX_PER_CM, Floats, to_map

_FOLD = [(1.7, 0.3), (2.7, -1.0), (3.4, -2.6), (3.6, -4.0)]
_LINES: dict[str, list[tuple[list[tuple[float, float]], float, float]]] = {
    "AU01": [([(0, y), (1.2, y + 0.1), (2.6, y - 0.1)], 0.12, 0.28) for y in (7.1, 8.0, 8.9)],
    "AU02": [([(2.4, y), (3.9, y + 0.2), (5.3, y - 0.5)], 0.12, 0.24) for y in (7.2, 8.1, 9.0)],
    "AU04": [
        ([(0.65, 6.9), (0.5, 5.8), (0.65, 4.8)], 0.16, 0.38),
        ([(0, 4.3), (0.6, 4.3)], 0.12, 0.15),
        ([(1.2, 4.4), (2.4, 4.6)], 0.4, 0.3),
        ([(1.5, 6.7), (2.6, 7.1)], 0.3, 0.12),
    ],
    "AU06": [
        ([(2.0, 2.6), (3.2, 2.1), (4.7, 2.4)], 0.14, 0.28),
        ([(4.7, 3.4), (5.9, 3.6)], 0.1, 0.22),
        ([(4.7, 3.0), (5.8, 2.4)], 0.1, 0.22),
        ([(3.0, 0.8), (4.6, 1.0)], 0.6, -0.1),
    ],
    "AU07": [([(2.0, 2.8), (3.2, 2.45), (4.4, 2.7)], 0.12, 0.22)],
    "AU09": [
        ([(0.0, 3.9), (0.8, 3.8)], 0.12, 0.35),
        ([(0.4, 3.4), (0.9, 2.8), (1.5, 2.3)], 0.12, 0.35),
        ([(0.5, 2.4), (1.0, 1.8), (1.5, 1.3)], 0.12, 0.25),
        ([(1.6, 2.7), (2.6, 2.1), (3.8, 2.1)], 0.14, 0.2),
        ([(1.2, 0.8), (2.0, 0.3), (2.7, -0.8), (3.1, -2.2)], 0.25, 0.42),
    ],
    "AU10": [([(1.5, 0.3), (2.4, -0.4), (3.0, -1.8), (3.2, -3.2)], 0.2, 0.42)],
    "AU12": [(_FOLD, 0.2, 0.35), ([(2.5, -3.4), (2.8, -3.3)], 0.2, 0.3)],
    "AU14": [
        ([(2.8, -2.8), (3.05, -3.5), (2.8, -4.3)], 0.17, 0.45),
        ([(2.3, -3.5), (2.7, -3.5)], 0.22, 0.35),
        ([(3.6, -3.0), (3.6, -4.0)], 0.35, -0.12),
    ],
    "AU15": [
        ([(2.4, -3.5), (2.9, -4.2), (3.1, -5.4)], 0.17, 0.42),
        ([(2.0, -4.5), (2.3, -5.3)], 0.35, -0.1),
        (_FOLD, 0.22, 0.16),
    ],
    "AU17": [
        ([(0, -4.9), (1.0, -5.0), (2.0, -5.8)], 0.2, 0.42),
        ([(0, -5.7), (0.8, -5.8)], 0.3, -0.12),
    ],
    "AU18": [
        ([(0, -4.9), (1.1, -4.8)], 0.25, 0.3),
        ([(0.7, -2.6), (1.0, -1.9)], 0.1, 0.15),
        ([(2.6, -2.8), (2.7, -4.2)], 0.35, 0.18),
    ],
    "AU20": [([(2.9, -2.4), (3.2, -3.8), (3.0, -5.2)], 0.18, 0.3), (_FOLD, 0.22, 0.15)],
    "AU24": [
        ([(0, -3.4), (1.2, -3.4), (2.5, -3.5)], 0.22, 0.22),
        ([(0, -4.7), (1.5, -4.6)], 0.3, -0.14),
        ([(0, -5.5), (1.4, -5.6)], 0.25, 0.15),
    ],
    "AU28": [
        ([(0, -3.4), (1.2, -3.4), (2.5, -3.5)], 0.45, 0.2),
        ([(0, -5.0), (1.5, -4.9)], 0.4, -0.22),
    ],
}
"""Points on the picture's right, width and depth. A negative depth is a bulge."""
_CHIN_DIMPLES = {"AU17": 0.14, "AU24": 0.04}


def draw_wrinkles(au: str, random: np.random.Generator) -> Floats:
    """A map of the change in log brightness at intensity 5, on one imagined face."""
    depth = np.zeros((MAP_PX, MAP_PX), np.float32)
    for line, width_cm, deep in _LINES.get(au, []):
        stroke, shared = np.zeros(depth.shape, np.uint8), random.normal(0, 0.13, 2)
        for side in (-1, 1):
            points = (line + shared + random.normal(0, 0.1, (len(line), 2))) * (side, 1)
            fixed_point = (to_map(points) * 8).round().astype(np.int32)
            ink = random.uniform(150, 255)
            cv2.polylines(stroke, [fixed_point], False, ink, 1, cv2.LINE_AA, shift=3)
        sigma = width_cm * PX_PER_CM * random.uniform(0.8, 1.8)
        # The skin that leaves a crease bunches beside it.
        crease = _blur(stroke / 255, sigma) - 0.6 * _blur(stroke / 255, 2.5 * sigma)
        depth += crease * 2.8 * sigma * deep * random.uniform(0.1, 1.8)
    if au in _CHIN_DIMPLES:
        boss = np.zeros_like(depth)
        column, row = to_map(np.array([0, -6.3])).round().astype(int).tolist()
        cv2.ellipse(boss, (column, row), (11, 7), 0, 0, 360, 1, cv2.FILLED)
        dimples = _blur(random.normal(size=depth.shape), random.uniform(0.9, 1.6))
        depth += _blur(boss, 2) * dimples / dimples.std() * _CHIN_DIMPLES[au] * random.random()
    # Light from above or aside brightens one bank of a crease and darkens the other.
    up, right = np.gradient(depth)
    return np.asarray(random.normal(0.8, 0.5) * up + random.normal(0, 0.5) * right - depth)


def _blur(picture: Floats, sigma_px: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(picture.astype(np.float32), (0, 0), sigma_px), np.float32)
