import shutil
import subprocess

import pytest
from hypothesis import settings
from media import smile_clip, write_video
from playwright.sync_api import expect, sync_playwright
from studies import write_study
from support import ROOT, require

from facsline.commands.app import run
from facsline.engines import CropSpec
from facsline.realtime import Analyzer
from facsline.train.data import CropCache, place_labels, read_labels

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def analyzer():
    return Analyzer(smooth=False)


@pytest.fixture(scope="session")
def read(analyzer):
    """All the raw results of a source."""
    return lambda source, **options: list(analyzer.analyze(source, **options))


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """30 frames of H.264 with one face, which smiles in frames 10 to 19."""
    return write_video(tmp_path_factory.mktemp("clip") / "smile.mp4", smile_clip(), crf=16)


@pytest.fixture(scope="session")
def long_clip(tmp_path_factory):
    """100 seconds, for runs that a test cuts short."""
    path = tmp_path_factory.mktemp("long") / "long.mp4"
    return write_video(path, smile_clip(60) * 50, preset="ultrafast")


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    require(folder.is_dir(), "the real clips in ../shared/data")
    return folder


@pytest.fixture(scope="session", autouse=True)
def crop_cache(tmp_path_factory):
    """No test writes to the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("crops")
        patch.setenv("FACSLINE_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A video of each of three people, who smile once, and a table of their keyframes."""
    return write_study(tmp_path_factory.mktemp("study"))


@pytest.fixture
def lab(study, tmp_path):
    """A folder with the study's videos, for a test to add labels to."""
    for video in study.glob("*.mp4"):
        (tmp_path / video.name).symlink_to(video)
    return tmp_path


@pytest.fixture(scope="session")
def load(crop_cache):
    """The labelled clips of a folder or a table."""

    def load(data, aus=("AU12",), **options):
        codings = read_labels(data, aus)
        crops = CropCache(CropSpec(), crop_cache).load(coding.clip for coding in codings)
        return place_labels(codings, crops, **options)

    return load


@pytest.fixture
def facsline(capfd, monkeypatch, tmp_path):
    """As `run_cli`, but in this process, which has loaded torch already."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        capfd.readouterr()
        status = run(list(map(str, arguments)))
        return subprocess.CompletedProcess(arguments, status, *capfd.readouterr())

    return call


@pytest.fixture
def page():
    """A tab of real Chromium. `asked` lists what it fetched, and an error in a script fails."""
    require(shutil.which("chromium"), "chromium")
    quiet = [
        "--disable-quic",
        "--disable-gpu",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page, errors = browser.new_page(viewport={"width": 1280, "height": 720}), []
        page.asked = []
        page.on("request", lambda request: page.asked.append(request.url))
        page.on("pageerror", errors.append)
        expect.set_options(timeout=20_000)
        yield page
        browser.close()
    assert errors == []
