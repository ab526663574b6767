"""ELAN's annotation files (.eaf, format 3.0)."""

import mimetypes
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from figureground._core.files import real, staged

Tiers = Mapping[str, Sequence[tuple[float, float, str]]]  # by name: start, end and value

_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_TIER_TYPE = "activity"


@contextmanager
def writing_elan(path: Path, video: Path, tiers: Callable[[], Tiers]) -> Iterator[None]:
    """When the block ends, write what `tiers` then gives, in seconds, linked to `video`."""
    with staged(path) as draft:
        yield
        document = _document(real(path), real(video), tiers())
        ElementTree.indent(document)
        ElementTree.ElementTree(document).write(draft, "UTF-8", xml_declaration=True)


def _document(path: Path, video: Path, tiers: Tiers) -> Element:
    # The video's date, so that a second run gives the same file.
    date = datetime.fromtimestamp(video.stat().st_mtime, UTC).isoformat(timespec="seconds")
    root = Element(
        "ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="", DATE=date, FORMAT="3.0", VERSION="3.0"
    )
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    SubElement(header, "MEDIA_DESCRIPTOR", _link(path, video))
    slots = SubElement(root, "TIME_ORDER")
    for name, spans in tiers.items():
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF=_TIER_TYPE, TIER_ID=name)
        for *times, value in spans:
            annotation = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION")
            annotation.set("ANNOTATION_ID", f"a{len(slots) // 2 + 1}")
            for end, time in enumerate(times, 1):
                slot = f"ts{len(slots) + 1}"
                milliseconds = str(round(1000 * time))
                SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=milliseconds)
                annotation.set(f"TIME_SLOT_REF{end}", slot)
            SubElement(annotation, "ANNOTATION_VALUE").text = value
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=_TIER_TYPE, TIME_ALIGNABLE="true")
    return root


def _link(path: Path, video: Path) -> dict[str, str]:
    """ELAN tries the relative link if the absolute one fails, as when both files have moved."""
    link = {
        "MEDIA_URL": video.as_uri(),
        "MIME_TYPE": mimetypes.guess_type(video.name)[0] or "video/*",
    }
    relative = Path(os.path.relpath(video, path.parent)) if video.anchor == path.anchor else None
    if relative and str(relative).isprintable():  # XML cannot hold control characters
        link["RELATIVE_MEDIA_URL"] = f"./{relative.as_posix()}"
    return link
