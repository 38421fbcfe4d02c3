"""`report`, on curves whose figures are known."""

import json
import re

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from playwright.sync_api import expect
from support import assert_refused, read_rows

from facsline.reports.curves import Curves
from facsline.reports.events import Trace
from facsline.reports.proposals import NOT_CODED, propose
from facsline.reports.thresholds import Thresholds

LEVELS = [0, 0, 0.6, 2, 3.125, 0.9, 1.2, 0.4, 0.8, 0, *[None] * 6, 4, 4, 0.2, 0]
"""At ten frames a second: a whole event, a rise too weak to be one, a gap, and a cut-off event."""
HEADER = "frame,time_s,face_id,status,box_w,AU01,AU12"


def table(levels=LEVELS):
    rows = [
        f"{n},{n / 10:.6f},,no_face,,,"
        if level is None
        else f"{n},{n / 10:.6f},0,ok,99.0,0.000,{level:.3f}"
        for n, level in enumerate(levels)
    ]
    return "\n".join([HEADER, *rows]) + "\n"


@pytest.fixture
def summarise(facsline, tmp_path):
    def call(text=None, *options, name="a.csv", encoding="utf-8"):
        if text is not None:
            (tmp_path / name).write_text(text, encoding, newline="")
        done = facsline("report", f"./{name}", "--out", "s.csv", "--au", 12, *options)
        assert done.returncode == 0, done.stderr
        return read_rows(tmp_path / "s.csv"), read_rows(tmp_path / "s-events.csv")

    return call


def numbers(row, *names):
    return [float(row[name]) for name in names]


def test_the_figures_leave_out_unread_frames(summarise):
    (row,), events = summarise(table())
    read = [level for level in LEVELS if level is not None]
    figures = numbers(row, "read_s", "read_share", "active_share", "mean", "peak", "events_per_min")
    assert figures == pytest.approx([1.4, 0.7, 5 / 14, np.mean(read), 4, 2 / 1.4 * 60], abs=1e-4)
    columns = ("onset_s", "peak_s", "offset_s", "duration_s", "peak", "cut_start", "cut_end")
    assert [numbers(event, *columns) for event in events] == [
        [0.2, 0.4, 0.6, 0.5, 3.125, 0, 0],
        [1.6, 1.6, 1.7, 0.2, 4, 1, 0],
    ]


def test_frames_that_have_no_row_are_not_time_at_rest(summarise):
    without = "".join(line for line in table().splitlines(True) if "no_face" not in line)
    assert summarise(without) == summarise(table())


def test_thresholds_can_be_set_and_are_written(summarise):
    (row,), events = summarise(table(), "--active", 0.7, "--release", 0.7, "--min-duration", 0.15)
    assert [event["onset_frame"] for event in events] == ["3", "16"]
    assert numbers(row, "threshold_active", "threshold_release", "threshold_min_duration_s") == [
        0.7,
        0.7,
        0.15,
    ]
    broken = table([0, 2, None, 2, 0])
    assert [len(summarise(broken, "--max-gap", gap)[1]) for gap in (0.2, 0.05)] == [1, 2]


SAVED_AGAIN = {
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted commas": lambda text: re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', text),
    "tabs, CRLF and a title": lambda text: f"My study\n\n{text}\n,,\n".replace(",", "\t").replace(
        "\n", "\r\n"
    ),
    "capitals": str.upper,
    "short numbers": lambda text: re.sub(r"\d+\.\d+", lambda cell: f"{float(cell[0]):g}", text),
    "sorted": lambda text: "\n".join(
        [HEADER, *sorted(text.splitlines()[1:], key=lambda row: row[::-1])]
    ),
    "a total": lambda text: f"{text}Mean,,,,,0,1.2\n",
}


@pytest.mark.parametrize("change", SAVED_AGAIN)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_that_a_spreadsheet_saved_gives_the_same(summarise, change, encoding):
    assert summarise(SAVED_AGAIN[change](table()), encoding=encoding) == summarise(table())


def test_so_does_a_workbook(summarise, tmp_path):
    book = openpyxl.Workbook()
    for line in table().splitlines():
        book.active.append([float(c) if c[:1].isdigit() else c or None for c in line.split(",")])
    book.save(tmp_path / "a.xlsx")
    assert summarise(name="a.xlsx") == summarise(table())


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("3.125", "3125", "row 6: an intensity is outside 0 to 5"),
        ("3.125", "03. Dez", 'row 6: "03. Dez" is not a number'),
        ("3.125", "", "row 6: its status is ok, but"),
        ("4,0.400000", "3,0.300000", "same frame and face"),
        ("4,0.400000", "4,400000", "before that of an earlier frame"),
        ("status", "state", "no tables of curves"),
    ],
)
def test_a_value_that_was_spoiled_is_named(facsline, tmp_path, old, new, words):
    (tmp_path / "a.csv").write_text(table().replace(old, new))
    assert_refused(facsline("report", "a.csv"), words)
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_a_folder_gives_one_table_in_which_no_video_is_lost(facsline, tmp_path):
    files = {
        "=a": table(),
        "p/empty": table([None] * 3),
        "manifest": "file,participant\n",
        "bad": table().replace("3.125", "x"),
    }
    for name, text in files.items():
        (path := tmp_path / "in" / f"{name}.csv").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (tmp_path / "in/=a.csv.json").write_text(
        json.dumps({"format": "facsline-curves", "complete": False})
    )
    for _ in range(2):
        done = facsline("report", "in", "--out", "in/s.csv")
    assert done.returncode == 1
    assert re.fullmatch(
        r"Error: in/bad.csv, row 6.*\n.*only part of their video: =a.\n", done.stderr
    )
    rows = [
        (r["video"], r["AU"], r["peak"], r["complete"]) for r in read_rows(tmp_path / "in/s.csv")
    ]
    assert rows == [
        ("./=a", "AU01", "0.0000", "0"),
        ("./=a", "AU12", "4.0000", "0"),
        ("p/empty", "AU01", "", ""),
        ("p/empty", "AU12", "", ""),
    ]
    assert "overwrite an input" in facsline("report", "in", "--out", "in/=a.csv").stderr


