"""A study's tidy tables: a summary row for each video, face and AU, and a row for each event."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..realtime.table import Cell, as_csv, as_text, path_as_text
from .curves import Curves
from .events import Event, Trace
from .thresholds import Thresholds

Row = dict[str, Cell]

_STATISTICS = ("active_share", "mean", "peak", "events", "events_per_min")
_SUMMARY = ("face_id", "AU", "read_frames", "read_s", "read_share", *_STATISTICS)
_MOMENTS = ("onset", "peak", "offset")
_EVENT = (
    *("face_id", "AU"),
    *(f"{moment}_{unit}" for unit in ("s", "frame") for moment in _MOMENTS),
    *("duration_s", "peak", "cut_start", "cut_end"),
)
_MADE_BY = ("complete", "model", "engine", "smoothing", "baseline")


@dataclass
class Findings:
    """Of one video."""

    name: str
    labels: dict[str, str]
    made_by: Row
    summary: list[Row] = field(default_factory=list)
    events: list[Row] = field(default_factory=list)


def findings_of(curves: Curves, aus: Sequence[str], thresholds: Thresholds) -> Findings:
    """A video in which nothing was read still has its rows, with no figures."""
    found = Findings(curves.name, curves.labels, _made_by(curves))
    faces: Sequence[int | None] = curves.faces or [None]
    for face_id in faces:
        rows = curves.read_rows(face_id)
        trace = Trace(curves, rows, thresholds) if len(rows) else None
        for au in aus:
            row: Row = {"face_id": face_id, "AU": au, "read_frames": len(rows)}
            row |= {"read_s": 0.0, "read_share": 0.0, **dict.fromkeys(_STATISTICS)}
            if trace:
                events = trace.events(au)
                summary = trace.summary(au, events)
                row |= {name: getattr(summary, name) for name in ("read_s", *_STATISTICS)}
                row["read_share"] = summary.read_s / curves.length_s if curves.length_s else 1.0
                found.events += [_event(trace, face_id, au, e) for e in events]
            found.summary.append(row)
    return found


def summary_csv(study: Sequence[Findings], thresholds: Thresholds) -> bytes:
    rows = ((video, row | video.made_by) for video in study for row in video.summary)
    return _csv(study, rows, (*_SUMMARY, *_MADE_BY), thresholds)


def events_csv(study: Sequence[Findings], thresholds: Thresholds) -> bytes:
    return _csv(
        study, ((video, row) for video in study for row in video.events), _EVENT, thresholds
    )


def _event(trace: Trace, face_id: int | None, au: str, event: Event) -> Row:
    row: Row = {"face_id": face_id, "AU": au}
    for moment, place in zip(_MOMENTS, (event.onset, event.peak, event.offset), strict=True):
        row |= {
            f"{moment}_s": trace.time_s[place].item(),
            f"{moment}_frame": trace.frame[place].item(),
        }
    end_s = trace.time_s[event.offset] + trace.duration_s[event.offset]
    return row | {
        "duration_s": float(end_s - trace.time_s[event.onset]),
        "peak": float(trace.levels[au][event.peak]),
        "cut_start": int(event.cut_start),
        "cut_end": int(event.cut_end),
    }


def _made_by(curves: Curves) -> Row:
    made = curves.made_by

    def nested(key: str, inner: str) -> str:
        return str(made[key].get(inner, "")) if isinstance(made.get(key), dict) else ""

    model, backend = nested("model", "sha256"), made.get("backend", "")
    return {
        "complete": int(made["complete"] is True) if "complete" in made else None,
        # A bare hash may look like a number to a spreadsheet.
        "model": model and f"sha256:{model[:12]}",
        "engine": backend and f"{backend} {nested('engine', 'precision') or 'fp32'}",
        "smoothing": str(made.get("smoothing", "")),
        "baseline": str(made.get("baseline", "")),
    }


def _csv(
    study: Sequence[Findings],
    rows: Iterable[tuple[Findings, Row]],
    columns: Sequence[str],
    thresholds: Thresholds,
) -> bytes:
    labels = dict.fromkeys(["participant", "condition", *(n for v in study for n in v.labels)])
    limits = {f"threshold_{name}": f"{value:g}" for name, value in vars(thresholds).items()}
    taken = {"video", *columns, *limits}
    header = ["video", *(as_text(f"manifest_{n}" if n in taken else n) for n in labels)]
    lines = (
        [
            path_as_text(video.name),
            *(as_text(video.labels.get(name, "")) for name in labels),
            *(_cell(row[name]) for name in columns),
            *limits.values(),
        ]
        for video, row in rows
    )
    return as_csv([[*header, *columns, *limits], *lines])


def _cell(value: Cell) -> str:
    return (
        ""
        if value is None
        else f"{value:z.4f}"
        if isinstance(value, float)
        else as_text(str(value))
    )
