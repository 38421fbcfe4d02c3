"""`process` on a study: reruns, the manifest, one person, spans, formats and the overlay."""

import json
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import weakref
from pathlib import Path

import av
import numpy as np
import pyarrow.parquet
import pytest
from media import packet_spans, portrait, scene, smile_clip, write_video
from PIL import Image
from support import CLI, ROOT, assert_refused, loopback_only, read_rows, run_cli, wait_until

from facsline.facs import OutputError
from facsline.study.workers import run_on_workers


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def made_by(path):
    return json.loads(Path(f"{path}.json").read_text())


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    """Four videos, two of them of one name, and the results of one undisturbed run."""
    folder = tmp_path_factory.mktemp("study")
    for number, name in enumerate(["p1/cam.mp4", "p2/cam.mp4", "a.mp4", "b.mp4"]):
        (path := folder / "videos" / name).parent.mkdir(parents=True, exist_ok=True)
        write_video(path, smile_clip(60 + number) * 10, preset="ultrafast")
    assert (
        run_cli("process", folder / "videos", "--out", folder / "out", "--jobs", 1).returncode == 0
    )
    return folder / "videos", contents(folder / "out")


def test_a_rerun_skips_what_is_finished_and_redoes_the_rest(facsline, clip, tmp_path):
    def redone(*options):
        done = facsline("process", "in", "--out", "out", "--jobs", 1, *options)
        assert done.returncode == 0
        return sorted(re.findall(r"in/(\w)\.mp4: 30 frames", done.stdout))

    (tmp_path / "in").mkdir()
    for name in "abc":
        shutil.copy(clip, tmp_path / f"in/{name}.mp4")
    assert (redone(), redone()) == (["a", "b", "c"], [])
    whole = (tmp_path / "out/a.csv").read_bytes()
    (tmp_path / "out/a.csv").write_bytes(whole[:-9])
    os.utime(tmp_path / "in/b.mp4", (1, 1))
    assert redone() == ["a", "b"]
    assert (tmp_path / "out/a.csv").read_bytes() == whole
    shutil.copy(ROOT / "tests/data/format-2.facsmodel", tmp_path / "own.facsmodel")
    for options in (
        ["--force"],
        ["--smooth", "off"],
        ["--model", "own.facsmodel"],
        ["--end", 9],
        ["--one-person"],
        ["--format", "openface"],
        ["--format", "openface", "--overlay", "films/"],
    ):
        assert redone(*options) == ["a", "b", "c"], options
    assert redone("--format", "openface") == []


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_killed_and_rerun_equals_an_undisturbed_run(videos, tmp_path, number):
    folder, expected = videos
    command = [*CLI, "process", folder, "--out", tmp_path, "--jobs", "2"]
    for begun, options in [(1, []), (3, []), (0, ["--smooth", "off", "--force"])]:
        with subprocess.Popen(
            [*command, *options], stderr=subprocess.PIPE, stdout=subprocess.PIPE
        ) as running:
            pattern = "*.csv" if begun else ".facsline-*/curves.csv"
            wait_until(lambda: len([*tmp_path.rglob(pattern)]) >= max(begun, 1), "rows")  # noqa: B023
            running.send_signal(number)
            # The pipes close only once the workers have gone too.
            assert b"Traceback" not in running.communicate(timeout=60)[1]
    assert run_cli(*command[len(CLI) :]).returncode == 0
    assert contents(tmp_path) == expected


def test_a_worker_that_dies_and_a_broken_file_stop_no_other(videos, tmp_path):
    (tmp_path / "broken.mp4").write_text("not a video")
    command = [*CLI, "process", videos[0], "broken.mp4", "--out", "out", "--jobs", "2"]
    with subprocess.Popen(command, cwd=tmp_path, text=True, stdout=-1, stderr=-1) as running:
        wait_until(lambda: len([*tmp_path.rglob("*.csv")]) > 1, "both workers")
        children = Path(f"/proc/{running.pid}/task/{running.pid}/children").read_text().split()
        os.kill(int(children[-1]), signal.SIGKILL)
        said, errors = running.communicate(timeout=120)
    assert running.returncode == 1
    assert re.search(r"Finished 3 of 5 inputs. With errors: .*\.mp4, broken.mp4", said)
    assert "ended its worker" in errors


def be_stopped_inside_a_finaliser():
    weakref.finalize(set(), signal.raise_signal, signal.SIGTERM)
    raise OutputError("The disk is full.")


def test_a_worker_that_is_stopped_inside_a_finaliser_prints_nothing(capfd):
    ((_, outcome),) = run_on_workers(["job"], be_stopped_inside_a_finaliser, 1, lambda _: None)
    assert outcome.error == "The disk is full."
    assert capfd.readouterr().err == ""


