"""Times a whole process. Linux only.

A child's peak memory starts from its parent's, so call it before importing anything large.
"""

import os
import subprocess
import time
from pathlib import Path


def measure(command: list[str | Path]) -> tuple[float, float]:
    """Wall seconds and peak resident megabytes."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6
