"""The losses of a tuple: keyframes S and E, frames A and B between them, and a neutral frame N.

Features are (tuples, 128), intensities (tuples, 1), and margins and losses (tuples,).
"""

from collections.abc import Mapping

from torch import Tensor, relu

from .settings import Knowledge, Method


def distance(first: Tensor, second: Tensor) -> Tensor:
    return (first - second).square().sum(dim=-1)


def evolution(s: Tensor, a: Tensor, b: Tensor, e: Tensor | None, margin: Tensor) -> Tensor:
    """Equation 6 for features, and equation 8 for intensities. Without `e`, its terms go."""
    between = distance(a, b)
    loss = relu(distance(s, a) - distance(s, b) + margin) + relu(between - distance(b, s))
    if e is None:
        return loss
    return loss + relu(distance(e, b) - distance(e, a) + margin) + relu(between - distance(a, e))


def pairwise_order(s: Tensor, a: Tensor, b: Tensor, e: Tensor) -> Tensor:
    """Equation 7."""
    return (relu(s - a) + relu(a - b) + relu(b - e)).sum(dim=-1)


def tuple_loss(
    features: Mapping[str, Tensor],
    read: Mapping[str, Tensor],
    labels: Mapping[str, Tensor],
    has_inner: Tensor,
    has_neutral: Tensor,
    method: Method,
    knowledge: Knowledge,
) -> Tensor:
    """Equation 11. The frames are named S, A, B, E, N, and A' and B' for the mirrored ones.

    Where a segment is too short for an A and a B, only its labels count. Where a subject has no
    neutral frame, equation 10 does not.
    """
    f, y = features, read
    rises = (labels["S"] != labels["E"])[:, 0]
    moves = rises | (labels["E"] != 0)[:, 0]
    known = 0 * has_inner.float()
    if "rel" in method.terms:
        end = None if method is Method.TRI else f["E"]
        known += knowledge.rel * evolution(f["S"], f["A"], f["B"], end, knowledge.alpha * rises)
    if method is Method.PAIR:
        known += knowledge.ord * pairwise_order(y["S"], y["A"], y["B"], y["E"])
    elif "ord" in method.terms:
        end = None if method is Method.TRI else y["E"]
        known += knowledge.ord * evolution(y["S"], y["A"], y["B"], end, knowledge.beta * rises)
    for inner in "AB":
        if "sym" in method.terms:  # Equation 9.
            known += knowledge.sym * distance(f[inner], f[f"{inner}'"])
        if "con" in method.terms:  # Equation 10.
            too_near = relu(knowledge.eta * moves - distance(f[inner], f["N"]))
            known += knowledge.con * has_neutral * too_near
    loss = has_inner * known
    if "label" in method.terms:  # Equation 5.
        loss += distance(y["S"], labels["S"]) + distance(y["E"], labels["E"])
    return loss