def test_a_full_disk_harms_no_finished_file(videos, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    shutil.copytree(videos[0].with_name("out"), tmp_path / "out")
    done = run_cli(
        "process", videos[0], "--out", tmp_path / "out", "--smooth", "off", preexec_fn=limit
    )
    assert_refused(done, "Cannot write", ".csv", "has room")
    assert contents(tmp_path / "out") == videos[1]


def test_two_ray_nodes_give_the_local_results_though_one_is_killed(videos, tmp_path):
    ray = shlex.quote(str(Path(sys.executable).with_name("ray")))
    head = "--port 6379 --include-dashboard false"
    node = "--node-ip-address 127.0.0.1 --num-cpus 1 --object-store-memory 80000000 --block"
    script = f"""
        export RAY_USAGE_STATS_ENABLED=0
        export RAY_health_check_period_ms=300 RAY_health_check_initial_delay_ms=0
        export RAY_TMPDIR=$(mktemp -d) && trap 'rm -rf "$RAY_TMPDIR"' EXIT
        export HOME=$PWD && echo {{}} > ray_bootstrap_config.yaml
        {ray} get-auth-token --generate > /dev/null
        started() {{ until grep -q 'Ray runtime started' $1; do kill -0 $!; sleep 0.2; done; }}
        PYTHONUNBUFFERED=1 setsid {ray} start --head {head} {node} > head 2>&1 &
        head=$!
        started head
        PYTHONUNBUFFERED=1 setsid {ray} start --address 127.0.0.1:6379 {node} > second 2>&1 &
        second=$!
        started second
        {shlex.join([*CLI, "process", str(videos[0])])} --out out --ray 127.0.0.1:6379 &
        # The head's worker is held, or it could finish the files before the other has begun one.
        until pkill -STOP --session $head --full '^ray::_run'; do kill -0 $!; sleep 0.05; done
        open_files() {{ for id in $(pgrep --session $1); do readlink /proc/$id/fd/*; done; }}
        until [[ $(open_files $second) = *"$PWD/out/"*.csv* ]]; do kill -0 $!; sleep 0.05; done
        pkill -KILL --session $second
        pkill -CONT --session $head
        wait $!
    """
    done = loopback_only(script, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert contents(tmp_path / "out") == videos[1]


def test_a_local_ray_cluster_stays_on_loopback(clip, tmp_path):
    command = shlex.join([*CLI, "process", str(clip), "--out", "out", "--ray", "local"])
    trace = "strace -f --seccomp-bpf -o trace -e trace=connect,bind"
    done = loopback_only(f"{trace} {command}", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert len(read_rows(tmp_path / "out/smile.csv")) == 30
    calls = (tmp_path / "trace").read_text()
    addresses = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', calls))
    assert set() < addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}


def test_the_manifest_gives_each_file_its_labels_neutral_face_and_span(facsline, clip, tmp_path):
    (tmp_path / "in").mkdir()
    for name in "abc":
        shutil.copy(clip, tmp_path / f"in/{name}.mp4")
    assert facsline("calibrate", clip, "--end", 0.3, "--out", "a.json").returncode == 0
    manifest = (
        "Study 7;;\n\nVideo;Participant ID;Condition;Age;Profile;Neutral start;Neutral end;Start\n"
        "in\\a.mp4;007;=calm;31;a.json;;;\nB.MP4;P2;calm;;;0;0,3;\n;;\nc;P3;busy;;;;;0:00.5\n"
    )
    (tmp_path / "m.csv").write_text(manifest, "utf-16")
    arguments = ["process", "in", "--manifest", "m.csv", "--out", "out", "--jobs", 1]
    assert facsline(*arguments).returncode == 0
    a, b, c = (made_by(tmp_path / f"out/{name}.csv") for name in "abc")
    assert a["manifest"] == {"participant": "007", "condition": "=calm", "Age": "31"}
    assert (a["profile"], c["baseline"], c["frames"]) == (b["profile"], "none", 15)

    (tmp_path / "m.csv").write_text(manifest.replace("P3", "P4"))
    assert "3 skipped" in facsline(*arguments).stdout
    assert facsline("report", "out", "--out", "s.csv", "--au", 12).returncode == 0
    summary = [(r["participant"], r["condition"], r["Age"]) for r in read_rows(tmp_path / "s.csv")]
    assert summary == [("007", "'=calm", "31"), ("P2", "calm", ""), ("P4", "busy", "")]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("a.mp4,P1,,\na,P2,,", "row 3: a is in an earlier row"),
        ("a.mp4,P1,soon,", 'row 2: "soon" is not a time'),
        ("a.mp4,P1,5,2", "end is not after start"),
        ("b.mp4,P1,,", "no row for a.mp4"),
    ],
)
def test_a_wrong_manifest_is_refused_before_any_work(facsline, clip, tmp_path, rows, words):
    shutil.copy(clip, tmp_path / "a.mp4")
    (tmp_path / "m.csv").write_text(f"file,participant,start,end\n{rows}")
    assert_refused(facsline("process", "a.mp4", "--manifest", "m.csv", "--out", "out"), words)
    assert not (tmp_path / "out").exists()


