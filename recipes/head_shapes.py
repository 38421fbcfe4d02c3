"""Which of a VALID head's shapes make each AU. They were matched by looking at renders."""

WAYS = {
    "AU01": [{"browUp": 0.8, "pityful": 0.5}, {"browUp": 0.8, "sad": 0.5}],
    "AU02": [{"outerUp": 1.3}],
    "AU04": [{"browDown": 1.3, "outerDown": 0.9}, {"browDown": 1.4, "outerDown": 0.3}],
    "AU05": [{"eyeOpen": 1.0}],
    "AU07": [{"lowLid": 0.85}, {"squint": 0.55}],
    "AU09": [{"disgust": 1.1, "nostril": 0.5, "browDown": 0.4}, {"disgust": 1.2}],
    "AU10": [{"lipUp": 1.1}],
    "AU12": [{"smileClose": 1.3}, {"smileOpen": 1.1}],
    "AU15": [{"mouthSad": 1.1}],
    "AU17": [{"Chin": 1.4}],
    "AU18": [{"Kiss": 1.1}],
    "AU24": [{"MPB_Up": 1.2, "MPB_Down": 1.2}, {"JawCompress": 0.9}],
    "AU25": [{"lipDown": 1.0}],
    "AU26": [{"MouthOpen": 0.9}],
    "AU45": [{"eyeClose": 1.0}],
}
"""The shapes at intensity 5. Where there are two ways, each episode mixes them anew."""
RESTING = ("browUp", "browDown", "outerUp", "smileClose", "mouthSad", "Chin", "squint")
"""Small weights of these make resting faces differ."""

_PAIRS = {"outerUp": "browUp", "outerDown": "browDown"}
_SINGLE = ("Chin", "MouthOpen", "Shout", "Kiss", "MPB_Up", "MPB_Down", "JawCompress")


def file_names(shape: str) -> tuple[str, ...]:
    """As in a head's file, where most shapes come as a right and a left one."""
    if shape in _PAIRS:
        return f"RR{_PAIRS[shape]}_h", f"LL{_PAIRS[shape]}_h"
    return (f"{shape}_h",) if shape in _SINGLE else (f"R{shape}_h", f"L{shape}_h")
