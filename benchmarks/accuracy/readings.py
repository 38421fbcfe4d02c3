"""What `process` and MediaPipe read in the check sets."""

import csv
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facsline.facs import AU_NAMES, MAX_INTENSITY
from facsline.train.metrics import Floats
from recipes.photos import both_sides

_BLENDSHAPES = {
    **{"AU01": "browInnerUp", "AU02": "browOuterUp", "AU04": "browDown", "AU05": "eyeWide"},
    **{"AU06": "smileTimesSquint", "AU07": "eyeSquint", "AU09": "noseSneer"},
    **{"AU10": "mouthUpperUp", "AU12": "mouthSmile", "AU14": "mouthDimple", "AU15": "mouthFrown"},
    **{"AU17": "mouthShrugLower", "AU18": "mouthPucker", "AU20": "mouthStretch"},
    **{"AU24": "mouthPress", "AU25": "lipGap", "AU26": "jawOpen", "AU28": "mouthRollLower"},
    "AU45": "eyeBlink",
}
_WIDE_GAP = 0.45
"""In eye distances: the gap between the lips that counts as a score of 1."""


@dataclass(frozen=True)
class Readings:
    aus: dict[str, Floats]
    """By the name of a picture or a frame."""
    geometry: dict[str, dict[str, float]]

    def of(self, names: Iterable[str]) -> Floats:
        """(names, AUs). NaN where no face was read."""
        unread = np.full(len(AU_NAMES), np.nan)
        return np.array([self.aus.get(name, unread) for name in names])

    def under(self, folder: str) -> list[str]:
        return sorted(name for name in self.aus if name.startswith(f"{folder}/"))


def run_process(data: Path, work: Path) -> Readings:
    """With default settings. In a picture with several faces, the widest counts."""
    readings = Readings({}, {})
    for inputs, prefix in [
        (work / "pictures", ""),
        (work / "still", "still/"),
        (data / "clips", "clips/"),
    ]:
        out = work / "read" / inputs.name
        command = [sys.executable, "cli.py", "process", str(inputs), "--out", f"{out}/"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        for path in inputs.rglob("*.*"):
            name = path.relative_to(inputs)
            with (out / name).with_suffix(".csv").open(newline="") as file:
                rows = sorted(csv.DictReader(file), key=lambda row: float(row["box_w"] or 0))
            for key, row in {
                f"{prefix}{name}/{row['frame']}" if prefix else str(name.with_suffix("")): row
                for row in rows
            }.items():
                if row["status"] == "ok":
                    readings.aus[key] = np.array([float(row[au]) for au in AU_NAMES])
                    readings.geometry[key] = {
                        c: float(row[c]) for c in ("yaw_deg", "pitch_deg", "box_w")
                    }
    return readings


def run_peer(data: Path, python: str, work: Path) -> Readings:
    """Each AU is 5 times its nearest blendshape. MediaPipe has none that works for AU06 or AU25."""
    aus: dict[str, Floats] = {}
    for folder in ("pictures", "frames"):
        out = work / f"peer-{folder}.npz"
        if not out.exists():
            subprocess.run(
                [python, "-m", "recipes.blendshapes", data, out, work / folder], check=True
            )
        scored = np.load(out)
        scores, points = both_sides(scored["scores"], scored["shapes"]), scored["landmarks"]
        eyes = points[:, [33, 133]].mean(axis=1) - points[:, [362, 263]].mean(axis=1)
        gaps = np.linalg.norm(points[:, 13] - points[:, 14], axis=1) / np.linalg.norm(eyes, axis=1)
        scores["lipGap"] = gaps / _WIDE_GAP
        scores["smileTimesSquint"] = scores["mouthSmile"] * scores["eyeSquint"]
        levels = MAX_INTENSITY * np.array([scores[_BLENDSHAPES[au]] for au in AU_NAMES], float)
        aus |= zip(scored["names"].tolist(), levels.T, strict=True)
    return Readings(aus, {})
