import gc
import itertools
import random
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import av
import pytest
from media import portrait, scene, smile_clip
from support import curve, wait_until

from facsline.engines import Engine, ModelSet, plain_engine
from facsline.facs import AU_NAMES
from facsline.realtime import Analyzer, analyze
from facsline.realtime.faces.mesh import Mesh
from facsline.realtime.sources import Paced, as_source
from facsline.realtime.sources.arrays import Arrays
from facsline.realtime.stages import Turns


def watched_engine(max_batch, batches, stall_s=0.0):
    """Records the sizes of its batches, and stalls at random so that they vary."""
    plain, chance = plain_engine(ModelSet.load()), random.Random(max_batch)

    def run(batch):
        batches.append(len(batch[0]))
        time.sleep(chance.random() * stall_s)
        return plain.run(batch)

    return Engine(plain.models, run, max_batch=max_batch)


def pipeline_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("facsline")]


def readings(results):
    return [(result.frame, result.time_s, result.faces) for result in results]


def test_results_are_typed_and_name_their_aus(clip):
    results = list(analyze(clip))
    assert [result.frame for result in results] == list(range(30))
    assert list(results[0].faces[0].aus) == list(AU_NAMES)
    assert (curve(results, "AU12") > 1.5).tolist() == [False] * 10 + [True] * 10 + [False] * 10


def test_values_do_not_depend_on_batch_size_or_timing_and_each_face_is_inferred():
    frames = [
        scene(("a-smile", 150 + i, 180, 99), ("b-smile", 450, 160 + i, 80)) for i in range(30)
    ]
    batches = [[], [], []]
    engines = map(watched_engine, [1, 3, 16], batches, [0, 0.04, 0.2], strict=True)
    first, *others = (readings(Analyzer(engine=engine).analyze(frames)) for engine in engines)
    assert others == [first, first]
    assert [sum(sizes) for sizes in batches] == [60] * 3
    assert max(batches[2]) > 2 > max(batches[0])


def test_sources_share_batches_and_read_as_they_do_alone():
    clips = [[portrait(name)] * 20 for name in ("a-smile", "b-neutral", "c-smile")]
    batches = []
    analyzer = Analyzer(engine=watched_engine(1, []))
    alone = [readings(analyzer.analyze(frames)) for frames in clips]
    analyzer = Analyzer(engine=watched_engine(128, batches, stall_s=1))
    series = [analyzer.series(as_source(frames)) for frames in clips]
    for name, each in zip("abc", series, strict=True):
        each.source.name = name
    together = list(analyzer.run(series))
    assert [readings(r for r in together if r.source == name) for name in "abc"] == alone
    assert len(batches) < 20


def test_one_analyzer_serves_analyses_in_turn_and_at_once(analyzer, clip):
    alone = readings(analyzer.analyze(clip))
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: readings(analyzer.analyze(clip)), range(3))) == [alone] * 3


def test_a_file_is_decoded_once_from_start_to_end(read, clip, monkeypatch):
    opened, real_open = [], av.open
    monkeypatch.setattr(av, "open", lambda *a, **k: opened.append(a) or real_open(*a, **k))
    assert len(read(clip)) == 30
    assert len(opened) == 1


def test_nothing_grows_with_the_length_of_a_video(analyzer, long_clip):
    counts = []
    for result in itertools.islice(analyzer.analyze(long_clip), 2601):
        if result.frame in (200, 2600):
            gc.collect()
            counts.append(len(gc.get_objects()))
    # The queues may be fuller at one count than at the other.
    assert counts[1] - counts[0] < 2000


def test_a_slow_reader_holds_back_a_file_and_few_pictures_stay_alive(analyzer):
    alive = weakref.WeakSet()

    class Watched(Arrays):
        def frames(self, stop):
            for frame in super().frames(stop):
                alive.add(frame.picture)
                yield frame

    results = analyzer.analyze(Watched(smile_clip(300)))
    next(results)
    time.sleep(0.7)
    assert len(alive) <= 24
    assert [result.frame for result in results] == list(range(1, 300))


def test_a_slow_reader_of_a_live_source_gets_the_newest_frames(analyzer):
    results = analyzer.analyze(Paced(as_source(smile_clip(60), fps=120)))
    next(results)
    wait_until(lambda: "facsline-capture" not in [t.name for t in pipeline_threads()], "the end")
    frames = [result.frame for result in results]
    assert frames[-4:] == [56, 57, 58, 59]
    assert len(frames) < 20


def test_an_error_in_the_source_follows_the_frames_before_it(analyzer):
    def frames():
        yield from [portrait("a-smile")] * 2
        raise KeyError("from the caller's own code")

    results = analyzer.analyze(frames())
    assert [len(next(results).faces) for _ in range(2)] == [1, 1]
    with pytest.raises(KeyError, match="own code"):
        next(results)


@pytest.mark.parametrize(("owner", "method"), [(Mesh, "fit_each"), (Engine, "infer")])
def test_an_error_in_a_stage_is_never_taken_for_no_face(analyzer, clip, monkeypatch, owner, method):
    monkeypatch.setattr(owner, method, lambda *a, **k: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        next(analyzer.analyze(clip))
    wait_until(lambda: not pipeline_threads(), "the threads to end")


def test_turns_limit_the_threads_at_work_and_starve_none():
    turns, working, crowds, served = Turns(2), set(), [], set()

    def work(number):
        # Each always has work, and goes on until all have had a turn.
        for _ in turns.taking(itertools.takewhile(lambda _: len(served) < 6, range(2000))):
            working.add(number)
            crowds.append(len(working))
            time.sleep(0.002)
            working.remove(number)
            served.add(number)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert max(crowds) == 2
    assert len(crowds) < 2000


def test_sources_whose_trackers_fail_leave_their_turns_to_the_others(analyzer):
    def poisoned():
        yield from itertools.islice(frames(None), 3)
        yield None

    frames = as_source(smile_clip(6)).frames
    sources = [as_source(smile_clip(6)) for _ in range(6)]
    for source in sources[:5]:
        source.name, source.frames = "broken", lambda stop: poisoned()
    results = []
    with pytest.raises(AttributeError):
        results.extend(analyzer.run([*map(analyzer.series, sources)]))
    assert [result.frame for result in results if result.source != "broken"] == [*range(6)]


def test_leaving_the_loop_stops_the_threads(analyzer):
    for _ in analyzer.analyze(itertools.repeat(portrait("a-smile"))):
        assert pipeline_threads()
        break
    wait_until(lambda: not pipeline_threads(), "the threads to end")


def test_a_program_may_exit_in_mid_analysis_and_never_loads_torch(long_clip):
    program = (
        "import sys; from facsline.realtime import analyze;"
        "results = analyze(sys.argv[1]); next(results); print('torch' in sys.modules)"
    )
    command = [sys.executable, "-c", program, long_clip]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (0, "False\n")


def test_a_word_is_not_taken_for_true(clip):
    with pytest.raises(TypeError, match="True or False"):
        analyze(clip, smooth="off")
