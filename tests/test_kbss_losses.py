"""Each expected value is worked out from the paper's equations, where d is a squared distance."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from facsline.train.kbss.losses import evolution, pairwise_order, tuple_loss
from facsline.train.kbss.settings import Knowledge, Method


def points(*values):
    return [
        None if v is None else torch.tensor(v, dtype=torch.float32).reshape(1, -1) for v in values
    ]


@pytest.mark.parametrize(
    ("s", "a", "b", "e", "margin", "expected"),
    [
        pytest.param(0, 1, 3, None, 0.5, 0, id="figure 4b: A lies between S and B"),
        # S's triplet is 1 - 9 + 0.5 < 0 again, but B's is d(B,A) - d(B,S) = 16 - 9.
        pytest.param(0, -1, 3, None, 0.5, 7, id="figure 4a: A lies beyond S"),
        pytest.param(0, 1, 3, 4, 0.5, 0, id="in order"),
        # (9 - 1 + 0.5) + (9 - 1 + 0.5) + (4 - 1) + (4 - 1)
        pytest.param(0, 3, 1, 4, 0.5, 23, id="A and B swapped"),
        # d(A,B) - d(A,E) = 16 - 9
        pytest.param(0, 1, 5, 4, 0.5, 7, id="B lies beyond E"),
        pytest.param(0, 2, 2, 4, 0.5, 1, id="no progress costs both margins"),
        # (5 - 1) + (4 - 2) + (2 - 1) + 0, as d(A,B) = 2 and d(A,E) = 2
        pytest.param([0, 0], [2, 1], [1, 0], [3, 0], 0, 7, id="in two dimensions"),
    ],
)
def test_equations_6_and_8(s, a, b, e, margin, expected):
    assert evolution(*points(s, a, b, e), torch.tensor([margin])).item() == expected


@pytest.mark.parametrize(
    ("read", "expected"), [((0, 1, 3, 4), 0), ((0, 3, 1, 4), 2), ((5, 3, 2, 0.5), 4.5)]
)
def test_equation_7(read, expected):
    assert pairwise_order(*points(*read)).item() == expected


@given(st.lists(st.integers(-20, 20), min_size=4, max_size=4))
def test_a_rise_is_free_only_when_it_is_in_order(read):
    s, a, b, e = read
    free = evolution(*points(*read), torch.zeros(1)).item() == 0
    if s <= a <= b <= e:
        assert free
    elif s < e and a != b:
        assert not free


FEATURES = {"S": 0, "A": 3, "B": 1, "E": 4, "N": 1.5, "A'": 2, "B'": 3}
READ = {"S": 1, "A": 3, "B": 2, "E": 3}
KNOWLEDGE = Knowledge(rel=1, ord=10, sym=100, con=1000, alpha=0.5, beta=0.25, eta=1)
LABEL = 1 + 4  # S reads 1 for 0, and E reads 3 for 5.
REL = 23
ORD = 10 * ((4 - 1 + 0.25) + (1 - 0 + 0.25) + 0 + (1 - 0))
SYM = 100 * (1 + 4)
CON = 1000 * (0 + (1 - 0.25))


def loss(method, labels=(0, 5), inner=True, neutral=True):
    def named(values):
        return dict(zip(values, points(*values.values()), strict=True))

    known = named(dict(zip("SE", labels, strict=True)))
    present = torch.tensor([inner]), torch.tensor([neutral])
    return tuple_loss(named(FEATURES), named(READ), known, *present, method, KNOWLEDGE).item()


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (Method.KBSS, LABEL + REL + ORD + SYM + CON),
        (Method.CNN_P, LABEL),
        (Method.CNN_K, REL + ORD + SYM + CON),
        (Method.NO_REL, LABEL + ORD + SYM + CON),
        (Method.NO_ORD, LABEL + REL + SYM + CON),
        (Method.NO_SYM, LABEL + REL + ORD + CON),
        (Method.NO_CON, LABEL + REL + ORD + SYM),
        (Method.PAIR, LABEL + REL + 10 * (3 - 2) + SYM + CON),
        (Method.TRI, LABEL + (8.5 + 3) + 10 * (3.25 + 0) + SYM + CON),
    ],
)
def test_equation_11_and_each_variant(method, expected):
    assert loss(method) == expected


def test_a_flat_segment_has_no_margins_and_a_neutral_one_no_contrast():
    without_margins = (REL - 2 * 0.5) + (ORD - 10 * 2 * 0.25) + SYM
    assert loss(Method.CNN_K, labels=(2, 2)) == without_margins + CON
    assert loss(Method.CNN_K, labels=(0, 0)) == without_margins


def test_frames_that_are_missing_add_nothing():
    assert loss(Method.KBSS, inner=False) == LABEL
    assert loss(Method.KBSS, neutral=False) == LABEL + REL + ORD + SYM
