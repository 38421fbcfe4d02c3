"""The package as a user gets it. Building it downloads from the package index."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from support import ROOT, read_rows, require


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree, without what git ignores."""
    require(shutil.which("git") and (ROOT / ".git").exists(), "a git checkout")
    copy = tmp_path_factory.mktemp("repository")
    run("git", "init", copy)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "--work-tree", ROOT, "add", "--all")
    run(*git, "-c", "commit.gpgsign=false", "commit", "--message", "Copy the working tree")
    run(*git, "reset", "--hard")
    return copy


@pytest.mark.parametrize("origin", ["wheel", "git URL"])
def test_an_install_adds_one_name_runs_anywhere_and_stays_off_the_network(
    tmp_path, repository, clip, origin
):
    require(shutil.which("strace"), "strace")
    package = f"git+{repository.as_uri()}"
    if origin == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, repository)
        (package,) = tmp_path.glob("*.whl")
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(sys.executable, "-m", "pip", "--python", venv, "install", "--no-deps", package)
    (site,) = venv.glob("lib/*/site-packages")
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"facsline"}

    # The dependencies are borrowed. A path added this way does not bring the checkout with it.
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    # With no USER, torch asks the system's name service, over a local socket, who is running it.
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": "", "USER": "test"}}
    where = run(
        venv / "bin/python", "-c", "import facsline.facs as f; print(f.__file__)", **options
    )
    assert Path(where.stdout.strip()).is_relative_to(site)
    commands = [["process", clip, "--out", "a.csv"], ["live", "--source", clip], ["demo"]]
    if origin == "wheel":
        photos = ["clean", ROOT / "tests" / "data", "--out", "c.csv"]
        commands += [
            ["evaluate", "--au", 12],
            photos,
            ["train", "--au", 12, "--steps", 2, "--search", 1],
        ]
    for arguments in commands:
        trace = ["strace", "-f", "--seccomp-bpf", "-o", "trace", "-e", "trace=%network,openat"]
        run(*trace, venv / "bin/facsline", *arguments, **options)
        calls = (tmp_path / "trace").read_text()
        assert "face_landmark.tflite" in calls
        assert not [word for word in ("connect(", "sendto(", "AF_INET") if word in calls]
        assert ("/torch/" in calls) == (arguments[0] == "train")
    assert len(read_rows(tmp_path / "a.csv")) == 30
