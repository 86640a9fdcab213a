"""EndNote's XML, which Mendeley and Zotero write too."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any

from rubricator.core.formats.input_file import InputFile, unreadable_as
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import Table
from rubricator.core.formats.reference_table import Fields, Reference, pairs, reference_table
from rubricator.core.formats.tagged_references import ENDNOTE
from rubricator.core.util.errors import RubricatorError

# By an element's name, or by its parent's where that tells more. Record numbers are no ids: every library starts at 1.
_RIS_TAGS = pairs(
    "title:TI secondary-title:T2 tertiary-title:T3 alt-title:J2 short-title:ST translated-title:TT full-title:JF "
    "abbr-1:JA abstract:AB authors:AU secondary-authors:A2 tertiary-authors:A3 subsidiary-authors:A4 "
    "translated-authors:TA auth-address:AD year:PY pub-dates:DA volume:VL number:IS issue:IS pages:SP edition:ET "
    "section:SE num-vols:NV publisher:PB pub-location:CY isbn:SN electronic-resource-num:DO accession-num:AN "
    "call-num:CN keyword:KW notes:N1 research-notes:RN label:LB language:LA work-type:M3 related-urls:UR web-urls:UR "
    "pdf-urls:L1 access-date:Y2 remote-database-name:DB remote-database-provider:DP caption:CA orig-pub:OP "
    "reviewed-item:RI custom1:C1 custom2:C2 custom3:C3 custom4:C4 custom5:C5 custom6:C6 custom7:C7"
)
_OF_THE_LIBRARY = ("database", "source-app", "foreign-keys")  # and not of the reference
_CONTROL = re.compile(rb"(?i)[\x01-\x08\x0b\x0c\x0e-\x1f]|&#(x0*([1-8bcef]|1[0-9a-f])|0*([1-8]|1[124-9]|2\d|3[01]));")
_OPEN_REFERENCE = re.compile(rb"&#?\w*\Z")


def read(file: InputFile, options: ReadOptions) -> Table:
    def references() -> Iterator[Reference]:
        with file.open() as content, unreadable_as("EndNote's XML", file):
            for number, (_, record) in enumerate(_parse(content, tag="record"), 1):
                yield number, _fields(record)
                record.clear()
                while record.getprevious() is not None:
                    del record.getparent()[0]

    if not is_endnote_xml(file):
        raise RubricatorError(f"{file.name} is not EndNote's XML, which starts with <xml><records>.")
    return reference_table(references, f"{file.name} holds no EndNote reference.", None)


def is_endnote_xml(file: InputFile) -> bool:
    with suppress(RubricatorError, SyntaxError), file.open() as content:
        return [element.tag for _, element in islice(_parse(content, events=("start",)), 2)] == ["xml", "records"]
    return False


class _WithoutControls:
    """Abstracts that were copied from a PDF hold control characters. EndNote writes them, though XML forbids them."""

    def __init__(self, content: IO[bytes]) -> None:
        self._content = content

    def read(self, size: int) -> bytes:
        piece = self._content.read(size)
        while _OPEN_REFERENCE.search(piece[-10:]) and (more := self._content.read(1)):
            piece += more
        return piece if b"\0" in piece else _CONTROL.sub(b" ", piece)  # in UTF-16, such a byte is half of a letter


def _parse(content: IO[bytes], **wanted: Any) -> Any:
    from lxml import etree

    return etree.iterparse(
        _WithoutControls(content),
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        **wanted,
    )


def _fields(record: Any) -> Fields:
    kind = record.find("ref-type")
    return [("TY", ENDNOTE.ris_type("" if kind is None else kind.get("name", ""))), *_inside(record)]


def _inside(parent: Any) -> Iterator[tuple[str, str]]:
    for element in parent.iterchildren("*"):
        if element.tag in (*_OF_THE_LIBRARY, "ref-type"):
            continue
        tag = _RIS_TAGS.get(element.tag) or _RIS_TAGS.get(parent.tag)
        is_group = element.tag.endswith(("authors", "urls", "dates")) or not tag
        if is_group and any(child.tag != "style" for child in element.iterchildren("*")):
            yield from _inside(element)
        elif value := " ".join("".join(element.itertext()).split()):
            yield tag or f"{ENDNOTE.name} {element.tag}", value
