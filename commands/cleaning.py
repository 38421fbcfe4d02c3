"""The work of `facsline clean`: from photos and weak labels to the table and its report."""

import json
import os
from collections import Counter
from pathlib import Path

import numpy as np

from ..engines import Model
from ..facs import MAX_INTENSITY, VERSION, InputError, OutputError
from ..facs.finder import files_under
from ..realtime.provenance import sidecar_of
from ..realtime.sources import STILL_SUFFIXES
from ..reports.cleaning import Section, cleaning_page
from ..train.data.cleaned_table import Cleaned, added_headings, cleaned_csv
from ..train.data.find import read_photo_labels
from ..train.data.photos import CLEANED_FORMAT, PhotoTable, in_albums
from ..train.metrics import rounded
from ..train.wsc.cleaning import MIN_FACES, TRUSTED_AUS, Cleaning
from ..train.wsc.photo_set import PhotoSet
from ..train.wsc.views import views_of
from .clean import CleaningMethod
from .destinations import check_outputs, write_files
from .labelled_data import load_crops
from .terminal import say


def clean_photos(
    images: Path,
    labels: Path | None,
    out: Path,
    aus: list[str] | None,
    method: CleaningMethod,
    model: Model,
    cache: Path | None,
) -> None:
    if not os.path.isdir(images):
        raise InputError(f"{images} is not a folder. Give the folder that holds the photos.")
    check_outputs([out], [labels] if labels else [])
    if not os.access(out.parent, os.W_OK) or os.path.isdir(out):
        raise OutputError(f"Cannot write {out}. Choose a folder that exists and is writable.")
    table = read_photo_labels(labels, images) if labels else None
    aus = _aus_to_clean(aus, table, model)
    paths = table.photos if table else _photos_in(images)
    albums = [album for album, _ in in_albums(paths).values()]
    photos = PhotoSet(paths, load_crops(albums, model.crop, cache), model)
    counts = ", ".join(
        f"{count:,} {status}" for status, count in Counter(photos.statuses).most_common()
    )
    summary = f"Photos: {counts}."
    if table is None:
        table = _model_labelled(images, paths, photos, aus)
        summary += (
            " They are model-labelled, by the model that also checks them, so few will change."
        )
    say(summary)

    results, sections = {}, []
    for au in aus:
        results[au], section = _clean_au(au, table, photos, method)
        sections.append(section)
        say(f"{au}: {section.summary}")
    record = CLEANED_FORMAT | {
        "facsline": VERSION,
        "images": str(images.absolute()),
        "labels": labels and str(labels.absolute()),
        "model": {"sha256": model.sha256},
        "method": method,
    }
    report = out.with_suffix(".html")
    write_files(
        {
            out: cleaned_csv(table, results, photos.statuses),
            sidecar_of(out): json.dumps(record, indent=2).encode() + b"\n",
            report: cleaning_page(f"{summary} The method was {method}.", sections),
        }
    )
    say(f"Wrote {out} and {report}.")


def _aus_to_clean(asked: list[str] | None, table: PhotoTable | None, model: Model) -> list[str]:
    coded = list(model.aus)
    if table:
        coded = table.coded_aus
        if set(table.headings) & set(added_headings(table, asked or coded)):
            raise InputError(
                "These labels were cleaned already. Give the table that they came from."
            )
    if not coded:
        raise InputError("The table's AU columns hold no label. Fill them, or leave out --labels.")
    if others := [au for au in asked or [] if au not in coded]:
        raise InputError(f"There are no labels for {others[0]}. Choose from {', '.join(coded)}.")
    return asked or coded


def _photos_in(images: Path) -> list[Path | None]:
    if paths := [path for path in files_under(images) if path.suffix.lower() in STILL_SUFFIXES]:
        return list(paths)
    raise InputError(f"{images} holds no photo. Check the folder.")


def _model_labelled(
    images: Path, paths: list[Path | None], photos: PhotoSet, aus: list[str]
) -> PhotoTable:
    levels = np.full((len(aus), len(paths)), np.nan)
    levels[:, photos.rows] = [rounded(photos.readings[au].clip(0, MAX_INTENSITY)) for au in aus]
    rows = [
        [
            path.relative_to(images).as_posix(),
            *("" if np.isnan(level) else f"{level:g}" for level in row),
        ]
        for path, row in zip(filter(None, paths), levels.T, strict=True)
    ]
    headings = ["image", *aus]
    columns = {name: index for index, name in enumerate(headings)}
    return PhotoTable(headings, rows, columns, paths, dict(zip(aus, levels, strict=True)))


def _clean_au(
    au: str, table: PhotoTable, photos: PhotoSet, method: CleaningMethod
) -> tuple[Cleaned, Section]:
    result = Cleaned(table.labels[au].copy(), np.full(len(table.rows), np.nan))
    coded = ~np.isnan(result.labels[photos.rows])
    rows = photos.rows[coded]
    reading = photos.readings[au][coded] if au in photos.readings else None
    cleaning = Cleaning(photos.features[coded], reading, result.labels[rows], au in TRUSTED_AUS)
    if len(rows) < MIN_FACES or len(cleaning.levels) < 2:
        why = (
            f"Left as it was. Cleaning needs {MIN_FACES} labelled faces, and two different labels."
        )
        return result, Section(au, why, None)

    by_vote = method is CleaningMethod.WSC
    cleaned = cleaning.by_guarded_vote() if by_vote else cleaning.by_noise_model()
    result.labels[rows], result.confidence[rows] = cleaned, cleaning.support(cleaned)
    rise, fall = (cleaned > cleaning.weak).sum(), (cleaned < cleaning.weak).sum()
    summary = f"Changed {rise + fall:,} of {len(rows):,} labels ({rise:,} up, {fall:,} down)."
    if not (rise or fall or cleaning.noisy):
        summary += " The faces show no clear noise: the labels are right, or the model cannot tell."
    if cleaning.collapsed:
        summary += " WSC's clusters collapsed into one, which was given no vote."
    names = [table.rows[row][table.columns["image"]] for row in rows.tolist()]
    views = views_of(
        cleaning, cleaned, result.confidence[rows], names, lambda i: photos.faces(rows[i])
    )
    return result, Section(au, summary, views)
