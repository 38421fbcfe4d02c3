"""The paper's variants and hyperparameters. Loads no torch."""

from dataclasses import dataclass
from enum import StrEnum


class Method(StrEnum):
    KBSS = "kbss"
    CNN_F = "cnn-f"
    """Every label, and no knowledge."""
    CNN_P = "cnn-p"
    """The keyframes' labels alone."""
    CNN_K = "cnn-k"
    """The knowledge alone."""
    PAIR = "kbss-pair"
    """Equation 7 in place of equation 8."""
    TRI = "kbss-tri"
    """Equations 6 and 8 without their terms in E."""
    NO_REL = "kbss-nr"
    NO_ORD = "kbss-no"
    NO_SYM = "kbss-ns"
    NO_CON = "kbss-nc"

    @property
    def terms(self) -> tuple[str, ...]:
        """Those of equation 11 that it uses."""
        if self in (Method.CNN_F, Method.CNN_P):
            return ("label",)
        return tuple(term for term in _TERMS if term != _LEFT_OUT.get(self))


_TERMS = ("label", "rel", "ord", "sym", "con")
_LEFT_OUT = {
    Method.CNN_K: "label",
    Method.NO_REL: "rel",
    Method.NO_ORD: "ord",
    Method.NO_SYM: "sym",
    Method.NO_CON: "con",
}


@dataclass(frozen=True)
class Knowledge:
    """Weights and margins. The defaults are those of the first author's later code."""

    rel: float = 0.02
    ord: float = 0.2
    sym: float = 0.1
    con: float = 1.0
    alpha: float = 0.01
    beta: float = 0.01
    eta: float = 0.1


@dataclass(frozen=True)
class Settings:
    steps: int
    """For each AU."""
    batch: int
    """Tuples in a step. A method without tuples takes as many frames as they would hold."""
    learning_rate: float
    """At its peak."""
    from_scratch: bool
    """As in the paper: from random weights, with no augmentation but a zoom."""
    method: Method = Method.KBSS
    knowledge: Knowledge = Knowledge()
    seed: int = 0


FROM_SHIPPED = Settings(steps=1000, batch=16, learning_rate=2e-4, from_scratch=False)
FROM_SCRATCH = Settings(steps=3000, batch=64, learning_rate=2e-4, from_scratch=True)
