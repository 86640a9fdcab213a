"""References in BibTeX or BibLaTeX."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any

from rubricator.core.formats.input_file import InputFile, unreadable_as
from rubricator.core.formats.latex_text import plain_text
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import RowProblem, Table
from rubricator.core.formats.reference_table import Fields, Reference, pairs, reference_table
from rubricator.core.formats.text_file import TextFile

MAX_CHARACTERS = 100_000_000  # it is read whole, since a @string may stand anywhere
MAX_STRING_CHARACTERS = 10_000  # strings may be made of strings, and so double with each line
SURE_SIGN = re.compile(r"^[ \t]*@[A-Za-z]+ ?\{[^,\n]*,\s*[\w-]+\s*=", re.MULTILINE)
_RIS_TAGS = pairs(
    "title:TI subtitle:TI abstract:AB author:AU editor:A2 journal:T2 journaltitle:T2 booktitle:T2 series:T3 "
    "shorttitle:ST shortjournal:J2 year:PY date:DA volume:VL number:IS issue:IS edition:ET publisher:PB school:PB "
    "institution:PB address:CY location:CY doi:DO url:UR urldate:Y2 issn:SN isbn:SN language:LA langid:LA type:M3 "
    "keywords:KW keyword:KW author_keywords:KW note:N1 notes:N1 annote:N1 annotation:N1 affiliation:AD "
    "affiliations:AD file:L1 pmid:AN pages:SP"
)
_RIS_TYPES = pairs(
    "article:JOUR book:BOOK booklet:PAMP inbook:CHAP incollection:CHAP inproceedings:CPAPER conference:CPAPER "
    "proceedings:CONF phdthesis:THES mastersthesis:THES thesis:THES techreport:RPRT report:RPRT unpublished:UNPB "
    "online:ELEC patent:PAT dataset:DATA software:COMP"
)
_PART_OF_AN_ENTRY = re.compile(r'^[ \t]*(@\w+\s*[{(]|[\w-]+\s*=\s*[{"])', re.MULTILINE)
_MARK = re.compile(r'\\.|[{}"#]|(?<=\s)and(?=\s)', re.DOTALL)


def read(file: InputFile, options: ReadOptions) -> Table:
    from bibtexparser import model
    from bibtexparser.entrypoint import parse_string

    text = TextFile(file, options.encoding)
    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # it quotes each broken entry
    with unreadable_as("BibTeX", file):
        # Its later steps pass over entries with a repeated key or field, and cannot join values with #.
        parsed = parse_string(text.read(MAX_CHARACTERS), parse_stack=[]).blocks
    blocks = list(map(_despite_repeats, parsed))
    strings: dict[str, str] = {}
    for block in blocks:
        if isinstance(block, model.String):
            strings[block.key.lower()] = _joined(block.value, strings)[:MAX_STRING_CHARACTERS]

    def references() -> Iterator[Reference]:
        for block in blocks:
            line = block.start_line + 1
            if isinstance(block, model.Entry):
                yield line, _fields(block, strings)
            elif isinstance(block, model.ParsingFailedBlock):
                yield RowProblem(line, "a broken entry; check its braces, quotes and commas")
            elif isinstance(block, model.ImplicitComment) and _PART_OF_AN_ENTRY.search(block.comment):
                yield RowProblem(line, "fields that belong to no entry; check the braces around them")

    if_none = f"{file.name} holds no BibTeX reference. Each starts with a line such as '@article{{key,'."
    return reference_table(references, if_none, text, (f"{file.name} is read as BibTeX.",) * (file.suffix != ".bib"))


def _despite_repeats(block: Any) -> Any:
    while (inner := getattr(block, "ignore_error_block", None)) is not None:
        block = inner
    return block


def _fields(entry: Any, strings: dict[str, str]) -> Fields:
    fields = [("TY", _RIS_TYPES.get(entry.entry_type.lower(), "GEN")), ("ID", entry.key)]
    for field in entry.fields:
        name = field.key.rpartition("\n")[2].strip().lower()  # the lines before it are comments
        if not name.startswith("%"):
            fields += _in_ris(_RIS_TAGS.get(name, f"BibTeX {name}"), _joined(field.value, strings))
    fields = [(tag, value) for tag, value in fields if value]
    return fields + [("PY", value[:4]) for tag, value in fields if tag == "DA" and "PY" not in dict(fields)]


def _in_ris(tag: str, written: str) -> Iterable[tuple[str, str]]:
    if tag in ("UR", "DO", "L1"):  # addresses, in which ~ and -- are themselves
        return [(tag, re.sub(r"\\url(?=\{)|\\(?=[_%&#])|[{}]", "", written).strip())]
    if tag in ("AU", "A2"):
        return ((tag, plain_text(name)) for name in _split(written, "and"))
    if tag == "N1" and "RAYYAN-INCLUSION" in written:  # its braces hold the votes
        return [(tag, " ".join(written.replace("\\", "").split()))]
    value = plain_text(written)
    if tag == "KW":
        return ((tag, word.strip()) for word in value.split(";" if ";" in value else ","))
    if tag == "SP" and (pages := re.fullmatch(r"(\w+) ?[-–—] ?(\w+)", value)):
        return zip(("SP", "EP"), pages.groups(), strict=True)
    return [(tag, value)]


def _joined(written: str, strings: dict[str, str]) -> str:
    """A value is pieces joined by #, each enclosed or the name of a @string."""
    pieces = (piece.strip() for piece in _split(written, "#"))
    return "".join(
        piece[1:-1] if piece[:1] + piece[-1:] in ("{}", '""') else strings.get(piece.lower(), piece) for piece in pieces
    )


def _split(written: str, separator: str) -> Iterator[str]:
    """At each separator that stands outside braces and quotes."""
    start, depth, quoted = 0, 0, False
    for mark in _MARK.finditer(written) if separator in written else ():
        depth += (mark[0] == "{") - (mark[0] == "}")
        quoted ^= mark[0] == '"' and not depth
        if mark[0].strip() == separator and not depth and not quoted:
            yield written[start : mark.start()]
            start = mark.end()
    yield written[start:]
