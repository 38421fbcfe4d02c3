from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facsline.commands.planning import plan
from facsline.facs import InputError, OutputError
from facsline.study.job import Job


def pair_up(inputs, out):
    return {job.path: job.output for job in plan(inputs, None, out, None, Job(Path(), Path()))}


@pytest.mark.parametrize(
    ("inputs", "names"),
    [
        (["a.mp4", "x/b.v2.mov"], ["a.csv", "b.v2.csv"]),
        (["a.mp4", "./a.mp4"], ["a.csv"]),
        (["a.mp4", "a.mov"], ["a.mp4.csv", "a.mov.csv"]),
        (["s/p1/cam.mp4", "s/p2/cam.mp4"], ["p1/cam.csv", "p2/cam.csv"]),
        (["a.mp4", "A.mp4"], ["a.mp4.1.csv", "A.mp4.2.csv"]),
    ],
)
def test_names_in_a_folder(inputs, names):
    assert list(pair_up(inputs, "out/").values()) == [Path("out", name) for name in names]


PATHS = st.builds(
    "".join,
    st.tuples(
        st.sampled_from(["", "p/", "P/", "p/q/", "../"]),
        st.sampled_from(["a", "A", "a.mp4", "a.mp4.1"]),
        st.sampled_from([".mp4", ".mov", ""]),
    ),
)


@given(st.lists(PATHS, min_size=1, unique=True))
def test_no_two_inputs_share_an_output_and_none_leaves_the_folder(inputs):
    outputs = pair_up(inputs, "out/").values()
    assert len({str(output).casefold() for output in outputs}) == len(inputs)
    assert all(output.parts[0] == "out" and ".." not in output.parts for output in outputs)


@pytest.mark.parametrize(
    ("inputs", "out", "words"),
    [(["a.mp4", "b.mp4"], "all.csv", "Give a folder"), (["a.mp4"], "b.mp4", "ends in .csv")],
)
def test_an_output_of_the_wrong_kind_is_refused(inputs, out, words):
    with pytest.raises(OutputError, match=words):
        pair_up(inputs, out)


def test_a_folder_without_media_is_refused(tmp_path):
    with pytest.raises(InputError, match="no video or picture"):
        pair_up([str(tmp_path)], "out/")