def test_the_sources_of_a_live_recording_are_kept_apart(summarise):
    header, *lines = table().splitlines()
    rows = [f"{line},camera {number}" for line in lines for number in (0, 1)]
    summary, _ = summarise("\n".join([f"{header},source", *rows]))
    assert [(row["video"], row["events"]) for row in summary] == [
        ("a: camera 0", "2"),
        ("a: camera 1", "2"),
    ]


def test_the_page_works_offline_and_keeps_names_as_text(facsline, page, tmp_path):
    name = "<img src=x onerror=document.title=1><!--<script>"
    for stem in ("a", name):
        (tmp_path / f"{stem}.csv").write_text(table())
    assert facsline("report", "a.csv", f"{name}.csv").returncode == 0
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#curves")).to_contain_text("AU12 Lip corner puller")
    expect(page.locator("body")).to_contain_text("An AU is active at 1 or more")
    page.locator("#videos tr").last.click()
    expect(page.locator("#name")).to_have_text(name)
    expect(page.locator("#gaps")).to_contain_text("1.001.600.60")
    drawn = page.evaluate("curves.data[2].text.filter((text) => text.startsWith('AU12'))")
    assert [float(text[5:]) for text in drawn] == pytest.approx(
        [n for n in LEVELS if n is not None], abs=0.02
    )
    page.locator("#events tr").last.click()
    assert page.evaluate("curves.layout.xaxis.range") == pytest.approx([-0.4, 3.7])
    assert (page.title(), len(page.asked)) == ("Action units: 2 recordings", 1)


def test_a_png_shows_one_video(facsline, tmp_path):
    for stem in "ab":
        (tmp_path / f"{stem}.csv").write_text(table())
    assert facsline("report", "a.csv", "--out", "a.png").returncode == 0
    assert np.asarray(Image.open(tmp_path / "a.png")).std() > 10
    assert_refused(facsline("report", "a.csv", "b.csv", "--out", "a.png"), "one video")


def test_both_kinds_of_proposal_give_train_the_same_labels_and_are_never_replaced(
    facsline, clip, load, tmp_path
):
    facsline("process", clip, "--out", "a.csv")
    arguments = ["report", "a.csv", "--au", 12, "--keyframes", "table/k.csv", "--elan", "elan"]
    assert "proposals" in facsline(*arguments).stdout
    (from_table,), (from_elan,) = load(tmp_path / "table"), load(tmp_path / "elan")
    assert np.array_equal(from_table.levels, from_elan.levels, equal_nan=True)
    assert (from_table.levels[0], np.nanmax(from_table.levels[10:20]) >= 3) == (0, True)
    assert 'TIER_ID="AU12 (model proposal)"' in (tmp_path / "elan/a.eaf").read_text()
    (tmp_path / "table/k.csv").write_text("corrected")
    assert_refused(facsline(*arguments), "corrections")
    assert (tmp_path / "table/k.csv").read_text() == "corrected"


@given(st.lists(st.none() | st.floats(0, 5), min_size=1, max_size=40).filter(lambda x: any(x)))
def test_events_and_proposals_are_ordered_and_cover_every_active_frame(levels):
    values, count = np.array(levels, float)[:, None], len(levels)
    status, frames = np.where(np.isnan(values[:, 0]), "no_face", "ok"), np.arange(count)
    curves = Curves("", ("AU12",), frames, frames / 4, frames * 0, status, np.ones(count), values)
    trace = Trace(curves, curves.read_rows(), limits := Thresholds(min_duration_s=0))
    covered = [n for event in trace.events("AU12") for n in range(event.onset, event.offset + 1)]
    assert covered == sorted(set(covered))
    assert set(np.flatnonzero(trace.levels["AU12"] >= 1)) <= set(covered)
    holds = propose(curves, ["AU12"], limits)["AU12"]
    held = [n for hold in holds for n in range(hold.first_frame, hold.last_frame + 1)]
    assert held == sorted(set(held))
    for hold in holds:
        own = values[hold.first_frame : hold.last_frame + 1]
        assert (
            np.isnan(own).all() if hold.level == NOT_CODED else np.abs(own - hold.level).max() <= 1
        )
