"""Writes proposed labels as a keyframe table, and as ELAN files."""

import mimetypes
import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree
from xml.etree.ElementTree import SubElement

from ..realtime.table import as_csv, as_text, path_as_text
from .proposals import ORIGIN, Hold

_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


@dataclass(frozen=True)
class Proposal:
    name: str
    """Of the curves that it came from."""
    video: Path
    subject: str
    holds: dict[str, list[Hold]]

    def video_from(self, folder: Path) -> str:
        """A relative path, so that the study can move. Between two drives there is none."""
        try:
            return Path(os.path.relpath(self.video.resolve(), folder.resolve())).as_posix()
        except ValueError:
            return self.video.as_posix()


def keyframe_table(proposals: Iterable[Proposal], folder: Path) -> bytes:
    rows = [["video", "subject", "frame", "AU", "intensity", "origin"]]
    for each in proposals:
        start = [path_as_text(each.video_from(folder)), as_text(each.subject)]
        rows += [
            [*start, str(frame), au, str(hold.level), ORIGIN]
            for au, holds in each.holds.items()
            for hold in holds
            for frame in dict.fromkeys([hold.first_frame, hold.last_frame])
        ]
    return as_csv(rows)


def elan_file(proposal: Proposal, folder: Path) -> bytes:
    date = datetime.now(UTC).isoformat(timespec="seconds")
    about = {"AUTHOR": f"facsline, {ORIGIN}", "DATE": date, "FORMAT": "3.0", "VERSION": "3.0"}
    root = ElementTree.Element("ANNOTATION_DOCUMENT", about | _SCHEMA)
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    SubElement(
        header,
        "MEDIA_DESCRIPTOR",
        MEDIA_URL=proposal.video.absolute().as_uri(),
        RELATIVE_MEDIA_URL=f"./{quote(os.fsencode(proposal.video_from(folder)))}",
        MIME_TYPE=mimetypes.guess_type(proposal.video.name)[0] or "video/*",
    )
    slots, count = SubElement(root, "TIME_ORDER"), 0
    subject = "".join(filter(str.isprintable, proposal.subject))
    for au, holds in proposal.holds.items():
        names = {"TIER_ID": f"{au} ({ORIGIN})", "PARTICIPANT": subject}
        tier = SubElement(root, "TIER", names, ANNOTATOR=about["AUTHOR"], LINGUISTIC_TYPE_REF="AU")
        for hold in holds:
            count += 1
            ends = {}
            for number, time_s in enumerate((hold.start_s, hold.end_s), 1):
                ends[f"TIME_SLOT_REF{number}"] = slot = f"ts{2 * count - 2 + number}"
                SubElement(
                    slots, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(round(1000 * time_s))
                )
            aligned = SubElement(
                SubElement(tier, "ANNOTATION"),
                "ALIGNABLE_ANNOTATION",
                ends,
                ANNOTATION_ID=f"a{count}",
            )
            SubElement(aligned, "ANNOTATION_VALUE").text = str(hold.level)
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(count)
    kind = {"LINGUISTIC_TYPE_ID": "AU", "TIME_ALIGNABLE": "true", "GRAPHIC_REFERENCES": "false"}
    SubElement(root, "LINGUISTIC_TYPE", kind)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="UTF-8", xml_declaration=True))
