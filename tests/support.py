"""Runs the command line, and reads what it and the API give."""

import csv
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
CLI = [sys.executable, str(ROOT / "cli.py")]


def run_cli(*arguments, **options):
    command = [*CLI, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def assert_refused(done, *words):
    """The run failed with one line, which holds each of `words`."""
    assert done.returncode != 0
    assert len(done.stderr.splitlines()) == 1, done.stderr
    for word in words:
        assert word in done.stderr


def read_rows(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, strict=True))


def curve(results, au):
    """One AU of the only face in each result."""
    assert all(len(result.faces) == 1 for result in results)
    return np.array([result.faces[0].aus[au] for result in results])


def all_aus(results):
    return np.array([list(face.aus.values()) for result in results for face in result.faces])


def wait_until(condition, what):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)


def require(present, what):
    """Skip for want of `what`, except in CI, where every test must run."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def loopback_only(script, **options):
    """Run a shell script in a network that has only loopback. All its processes end with it."""
    isolate = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
    works = shutil.which("unshare") and shutil.which("ip")
    require(works and not subprocess.run([*isolate, "true"]).returncode, "network namespaces")
    command = [*isolate, "bash", "-e", "-o", "pipefail", "-c", f"ip link set lo up\n{script}"]
    return subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
