"""Builds labelled video in each of the layouts that training reads."""

from functools import cache
from pathlib import Path

import numpy as np
from media import scene, write_video
from PIL import Image

KEYFRAMES = {0: 0, 5: 0, 20: 4, 24: 4, 39: 0}
"""AU12 by frame, in every clip. They run at 30 frames a second."""
TRUTH = np.interp(range(40), list(KEYFRAMES), list(KEYFRAMES.values()))
DENSE = np.ceil(TRUTH - 0.5).astype(int).tolist()
HEADER = "video,subject,frame,AU,intensity"
ROWS = [f"{p}.mp4,{p},{frame},12,{level}" for p in "abc" for frame, level in KEYFRAMES.items()]


@cache
def smiling(person):
    """The portrait at rest, fading into the smile and back."""
    rest, smile = (
        scene((f"{person}-{view}", 80, 96, 90), size=(160, 192)) for view in ("neutral", "smile")
    )
    return [(rest + (smile - 1.0 * rest) * level / 4).astype(np.uint8) for level in TRUTH]


def write_lines(path, lines, encoding="utf-8"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"{line}\n" for line in lines), encoding, newline="")
    return Path(path)


def write_study(folder):
    for person in "abc":
        write_video(folder / f"{person}.mp4", smiling(person), crf=18)
    write_lines(folder / "labels.csv", [HEADER, *ROWS])
    return folder


def write_disfa(folder, levels=DENSE):
    (folder / "Videos_LeftCamera").mkdir()
    for number, person in enumerate("abc", 1):
        name, case = f"SN{number:03}", "Comp" if number == 2 else "comp"
        video = folder / "Videos_LeftCamera" / f"LeftVideo{name}_{case}.avi"
        write_video(video, smiling(person), codec="mpeg4")
        rows = [f"{frame},{level}\r" for frame, level in enumerate(levels, 1)]
        write_lines(folder / "ActionUnit_Labels" / name / f"{name}_au12.txt", rows)
    return folder


def write_disfa_plus(folder):
    _write_pictures(folder / "Images" / "SN001" / "Y_Happy", "a", "{:03}.jpg", first=0)
    rows = [f"{frame:03}.jpg     {level}" for frame, level in enumerate(DENSE)]
    write_lines(folder / "Labels" / "SN001" / "Y_Happy" / "AU12.txt", rows)
    return folder


def write_bp4d(folder, levels=DENSE):
    """Its pictures count from 1, and the first two are not coded."""
    for subject, person, name in [("F001", "a", "{:04}.jpg"), ("M002", "b", "{}.jpg")]:
        _write_pictures(folder / "BP4D-training" / subject / "T1", person, name, first=1)
        rows = [f"{frame},{level}" for frame, level in enumerate(levels, 1)][2:]
        write_lines(folder / "AUCoding" / "AU_INT" / "AU12" / f"{subject}_T1_AU12.csv", rows)
    return folder


def _write_pictures(folder, person, name, first):
    folder.mkdir(parents=True)
    for number, picture in enumerate(smiling(person), first):
        Image.fromarray(picture).save(folder / name.format(number), quality=90)


def write_elan(path, spans, tier="AU12", participant="a", media='RELATIVE_MEDIA_URL="./a.mp4"'):
    """One tier, with an annotation for each (start, end, value); times are in milliseconds."""
    slots = "".join(
        f'<TIME_SLOT TIME_SLOT_ID="t{n}-{end}" TIME_VALUE="{span[end]}"/>'
        for n, span in enumerate(spans)
        for end in (0, 1)
    )
    annotations = "".join(
        f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{n}" TIME_SLOT_REF1="t{n}-0" '
        f'TIME_SLOT_REF2="t{n}-1"><ANNOTATION_VALUE>{value}</ANNOTATION_VALUE>'
        "</ALIGNABLE_ANNOTATION></ANNOTATION>"
        for n, (_, _, value) in enumerate(spans)
    )
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<ANNOTATION_DOCUMENT FORMAT="3.0"><HEADER TIME_UNITS="milliseconds">',
        '<MEDIA_DESCRIPTOR MEDIA_URL="file:///sound.wav" MIME_TYPE="audio/x-wav"/>',
        f'<MEDIA_DESCRIPTOR {media} MIME_TYPE="video/mp4"/></HEADER>',
        f"<TIME_ORDER>{slots}</TIME_ORDER>",
        f'<TIER TIER_ID="{tier}" PARTICIPANT="{participant}">{annotations}</TIER>',
        "</ANNOTATION_DOCUMENT>",
    ]
    return write_lines(path, lines)


def keyframes_of(clip):
    return {frame: float(clip.levels[frame]) for frame in clip.keyframes.tolist()}
