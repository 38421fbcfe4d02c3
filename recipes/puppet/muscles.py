"""How each AU moves the skin at intensity 5. Faces differ, so an AU has several ways."""

WAYS: dict[str, list[dict[str, float]]] = {
    "AU01": [{"browInnerUp": 1.35}, {"browInnerUp": 0.6, "innerBrowLift": 1}],
    "AU02": [{"browOuterUp": 1.05}, {"browOuterUp": 0.5, "outerBrowLift": 1}],
    "AU04": [
        {"browDown": 1.8, "upperLid": 0.1},
        {"browDown": 0.8, "browLower": 1, "upperLid": 0.2},
        {"browDown": 0.8, "knit": 1},
    ],
    "AU05": [{"upperLid": -0.2, "stare": 0.16}, {"upperLid": -0.1, "stare": 0.24}],
    "AU06": [{"cheekRaiser": 1.3}, {"cheekSquint": 1.2, "lowerLid": 0.15}],
    "AU07": [
        {"lowerLid": 0.4, "upperLid": 0.3},
        {"eyeSquint": 0.8, "lowerLid": 0.25, "upperLid": 0.3},
    ],
    "AU09": [
        {"noseSneer": 1.05, "lowerLid": 0.15, "upperLid": 0.15},
        {"noseSneer": 0.6, "noseLift": 1, "cheekSquint": 0.5, "browDown": 0.5, "upperLid": 0.15},
    ],
    "AU10": [{"mouthUpperUp": 0.95}, {"mouthUpperUp": 0.6, "mouthShrugUpper": 0.5}],
    "AU12": [{"mouthSmile": 1, "thin": 0.15}, {"mouthSmile": 0.7, "cornersUp": 1, "thin": 0.25}],
    "AU14": [
        {"mouthDimple": 1.0, "cornersOut": 0.5, "thin": 0.3},
        {"mouthDimple": 0.6, "cornersOut": 0.8, "thin": 0.2},
    ],
    "AU15": [
        {"mouthFrown": 1.4},
        {"mouthFrown": 0.6, "cornersDown": 1, "thin": 0.15},
        {"mouthFrown": 0.9, "cornersDown": 0.5, "cornersOut": 0.3, "thin": 0.25},
    ],
    "AU17": [
        {"mouthShrugLower": 0.9},
        {"mouthShrugLower": 0.6, "chinUp": 1, "thinUpper": 0.5, "thinLower": -0.3},
        {"mouthShrugLower": 0.6, "chinUp": 1, "thin": 0.35},
    ],
    "AU18": [
        {"mouthPucker": 1.1, "thin": -0.2},
        {"mouthPucker": 0.7, "cornersOut": -1, "thin": -0.35},
    ],
    "AU20": [
        {"mouthStretch": 1.2, "thin": 0.2},
        {"mouthStretch": 0.7, "cornersOut": 0.8, "thin": 0.3},
    ],
    "AU24": [
        {"mouthPress": 0.9, "thin": 0.55},
        {"mouthPress": 0.3, "thin": 0.7},
        {"mouthPress": 0.4, "thin": 0.6, "cornersOut": -0.5},
    ],
    "AU25": [{"mouthLowerDown": 1.0}, {"mouthLowerDown": 0.5, "mouthFunnel": 0.25}],
    "AU26": [{"jawOpen": 0.75}, {"jawOpen": 0.65, "mouthFunnel": 0.25}],
    "AU28": [
        {"thin": 0.92, "mouthPress": 0.3},
        {"thin": 0.85, "mouthRollUpper": 0.3, "mouthRollLower": 0.3},
        {"thinLower": 0.95, "thinUpper": 0.3},
    ],
    "AU45": [{"shut": 1.1}],
}
"""A name is a shape of the ICT head, one of `PULLS`, or one of `RELATIVE`."""

PULLS = {
    "innerBrowLift": ((1.2, 6.0), (1.4, 1.9), (-0.1, 0.45)),
    "outerBrowLift": ((4.2, 6.0), (1.9, 1.7), (0.05, 0.45)),
    "browLower": ((2.2, 5.8), (2.2, 1.4), (-0.1, -0.42)),
    "knit": ((1.7, 5.8), (1.4, 1.6), (-0.42, -0.12)),
    "noseLift": ((1.6, 0.2), (1.4, 1.9), (0.03, 0.35)),
    "cornersUp": ((2.8, -3.4), (1.3, 1.5), (0.35, 0.25)),
    "cornersOut": ((2.8, -3.5), (1.6, 1.5), (0.5, 0)),
    "cornersDown": ((2.7, -3.8), (1.2, 1.6), (0.05, -0.5)),
    "chinUp": ((0.8, -6.3), (1.6, 1.6), (0, 0.2)),
}
"""The centre, the reach and the movement of a pull on the picture's right, mirrored on the left."""

RELATIVE = ("upperLid", "lowerLid", "shut", "stare", "thin", "thinUpper", "thinLower")
"""Shares of the face's own eye opening or lip thickness. A stare is in centimetres."""

ONE_SIDED = ("AU02", "AU10", "AU14")
"""Often moved on one side alone."""
