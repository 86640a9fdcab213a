"""Label Studio's XML config, which holds the tree that its exports leave out."""

import re
from collections.abc import Iterable, Iterator
from typing import IO
from xml.etree import ElementTree

from rubricator.core.domain.labels import LabelPath, parse_path
from rubricator.core.formats.cells import path_of
from rubricator.core.formats.record import ExportLayout, Record
from rubricator.core.formats.tools.label_studio import CONTROL, TEXT

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(root: ElementTree.Element) -> Iterator[tuple[LabelPath, str]]:
    def walk(parent: ElementTree.Element, above: LabelPath, in_taxonomy: bool) -> Iterator[tuple[LabelPath, str]]:
        for element in parent:
            path = above
            if element.tag.lower() == "choice":
                # An export holds the alias, where there is one.
                value, alias = element.get("value", ""), element.get("alias")
                path = (
                    path_of([*above, alias or value])
                    if in_taxonomy or above or len(element)
                    else parse_path(alias or value)
                )
                yield path, element.get("hint") or (value if alias else "")
            yield from walk(element, path, in_taxonomy or element.tag.lower() == "taxonomy")

    return walk(root, (), root.tag.lower() == "taxonomy")


def write(out: IO[bytes], _records: Iterable[Record], layout: ExportLayout) -> None:
    view = ElementTree.Element("View")
    ElementTree.SubElement(view, "Text", name=TEXT, value=f"${TEXT}")
    limit = {"maxUsages": "1"} if layout.single_label else {}
    parents: dict[int | None, ElementTree.Element] = {
        None: ElementTree.SubElement(view, "Taxonomy", {"name": CONTROL, "toName": TEXT} | limit)
    }
    for label in layout.tree:
        written = {"value": label.name, "hint": label.description}
        attributes = {name: _NOT_IN_XML.sub("\ufffd", value) for name, value in written.items() if value}
        parents[label.id] = ElementTree.SubElement(parents[label.parent_id], "Choice", attributes)
    ElementTree.indent(view)
    out.write(ElementTree.tostring(view, "utf-8", xml_declaration=False) + b"\n")
