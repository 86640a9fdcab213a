"""A REFI-QDA codebook, as NVivo, MAXQDA, ATLAS.ti and Taguette write it."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from rubricator.core.domain.labels import LabelPath
from rubricator.core.formats.cells import path_of


def read(parent: Element, above: LabelPath = ()) -> Iterator[tuple[LabelPath, str]]:
    for code in parent.iterfind("{*}Code" if above else ".//{*}Codes/{*}Code"):
        path = path_of([*above, code.get("name")])
        yield path, code.findtext("{*}Description", "")
        yield from read(code, path)
