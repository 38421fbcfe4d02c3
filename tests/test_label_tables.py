import datetime

import openpyxl
import pytest
from media import scene, write_video
from studies import DENSE, HEADER, KEYFRAMES, ROWS, keyframes_of, write_lines

from facsline.facs import InputError, LabelError
from facsline.train.data import read_labels

CLEAN = [HEADER, *ROWS]
CELLS = [row.split(",") for row in ROWS]
EXPECTED = dict.fromkeys("ABC", KEYFRAMES)


def by_subject(clips):
    return {clip.subject: keyframes_of(clip) for clip in clips}


def timed(heading, write, separator=","):
    rows = [[v, s, write(int(frame) / 30), au, level] for v, s, frame, au, level in CELLS]
    return [
        separator.join(row) for row in [["video", "subject", heading, "AU", "intensity"], *rows]
    ]


SAVED = {
    "clean": CLEAN,
    "semicolons": ["sep=;", *(line.replace(",", ";") for line in CLEAN)],
    "tabs": [line.replace(",", "\t") for line in CLEAN],
    "quotes and CRLF": ['"' + line.replace(",", '","') + '"\r' for line in CLEAN],
    "spaces": [line.replace(",", " , ") for line in CLEAN],
    "upper case": [line.upper() for line in CLEAN],
    "a title and empty rows": ["Smiles, 2026,,", "", HEADER, ",,,,", *ROWS, "", "Checked twice"],
    "joined files": [*CLEAN, *CLEAN],
    "another order": [",".join(line.split(",")[::-1]) for line in [HEADER, *ROWS[::-1]]],
    "other headings": [",File name,Participant ID,Frame #,Action unit,Intensity (0-5),Note"]
    + [f"{n},{row},fine" for n, row in enumerate(ROWS)],
    "AU names and letters": [line.replace(",12,", ",AU 12,").replace(",4", ",D") for line in CLEAN],
    "floats": [HEADER, *(f"{v},{s},{f}.0,{au}.0,{level}.00" for v, s, f, au, level in CELLS)],
    "no suffix": [line.replace(".mp4", "") for line in CLEAN],
    "paths from Windows": [HEADER, *(f"D:\\study\\{row}" for row in ROWS)],
    "seconds": timed("time_s", "{:.2f}".format),
    "decimal commas": timed("Time (s)", lambda s: f"{s:.3f}".replace(".", ","), ";"),
    "decimal commas and tabs": timed("time", lambda s: f"{s:.3f}".replace(".", ","), "\t"),
    "seconds with their unit": timed("time", "{:.2f} s".format),
    "thousands of milliseconds": timed("time_ms", lambda s: f"{1000 * s:,.1f}", "\t"),
    "milliseconds": timed("time_ms", lambda s: f"{1000 * s:.0f}"),
    "a clock": timed("time", "00:00:{:06.3f}".format),
    "a column for each AU": ["video,subject,frame,AU04,AU12", "a.mp4,a,9,2,", "a.mp4,a,10,2,NA"]
    + [f"{v},{s},{frame},,{level}" for v, s, frame, _, level in CELLS],
}


