"""The action units of the Facial Action Coding System that facsline reads."""

import re

MAX_INTENSITY = 5.0
"""Intensities run from 0, a muscle at rest, to this."""
ACTIVE = 1.0
"""From this level, the weakest that FACS codes, an AU counts as present."""

AU_NAMES = {
    "AU01": "Inner brow raiser",
    "AU02": "Outer brow raiser",
    "AU04": "Brow lowerer",
    "AU05": "Upper lid raiser",
    "AU06": "Cheek raiser",
    "AU07": "Lid tightener",
    "AU09": "Nose wrinkler",
    "AU10": "Upper lip raiser",
    "AU12": "Lip corner puller",
    "AU14": "Dimpler",
    "AU15": "Lip corner depressor",
    "AU17": "Chin raiser",
    "AU18": "Lip pucker",
    "AU20": "Lip stretcher",
    "AU24": "Lip pressor",
    "AU25": "Lips part",
    "AU26": "Jaw drop",
    "AU28": "Lip suck",
    "AU45": "Blink",
}


def au_name(text: str) -> str | None:
    """ "AU04" for "4", "4.0", "au 4" and the like, whether or not it is listed above."""
    found = re.fullmatch(r"(?:au[\s_.-]*)?0*([1-9][0-9]?)(?:[.,]0+)?", text.strip().lower())
    return f"AU{int(found[1]):02}" if found else None