def test_a_manifest_alone_names_the_inputs_and_a_missing_one_fails(facsline, clip, tmp_path):
    (tmp_path / "m.csv").write_text(f"file,participant\n{clip},P1\ngone.mp4,P2\n")
    done = facsline("process", "--manifest", "m.csv", "--out", "out", "--jobs", 1)
    assert_refused(done, "gone.mp4 does not exist")
    assert made_by(tmp_path / "out/smile.csv")["manifest"] == {"participant": "P1"}


def test_one_person_is_one_series_through_an_absence_and_past_a_passer_by(facsline, tmp_path):
    seated = ("a-smile", 180, 180, 100)
    passing = [("b-neutral", 560 - 6 * step, 180, 140) for step in range(12)]
    pictures = [scene(seated)] * 30 + [scene(seated, other) for other in passing[:4]]
    pictures += [scene(other) for other in passing[4:]] + [scene()] * 20 + [scene(seated)] * 30
    write_video(tmp_path / "a.mp4", pictures, times_ms=range(0, 9200, 100))
    facsline("process", "a.mp4", "--out", "all.csv")
    assert {row["face_id"] for row in read_rows(tmp_path / "all.csv")} == {"", "0", "1", "2"}
    assert facsline("process", "a.mp4", "--out", "one.csv", "--one-person").returncode == 0
    rows = read_rows(tmp_path / "one.csv")
    assert [row["face_id"] for row in rows] == ["0"] * 34 + [""] * 28 + ["0"] * 30
    assert all(float(row["AU12"]) > 1.5 for row in rows if row["face_id"])


def test_one_person_refuses_a_pair(facsline, tmp_path):
    write_video(
        tmp_path / "a.mp4", [scene(("a-smile", 180, 180, 100), ("b-smile", 460, 180, 95))] * 5
    )
    assert_refused(facsline("process", "a.mp4", "--out", "a.csv", "--one-person"), "two people")


def test_a_span_keeps_its_numbers_and_reports_only_its_own_damage(facsline, tmp_path):
    video = write_video(tmp_path / "a.mp4", smile_clip(60), g=10, bf=0, sc_threshold=0)
    content, (start, size) = bytearray(video.read_bytes()), packet_spans(video)[12]
    content[start : start + size] = bytes(size)
    video.write_bytes(content)
    assert (
        facsline("process", video, "--out", "a.csv", "--start", 1, "--end", "0:01.5").returncode
        == 0
    )
    rows = read_rows(tmp_path / "a.csv")
    assert [(int(row["frame"]), row["time_s"]) for row in rows] == [
        (n, f"{n / 30:.6f}") for n in range(30, 45)
    ]
    assert_refused(facsline("process", video, "--out", "a.csv", "--end", 1), "is damaged")
    assert_refused(facsline("process", video, "--out", "a.csv", "--start", 5), "a.mp4")
    assert_refused(facsline("process", video, "--out", "a.csv", "--start", "soon"), "--start")


def test_numbered_pictures_are_a_video_in_their_numbers_order(facsline, tmp_path):
    (folder := tmp_path / "study" / "take.1").mkdir(parents=True)
    for number in (8, 9, 10, 12):
        Image.fromarray(portrait("a-smile" if number == 10 else "a-neutral")).save(
            folder / f"cam2_{number}.png"
        )
    assert facsline("process", "study", "--fps", 4, "--out", "out").returncode == 0
    rows = read_rows(tmp_path / "out/take.1.csv")
    assert [float(row["time_s"]) for row in rows] == [0, 0.25, 0.5, 1]
    assert [float(row["AU12"]) > 1.5 for row in rows] == [False, False, True, False]
    shutil.copy(folder / "cam2_8.png", folder / "cam3_7.png")
    assert_refused(facsline("process", folder, "--fps", 4, "--out", "a.csv"), "not frames of one")


