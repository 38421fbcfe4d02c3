from dataclasses import replace

import numpy as np
import pytest
from media import DATA
from PIL import Image
from studies import HEADER, ROWS, TRUTH, write_bp4d, write_disfa, write_disfa_plus, write_lines
from support import assert_refused, curve, read_rows

from facsline.engines import load_model, save_model


def test_the_scores_are_those_of_the_pipelines_own_readings(facsline, lab, read):
    rows = [
        f"{p}.mp4,{p},{frame},{level:.3f},1" for p in "abc" for frame, level in enumerate(TRUTH)
    ]
    write_lines(lab / "labels.csv", ["video,subject,frame,AU12,AU23", *rows])
    done = facsline("evaluate", "--data", lab, "--out", "scores")
    assert "No model reads AU23" in done.stdout
    labels = np.tile(TRUTH, 3)
    readings = np.concatenate([curve(read(lab / f"{p}.mp4"), "AU12") for p in "abc"])
    whole, continuous = read_rows(lab / "scores" / "evaluation.csv")
    for row, x, y in [(continuous, labels, readings), (whole, labels.round(), readings.round())]:
        expected = {
            "icc": 2 * np.cov(x, y, bias=True)[0, 1] / (x.var() + y.var()),
            "mae": np.abs(x - y).mean(),
            "r": np.corrcoef(x, y)[0, 1],
        }
        assert (row["au"], row["subjects"], row["labels"]) == ("AU12", "3", "120")
        for name, value in expected.items():
            assert float(row[name]) == pytest.approx(value, abs=0.01)
            assert float(row[f"{name}_low"]) <= float(row[name]) <= float(row[f"{name}_high"])
            assert f"{float(row[name]):.2f} [" in done.stdout
    assert np.asarray(Image.open(lab / "scores" / "evaluation.png").convert("L")).std() > 10


def test_a_model_is_not_scored_on_the_people_it_learned_from(facsline, lab):
    write_lines(lab / "labels.csv", [HEADER, *ROWS, *(row.replace(",12,", ",6,") for row in ROWS)])

    def evaluate(subjects, *options):
        model = replace(load_model(DATA / "format-1.facsmodel"), origin={"subjects": subjects})
        save_model(model, lab / "own.facsmodel")
        return facsline("evaluate", "--data", lab, "--model", lab, *options)

    def scored():
        rows = read_rows(lab / "facsline-evaluation" / "evaluation.csv")
        return {row["au"]: row["subjects"] for row in rows}

    assert "learned from them: A, B." in evaluate(["A", "B"]).stdout
    assert scored() == {"AU06": "3", "AU12": "1"}
    assert_refused(evaluate(["A", "B", "C"], "--au", 12), "No label is left")
    evaluate(["A", "B", "C"], "--all-subjects")
    assert scored() == {"AU06": "3", "AU12": "3"}


@pytest.mark.parametrize(
    ("protocol", "write", "trained_on", "tested", "paper"),
    [
        (
            "disfa",
            lambda folder: write_disfa_plus(write_disfa(folder)),
            [["SN002", "SN003"], ["SN001", "SN003"], ["SN001", "SN002"]],
            ("3", "120"),
            ["0.71", "0.33"],
        ),
        ("fera2015", write_bp4d, [["F001"]], ("1", "38"), ["0.85", "0.48"]),
    ],
)
def test_a_protocol_tests_on_other_subjects_and_shows_the_papers_figures(
    facsline, tmp_path, protocol, write, trained_on, tested, paper
):
    (tmp_path / "data").mkdir()
    options = ("--protocol", protocol, "--au", 12, "--steps", 2, "--batch", 1, "--out", "p")
    done = facsline("evaluate", "--data", write(tmp_path / "data"), *options)
    origins = [load_model(path).origin for path in sorted(tmp_path.glob("p/*/AU12.facsmodel"))]
    assert [(origin["subjects"], origin["held_out"]) for origin in origins] == [
        (s, []) for s in trained_on
    ]
    row = read_rows(tmp_path / "p" / "evaluation.csv")[0]
    assert (row["subjects"], row["labels"]) == tested
    assert (
        next(line for line in done.stdout.splitlines() if line.startswith("  AU12")).split()[-2:]
        == paper
    )
    assert "the figures do not compare" in done.stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--protocol", "disfa"], "holds no DISFA labels"),
        (["--protocol", "fera2015", "--au", "1"], "has no AU01"),
        (["--protocol", "disfa", "--model", "m"], "no --model"),
        (["--steps", "5"], "need --protocol"),
    ],
)
def test_a_wrong_option_is_refused(facsline, study, options, words):
    assert_refused(facsline("evaluate", "--data", study, *options), words)
