"""The action units of the Facial Action Coding System that facsline reads."""

MAX_INTENSITY = 5.0
"""Intensities run from 0, a muscle at rest, to this."""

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
    "AU20": "Lip stretcher",
    "AU25": "Lips part",
    "AU26": "Jaw drop",
    "AU45": "Blink",
}
