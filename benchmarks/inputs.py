"""The benchmarks' inputs. They are encoded in another process, which keeps this one small."""

import subprocess
import sys
from dataclasses import astuple, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Input:
    clip: str
    height: int
    frames: int
    faces: int = 1
    codec: str = "h264"

    def made(self, data: Path, work: Path) -> Path:
        """The video, which is made if `work` does not hold it."""
        shape = [*map(str, astuple(self)[1:])]
        video = work / f"{'-'.join([Path(self.clip).stem, *shape])}.mp4"
        if not video.exists():
            work.mkdir(parents=True, exist_ok=True)
            paths = [str(data / "clips" / self.clip), str(video)]
            subprocess.run([sys.executable, "-m", "benchmarks.encode", *paths, *shape], check=True)
        return video
