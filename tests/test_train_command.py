import shlex
import subprocess
import sys

import numpy as np
import pytest
from studies import HEADER, ROWS, write_lines
from support import assert_refused, curve, read_rows, wait_until

from facsline.engines import DEFAULT_MODEL, load_model
from facsline.realtime import analyze
from facsline.train.data import SAMPLE, read_labels

QUICK = ("--steps", 4, "--batch", 2)


def test_a_new_au_is_learned_and_the_printed_command_uses_it(facsline, lab):
    write_lines(lab / "labels.csv", [HEADER, *(row.replace(",12,", ",23,") for row in ROWS)])
    shipped = DEFAULT_MODEL.read_bytes()
    options = ("--steps", 60, "--batch", 4, "--learning-rate", 0.002)
    done = facsline("train", "--au", 23, "--data", lab, "--out", "my models", *options)
    assert (done.returncode, done.stderr) == (0, "")
    assert "step 60 of 60" in done.stdout and "has no AU23 to compare" in done.stdout
    assert [path.name for path in (lab / "my models").iterdir()] == ["AU23.facsmodel"]
    origin = load_model(lab / "my models" / "AU23.facsmodel").origin
    assert sorted(origin["subjects"] + origin["held_out"]) == ["A", "B", "C"]

    (unseen,) = origin["held_out"]
    words = shlex.split(done.stdout.splitlines()[-1].replace("VIDEO", f"{unseen.lower()}.mp4"))
    assert facsline(*words[words.index("process") :]).returncode == 0
    read = [float(row["AU23"]) for row in read_rows(lab / "curves.csv")]
    assert read[22] > 2.5 and read[2] < 1.5
    assert DEFAULT_MODEL.read_bytes() == shipped


def test_the_sample_is_called_one_and_its_model_follows_a_real_smile(
    facsline, tmp_path, shared_data
):
    done = facsline("train", "--au", 12, "--au", 17, "--steps", 60)
    assert "SAMPLE of rendered heads" in done.stdout
    # The shipped model reads the sample's AU12 as well as a trained one, but not its AU17.
    *_, shipped, trained = (
        line.split()
        for line in done.stdout.splitlines()
        if line.startswith(("  shipped", "  trained"))
    )
    assert float(trained[1]) > float(shipped[1]), "ICC on the held-out subjects"
    clip = shared_data / "clips" / "expressions.mp4"
    curves = [
        curve(list(analyze(clip, model=m)), "AU12") for m in (None, tmp_path / "facsline-models")
    ]
    assert np.corrcoef(curves)[0, 1] > 0.7


def test_the_sample_is_small_and_its_keyframes_are_its_truths_peaks_and_valleys():
    assert sum(path.stat().st_size for path in SAMPLE.iterdir()) < 5_000_000
    truth = {(c.clip, c.au): np.array(c.intensities) for c in read_labels(SAMPLE / "truth.csv")}
    for coding in read_labels(SAMPLE):
        frames, levels = np.int64(coding.positions), truth[coding.clip, coding.au]
        assert levels[frames].tolist() == list(coding.intensities)
        assert np.abs(np.diff(levels)).sum() == pytest.approx(np.abs(np.diff(levels[frames])).sum())


