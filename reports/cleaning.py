"""The page that shows what `clean` did. It is one file, which runs no script and loads nothing."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image, ImageOps

from ..facs import AU_NAMES
from .templates import template_beside


@dataclass(frozen=True)
class Cluster:
    mean_face: NDArray[np.uint8]
    size: int
    weak: float
    """Its mean label."""
    cleaned: float


@dataclass(frozen=True)
class Change:
    name: str
    face: NDArray[np.uint8]
    weak: float
    cleaned: float
    confidence: float


@dataclass(frozen=True)
class Views:
    objective: dict[int, float]
    """By step."""
    clusters: list[Cluster]
    """The largest."""
    cluster_count: int
    places: NDArray[np.float32]
    """(faces, 2): a t-SNE of a sample of the embedding."""
    weak: NDArray[np.float64]
    """Of that sample."""
    cleaned: NDArray[np.float64]
    changes: list[Change]
    """The least sure."""
    change_count: int


@dataclass(frozen=True)
class Section:
    au: str
    summary: str
    views: Views | None
    """None if the AU had too little to clean."""


def cleaning_page(summary: str, sections: Sequence[Section]) -> bytes:
    template = template_beside(__file__, face=_face, convergence=_convergence, embedding_map=_map)
    page = template.render(summary=summary, sections=sections, au_names=AU_NAMES)
    return page.encode(errors="backslashreplace")


def _face(pixels: NDArray[np.uint8]) -> str:
    content = io.BytesIO()
    ImageOps.autocontrast(Image.fromarray(pixels)).save(content, "JPEG", quality=88)
    return _data_url("jpeg", content)


def _convergence(views: Views) -> str:
    figure = Figure(figsize=(4.6, 3.4), layout="constrained")
    panel = figure.subplots()
    panel.plot(list(views.objective), list(views.objective.values()), marker=".")
    panel.set(xlabel="Step", ylabel="Objective")
    return _picture(figure)


def _map(views: Views) -> str:
    figure = Figure(figsize=(9, 4), layout="constrained")
    top = max(views.weak.max(), 1)
    titles = {"Weak labels": views.weak, "Cleaned labels (changes are ringed)": views.cleaned}
    panels = figure.subplots(1, 2)
    for panel, (title, labels) in zip(panels, titles.items(), strict=True):
        dots = panel.scatter(*views.places.T, c=labels, s=12, cmap="coolwarm", vmin=0, vmax=top)
        panel.set(title=title, xticks=[], yticks=[])
    changed = views.places[views.weak != views.cleaned]
    panels[1].scatter(*changed.T, s=30, facecolors="none", edgecolors="black", linewidths=0.6)
    figure.colorbar(dots, ax=panels, ticks=range(int(top) + 1))
    return _picture(figure)


def _picture(figure: Figure) -> str:
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=100)
    return _data_url("png", content)


def _data_url(kind: str, content: io.BytesIO) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"
