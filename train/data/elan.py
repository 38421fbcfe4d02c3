"""ELAN's .eaf files. An annotation spans one peak or valley, so both its ends are keyframes."""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from ...facs import Problem, au_name
from .labels import Coding, Unit, intensity
from .videos import Videos

_AU_IN_TIER = re.compile(r"(?<![a-z])au[\s_.-]*[0-9]+", re.IGNORECASE)
_AU_AND_LEVEL = re.compile(r"(au[\s_]*[0-9]+|[0-9]+(?=[a-e]))[\s:=]*(\S*)", re.IGNORECASE)
"""An annotation that names its AU: "12C", "AU12 3"."""


def read_elan(
    path: Path, videos: Videos, aus: Collection[str] | None, problems: list[str]
) -> list[Coding]:
    """The labels of `aus`, or of every AU. What is wrong is added to `problems`."""
    try:
        document = _Document(path)
    except ElementTree.ParseError, OSError, LookupError, ValueError:
        problems.append(f"{path} is damaged or is not an ELAN file. Save it again from ELAN.")
        return []
    codings = []
    for tier in document.root.iter("TIER"):
        name = f"{path}, tier {tier.get('TIER_ID')}"
        labels: defaultdict[str, list[tuple[float, float, str]]] = defaultdict(list)
        for number, annotation in enumerate(tier.iterfind("ANNOTATION/*"), 1):
            place = f"{name}, annotation {number}"
            au, text = _au_and_level(tier, annotation)
            try:
                if au and (aus is None or au in aus):
                    numeric = re.fullmatch(r"-?[0-9]+([.,][0-9]+)?", text)
                    level = intensity(float(text.replace(",", ".")) if numeric else text)
                    labels[au] += [(time, level, place) for time in document.span_s(annotation)]
            except Problem as problem:
                problems.append(f"{place}: {problem}")
        try:
            for au, rows in labels.items():
                clip = videos.clip(
                    document.video_names(), path.parent, document.subject(tier), name
                )
                times, levels, places = zip(*rows, strict=True)
                codings.append(Coding(clip, au, Unit.SPANS, times, levels, places.__getitem__))
        except Problem as problem:
            problems.append(f"{name}: {problem}")
    return codings


def _au_and_level(
    tier: ElementTree.Element, annotation: ElementTree.Element
) -> tuple[str | None, str]:
    text = annotation.findtext("ANNOTATION_VALUE", "").strip()
    if named := _AU_AND_LEVEL.fullmatch(text):
        return au_name(named[1]), named[2]
    in_tier = _AU_IN_TIER.findall(tier.get("TIER_ID", ""))
    return au_name(in_tier[0]) if len(in_tier) == 1 else None, text


class _Document:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.root = ElementTree.parse(path).getroot()
        media = self.root.findall("HEADER/MEDIA_DESCRIPTOR")
        self._videos = [m for m in media if not m.get("MIME_TYPE", "").startswith("audio")]
        # ELAN's clock starts this far into the video.
        origin_ms = int(self._videos[0].get("TIME_ORIGIN", 0)) if self._videos else 0
        self._times_s = {
            slot.get("TIME_SLOT_ID"): (int(slot.attrib["TIME_VALUE"]) + origin_ms) / 1000
            for slot in self.root.iterfind("TIME_ORDER/TIME_SLOT[@TIME_VALUE]")
        }
        self._aligned = {a.get("ANNOTATION_ID"): a for a in self.root.iter("ALIGNABLE_ANNOTATION")}

    def span_s(self, annotation: ElementTree.Element) -> list[float]:
        """Its start and end, or those of the annotation that it refers to."""
        aligned = self._aligned.get(annotation.get("ANNOTATION_REF"), annotation)
        slots = [aligned.get(f"TIME_SLOT_REF{end}") for end in (1, 2)]
        if not all(slot in self._times_s for slot in slots):
            raise Problem("it has no times of its own. Align it to the video.")
        return [self._times_s[slot] for slot in slots]

    def subject(self, tier: ElementTree.Element) -> str:
        named = {t.get("PARTICIPANT", "").strip() for t in self.root.iter("TIER")} - {""}
        if subject := tier.get("PARTICIPANT", "").strip() or (len(named) == 1 and named.pop()):
            return subject
        raise Problem("it names no subject. Set Participant in the tier's attributes.")

    def video_names(self) -> list[str]:
        """What the first linked video may be called here."""
        if not self._videos:
            return [self._path.stem]
        urls = (self._videos[0].get(key, "") for key in ("RELATIVE_MEDIA_URL", "MEDIA_URL"))
        paths = [re.sub(r"^file:(//)?", "", url) for url in urls if url]
        names = [name for path in paths for name in (path, unquote(path))]
        return [*names, *(name.rpartition("/")[2] for name in names)] or [self._path.stem]