def test_an_earlier_model_is_never_replaced(facsline, study, tmp_path):
    def train(*options):
        return facsline("train", "--au", 12, "--data", study, *QUICK, *options)

    assert train().returncode == 0
    first = tmp_path / "facsline-models" / "AU12.facsmodel"
    before = first.read_bytes()
    assert "with these settings already" in train().stdout
    assert_refused(train("--seed", 1, "--out", first.parent), "AU12.facsmodel is an earlier model")
    assert_refused(train("--out", DEFAULT_MODEL.parent), "is an earlier model")
    assert train("--seed", 1).stdout.endswith("--model facsline-models-2\n")
    assert first.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "files"),
    [
        ([], ["AU06", "AU12"]),
        (["--shared-trunk"], ["AU06-AU12"]),
        (["--shared-trunk", "--from-scratch", "--held-out", 0], ["AU06-AU12"]),
    ],
)
def test_several_aus_get_a_model_each_or_share_a_trunk(facsline, lab, options, files):
    write_lines(lab / "labels.csv", [HEADER, *ROWS, *(row.replace(",12,", ",6,") for row in ROWS)])
    done = facsline(
        "train", "--au", "AU12", "--au", 6, "--data", lab, "--out", "m", *QUICK, *options
    )
    assert done.returncode == 0
    models = {path.stem: load_model(path) for path in sorted((lab / "m").iterdir())}
    assert list(models) == files == ["-".join(model.aus) for model in models.values()]
    assert (len(models[files[0]].network) > 5_000_000) == ("--from-scratch" in options)


def test_a_search_keeps_its_best_trial(facsline, study, tmp_path):
    done = facsline("train", "--au", 12, "--data", study, "--out", "m", "--search", 2, *QUICK)
    trials = done.stdout.split("\nTrial ")[1:]
    errors = [float(trial.split("best held-out MAE ")[-1].split()[0]) for trial in trials]
    chosen = done.stdout.split("The best trial: ")[1].splitlines()[0]
    assert len(trials) == 3
    assert [
        e for e, trial in zip(errors, trials, strict=True) if chosen in trial.splitlines()[0]
    ] == [min(errors)]
    assert len(list((tmp_path / "m").iterdir())) == 1


def test_training_goes_on_after_a_kill(facsline, study, tmp_path):
    arguments = [
        "train",
        "--au",
        "12",
        "--data",
        str(study),
        "--out",
        "m",
        "--batch",
        "1",
        "--steps",
        "150",
    ]
    save_at_once = "import facsline.train.kbss.trainer as t; t._SAVE_EVERY_S = 0"
    program = f"{save_at_once}; from facsline.commands import main; main()"
    with subprocess.Popen(
        [sys.executable, "-c", program, *arguments], stdout=subprocess.DEVNULL
    ) as process:
        wait_until(lambda: list(tmp_path.glob("m/*.checkpoint")), "a checkpoint")
        process.kill()
    done = facsline(*arguments)
    assert "Resuming from step" in done.stdout
    assert load_model(tmp_path / "m" / "AU12.facsmodel").aus == ("AU12",)
    assert not list(tmp_path.glob("m/*.checkpoint"))


def test_every_bad_row_is_listed_before_training_starts(facsline, lab):
    write_lines(lab / "labels.csv", [HEADER, *ROWS, "x.mp4,x,0,12,0", *["a.mp4,a,1,12,8"] * 30])
    done = facsline("train", "--au", 12, "--data", lab)
    lines = done.stderr.splitlines()
    assert (done.returncode, len(lines)) == (1, 21)
    assert "row 17" in lines[0] and "row 18" in lines[1] and "11 more" in lines[-1]
    assert not (lab / "facsline-models").exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--au", "100"], "is not an AU"),
        (["--au", "4"], "no labels for AU04"),
        (["--data", "nowhere"], "Cannot read nowhere"),
        (["--held-out", "1"], "--held-out"),
        (["--held-out", "0", "--search", "3"], "--search"),
        (["--learning-rate", "nan"], "--learning-rate"),
        (["--out", "/dev/null/m"], "Cannot make the folder"),
    ],
)
def test_a_wrong_option_is_refused(facsline, study, options, words):
    assert_refused(facsline("train", "--au", 12, "--data", study, *options), words)


def test_without_torch_train_says_what_to_install_and_evaluate_runs(study, tmp_path):
    def without_torch(*arguments):
        program = "import sys; sys.modules['torch'] = None; import facsline.commands as c; c.main()"
        command = [sys.executable, "-c", program, *arguments, "--data", study]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    assert_refused(without_torch("train", "--au", "12"), "pip install", "[train]")
    assert without_torch("evaluate").returncode == 0