@pytest.fixture(scope="module")
def leaving(tmp_path_factory):
    """A smile, and then no face, at uneven times."""
    pictures = smile_clip(9) + [scene(size=(320, 240))] * 2
    times_ms = [0, 30, 70, 100, 400, 433, 500, 520, 900, 930, 1000]
    return write_video(tmp_path_factory.mktemp("leaving") / "a.mp4", pictures, times_ms=times_ms)


def test_parquet_holds_the_csv_and_gives_the_same_report(facsline, leaving, tmp_path):
    for kind in ("csv", "parquet"):
        facsline("process", leaving, "--out", f"a.{kind}")
        assert facsline("report", f"a.{kind}", "--out", f"from-{kind}.csv").returncode == 0
    records = pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist()
    for record, row in zip(records, read_rows(tmp_path / "a.csv"), strict=True):
        assert record == {k: type(record[k])(cell) if cell else None for k, cell in row.items()}
    assert "same video" in facsline("report", ".", "--out", "both.csv").stderr
    assert read_rows(tmp_path / "from-csv.csv") == read_rows(tmp_path / "from-parquet.csv")


def test_openface_format_has_its_columns_and_no_invented_zero(
    facsline, leaving, shared_data, tmp_path
):
    facsline("process", leaving, "--out", "ours.csv")
    facsline("process", leaving, "--out", "theirs.csv", "--format", "openface")
    ours, theirs = (read_rows(tmp_path / f"{name}.csv") for name in ("ours", "theirs"))
    reference = list(read_rows(shared_data / "reference/expressions.csv")[0])
    assert list(theirs[0])[: len(reference)] == reference
    assert [(row["frame"], row["success"]) for row in theirs] == [
        (str(n + 1), str(int(n < 9))) for n in range(11)
    ]
    for own, row in zip(ours[:9], theirs, strict=False):
        assert float(row["AU12_r"]) == pytest.approx(float(own["AU12"]), abs=0.006)
        assert (row["AU12_c"], row["AU23_r"]) == (f"{float(row['AU12_r']) >= 1:.2f}", "")
    assert {cell for name, cell in theirs[-1].items() if name.startswith("AU")} == {""}
    facsline("report", "theirs.csv", "--out", "s.csv", "--au", 12)
    assert [(row["events"], row["read_frames"]) for row in read_rows(tmp_path / "s.csv")] == [
        ("1", "9")
    ]


def test_the_overlay_has_every_frame_at_its_time_with_bars_that_follow(facsline, leaving, tmp_path):
    assert facsline("process", leaving, "--out", "a.csv", "--overlay", "o.mp4").returncode == 0
    with av.open(tmp_path / "o.mp4") as video:
        frames = [(frame.time, frame.to_ndarray(format="rgb24")) for frame in video.decode(video=0)]
    assert [time for time, _ in frames] == pytest.approx(
        [float(row["time_s"]) for row in read_rows(tmp_path / "a.csv")]
    )
    drawn = [
        (np.abs(pixels - np.array([76, 201, 240])).max(axis=2) < 40).sum() for _, pixels in frames
    ]
    assert drawn[4] > drawn[1] + 200 > 500
    assert drawn[-1] == 0
    assert_refused(
        facsline("process", leaving, "--out", "a.csv", "--overlay", leaving), "overwrite an input"
    )


def test_the_manuals_way_from_a_folder_to_a_model_of_ones_own(facsline, study, tmp_path):
    manual = (ROOT / "docs" / "study.md").read_text()
    (tmp_path / "videos").mkdir()
    for name, video in zip(("p01", "p02"), sorted(study.glob("*.mp4")), strict=False):
        shutil.copy(video, tmp_path / "videos" / f"{name}.mp4")
    (tmp_path / "manifest.csv").write_text(re.search(r"```csv\n(.*?)```", manual, re.S)[1])
    for line in re.search(r"```sh\n(.*?)```", manual, re.S)[1].splitlines():
        if line.startswith("#"):
            proposed = (tmp_path / "labels.csv").read_text()
            assert re.search(r"videos/p02.mp4,P02,\d+,AU12,[3-5],model proposal", proposed)
            (tmp_path / "labels.csv").write_text(re.sub(r",[1-5],model proposal", ",2,", proposed))
        else:
            done = facsline(*shlex.split(line)[1:], *["--steps", 40] * ("train" in line))
            assert done.returncode == 0, done.stderr
    assert [row["participant"] for row in read_rows(tmp_path / "report-summary.csv")] == [
        "P01",
        "P02",
    ]
    shipped, own = (
        max(float(row["AU12"]) for row in read_rows(tmp_path / name / "p02.csv"))
        for name in ("curves", "own-curves")
    )
    assert 1 < own < shipped - 0.3
