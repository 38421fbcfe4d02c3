import pytest
from hypothesis import settings
from media import smile_clip, write_video
from support import ROOT, require

from facsline.realtime import Analyzer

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