@pytest.mark.parametrize("lines", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(lab, load, lines):
    write_lines(lab / "coding.csv", lines)
    assert by_subject(load(lab)) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_survive_each_encoding(lab, load, encoding):
    (lab / "a.mp4").rename(lab / "Zoë.mp4")
    write_lines(
        lab / "labels.csv", [line.replace("a.mp4,a", "Zoë.mp4,Zoë") for line in CLEAN], encoding
    )
    assert by_subject(load(lab))["ZOË"] == KEYFRAMES


def test_a_workbook_with_a_sheet_for_each_person(lab, load):
    book = openpyxl.Workbook()
    book.active.append(["About this study"])
    for person in "abc":
        sheet = book.create_sheet(person)
        sheet.append([])
        sheet.append(["video", "subject", "time", "AU", "intensity"])
        for frame, level in KEYFRAMES.items():
            time_s = round(frame / 30, 3)
            when = datetime.timedelta(seconds=time_s) if person == "a" else time_s
            sheet.append([f"{person}.mp4", person, when, 12, level])
    book.save(lab / "labels.xlsx")
    assert by_subject(load(lab)) == EXPECTED
    book["b"]["E4"] = 7
    book.save(lab / "labels.xlsx")
    with pytest.raises(LabelError, match="sheet b, row 4"):
        load(lab)


def test_a_subject_is_one_person_however_the_name_is_typed(lab, load):
    rows = ["a.mp4,007,0,12,0", "b.mp4,7,0,12,0", "c.mp4,p1,0,12,0", "c.mp4, P1,9,12,0"]
    clips = load(write_lines(lab / "labels.csv", [HEADER, *rows]))
    assert [clip.subject for clip in clips] == ["7", "7", "P1"]


@pytest.mark.parametrize(
    ("cell", "separator", "frame"),
    [('"1,200"', ",", 1200), ("1.200", ";", 1200), ("1 200", ";", 1200)],
)
def test_thousands_in_a_frame_number(lab, cell, separator, frame):
    lines = [HEADER.replace(",", separator), separator.join(["a.mp4", "a", cell, "12", "0"])]
    (coding,) = read_labels(write_lines(lab / "labels.csv", lines))
    assert list(coding.positions) == [frame]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("gone.mp4,d,0,12,0", 'the video "gone.mp4" is not in'),
        ("a.mp4,a,40,12,0", "past the end of a.mp4, whose 40 frames count from 0"),
        ("a.mp4,a,7,12,6", "the intensity 6 is outside 0 to 5"),
        ("a.mp4,a,7,12,-1", "the intensity -1 is outside 0 to 5"),
        ("a.mp4,a,7,12,high", "not an intensity"),
        ("a.mp4,a,7,12,inf", "not an intensity"),
        ("a.mp4,a,7,12,", "the intensity is empty"),
        ("a.mp4,a,20,12,3", "is 3 here, and 4 in .*labels.csv, row 4"),
        ("a.mp4,a,20,12,9", "is not coded here, and 4 in .*labels.csv, row 4"),
        ("a.mp4,b,7,12,1", "of subject b here, and of A in .*labels.csv, row 2"),
        ("a.mp4,a,7.5,12,1", "not a frame"),
        ("a.mp4,a,-1,12,1", "not a frame"),
        ("a.mp4,a,12.000,12,1", "two ways"),
        ("a.mp4,a,7,smile,1", "not an AU"),
        ("a.mp4,,7,12,1", "the subject is empty"),
        ("a.mp4,a,7,12,2,5", "more cells than the header"),
    ],
)
def test_a_bad_row_is_named(lab, load, row, words):
    with pytest.raises(LabelError, match=f"labels.csv, row 18: .*{words}") as caught:
        load(write_lines(lab / "labels.csv", [*CLEAN, "", row]))
    assert len(caught.value.problems) == 1


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["video,frame,AU,intensity", "a.mp4,0,12,0"], "row 1: there is no subject column"),
        ([f"{HEADER},Intensity", "a.mp4,a,0,12,0,1"], "row 1: .* both name the intensity column"),
        (["video,subject,time,AU,intensity", 'a.mp4,a,"1,200",12,0'], "row 2: .* two ways"),
        (["video,subject,time,AU,intensity", "a.mp4,a,1.4,12,0"], "row 2: it is past the end"),
        ([HEADER, "a.mp4,a,0,4,0"], "no labels for AU12. Choose from AU04"),
        ([HEADER], "holds no labels"),
        (["nothing of use"], "holds no labels"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(lab, load, lines, words):
    with pytest.raises(InputError, match=words):
        load(write_lines(lab / "labels.csv", lines))


def test_a_subject_with_no_neutral_frame_is_named(lab, load):
    write_lines(
        lab / "labels.csv", [row for row in CLEAN if not (row[0] == "b" and row[-1] == "0")]
    )
    with pytest.raises(LabelError, match="row 7: subject B has no neutral frame for AU12"):
        load(lab, needs_neutral=True)


@pytest.mark.parametrize("code", ["9", "999", "9.0", "NA"])
def test_not_coded_is_no_value_and_no_segment_crosses_it(lab, load, code):
    clip, *_ = load(write_lines(lab / "labels.csv", [*CLEAN, f"a.mp4,a,12,12,{code}"]))
    assert keyframes_of(clip) == KEYFRAMES
    assert len(clip.labelled) == len(KEYFRAMES)
    assert clip.segments.tolist() == [[0, 5], [20, 24], [24, 39]]


def test_a_dense_table_gives_its_keyframes_and_keeps_its_labels(lab, load):
    rows = [f"a.mp4,a,{frame},12,{level}" for frame, level in enumerate(DENSE)]
    (clip,) = load(write_lines(lab / "labels.csv", [HEADER, *rows]))
    assert clip.levels.tolist() == DENSE
    assert keyframes_of(clip) == {0: 0, 6: 0, 19: 4, 25: 4, 38: 0, 39: 0}


def test_a_name_never_stands_for_a_video_in_another_folder(lab, load):
    for folder, video in [("p1", "a.mp4"), ("p2", "b.mp4")]:
        (lab / folder).mkdir()
        (lab / video).rename(lab / folder / "cam.mp4")
    (clip,) = load(write_lines(lab / "labels.csv", [HEADER, "P2\\cam.mp4,b,0,12,0"]))
    assert clip.name == str(lab / "p2" / "cam.mp4")
    for name, words in [("cam.mp4", "could be"), ("p3/cam.mp4", "is not in")]:
        with pytest.raises(LabelError, match=words):
            load(write_lines(lab / "labels.csv", [HEADER, f"{name},a,0,12,0"]))


def test_of_several_tables_the_one_named_labels_is_read(lab, load):
    for name in ("first.csv", "second.csv"):
        write_lines(lab / name, CLEAN[:3])
    with pytest.raises(InputError, match=r"several label tables: first\.csv and second\.csv"):
        load(lab)
    write_lines(lab / "Labels.csv", CLEAN)
    assert by_subject(load(lab)) == EXPECTED


def test_videos_that_cannot_be_used_are_named_together(lab, load):
    (lab / "d.mp4").write_text("not a video")
    write_video(lab / "e.mp4", [scene()] * 5)
    with pytest.raises(LabelError) as caught:
        load(write_lines(lab / "labels.csv", [*CLEAN, "d.mp4,d,0,12,0", "e.mp4,e,0,12,0"]))
    broken, faceless = sorted(caught.value.problems)
    assert "row 17" in broken and "is not a video" in broken
    assert "row 18" in faceless and "the face is missing" in faceless
