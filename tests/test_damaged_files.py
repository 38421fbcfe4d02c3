"""Each kind of file that facsline reads, cut short or overwritten anywhere.

Video has tests of its own, and so do engines.
"""

import shutil
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media import DATA
from support import read_rows

from facsline.commands.app import run
from facsline.engines import load_model
from facsline.facs import FacslineError
from facsline.realtime import load_profile
from facsline.reports.curves_file import read_curves
from facsline.study.manifest import read_manifest
from facsline.train.data import read_labels


def damaged(whole):
    places = st.integers(0, len(whole) - 1)
    cut = places.map(lambda end: whole[:end])
    junk = st.binary(min_size=1, max_size=40) | st.sampled_from([bytes(64), b'"', b"\n", b"9" * 30])
    return cut | st.builds(lambda at, new: whole[:at] + new + whole[at + len(new) :], places, junk)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, clip):
    folder = tmp_path_factory.mktemp("files")
    video = shutil.copy(clip, folder / "a.mp4")
    for name in ("curves.csv", "curves.parquet"):
        assert run(["process", str(video), "--out", str(folder / name)]) == 0
    proposals = ["--au", "12", "--keyframes", str(folder / "labels.csv"), "--elan", str(folder)]
    assert (
        run(["report", str(folder / "curves.csv"), "--out", str(folder / "s.csv"), *proposals]) == 0
    )
    book, rows = openpyxl.Workbook(), read_rows(folder / "labels.csv")
    for row in [rows[0], *(row.values() for row in rows)]:
        book.active.append(list(row))
    book.save(folder / "labels.xlsx")
    (folder / "manifest.csv").write_text("file,participant,start,end\na.mp4,P1,0.5,1:00\n")
    for name in ("format-2.facsmodel", "profile-1.json"):
        shutil.copy(DATA / name, folder)
    return folder


def check_each_damage(path, check):
    whole = path.read_bytes()

    @settings(max_examples=150)
    @given(damaged(whole))
    def each(content):
        path.write_bytes(content)
        check()

    each()
    path.write_bytes(whole)


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("format-2.facsmodel", lambda path: load_model(path).sha256),
        ("profile-1.json", lambda path: load_profile(path).sha256),
    ],
)
def test_a_file_with_checksums_gives_the_right_result_or_an_error(folder, name, read):
    expected = read(folder / name)

    def check():
        with suppress(FacslineError):
            assert read(folder / name) == expected

    check_each_damage(folder / name, check)


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("labels.csv", read_labels),
        ("labels.xlsx", read_labels),
        ("curves.eaf", read_labels),
        ("manifest.csv", read_manifest),
        ("curves.csv", lambda path: read_curves(path, "")),
        ("curves.parquet", lambda path: read_curves(path, "")),
        ("curves.csv.json", lambda path: read_curves(path.with_suffix(""), "")),
    ],
)
def test_a_table_gives_rows_or_an_error_that_names_it(folder, name, read):
    def check():
        try:
            assert read(folder / name)
        except FacslineError as error:
            assert name.removesuffix(".json") in str(error)

    check_each_damage(folder / name, check)
