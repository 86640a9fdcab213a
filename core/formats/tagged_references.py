"""The files of tagged lines that reference databases export, with their tags translated into those of RIS."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

Fields = list[tuple[str, str]]


@dataclass(frozen=True)
class Dialect:
    name: str
    line: re.Pattern[str]  # a tag, and what follows it
    first_tag: str
    sure_sign: re.Pattern[str]  # found near the top of such a file, and not of others
    ris_tags: dict[str, str] = field(default_factory=dict)  # empty for RIS itself
    one_a_line: tuple[str, ...] = ()  # tags whose further lines are further values


def _pairs(written: str) -> dict[str, str]:
    return {own: ris for own, _, ris in (pair.partition(":") for pair in written.split())}


RIS = Dialect(
    "RIS",
    re.compile(r"([A-Z][A-Z0-9])\s{1,2}[-–](?:\s+|$)(.*)"),
    "TY",
    re.compile(r"^TY {1,2}- ?\w.*\n+[A-Z][A-Z0-9] {1,2}-", re.MULTILINE),
)
PUBMED = Dialect(
    "PubMed",
    re.compile(r"(?=[A-Z\s]{4}[-–])([A-Z]{2,4})\s*[-–](?:\s|$)(.*)"),
    "PMID",
    re.compile(r"^PMID- ?\d+\s*\n[A-Z]{2,4} {0,2}- ", re.MULTILINE),
    _pairs(
        "PMID:ID TI:TI BTI:T1 AB:AB OAB:N2 FAU:AU AD:AD JT:T2 TA:J2 DP:DA VI:VL IP:IS PG:SP IS:SN LA:LA MH:KW OT:KW"
    ),
)
WEB_OF_SCIENCE = Dialect(
    "Web of Science",
    re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)"),
    "PT",
    re.compile(r"^PT [A-Z]\s*\n[A-Z][A-Z0-9] ", re.MULTILINE),
    _pairs("UT:ID TI:TI AB:AB AU:AU SO:T2 J9:J2 PY:PY VL:VL IS:IS BP:SP EP:EP DI:DO SN:SN LA:LA PU:PB DE:KW C1:AD"),
    ("AU", "AF", "BE", "CR", "C1"),
)


def dialect_of(top: Iterable[str]) -> Dialect | None:
    written = "".join(line.strip("\ufeff\r\n") + "\n" for line in top)
    return next((each for each in (RIS, PUBMED, WEB_OF_SCIENCE) if each.sure_sign.search(written)), None)


def references(lines: Iterable[str], dialect: Dialect) -> Iterator[tuple[int, Fields]]:
    """Each with its first line's number. One that lacks its end is ended by the start of the next."""
    first, fields = 0, Fields()
    for number, written in enumerate(chain(lines, [None]), 1):
        line = (written or "").strip("\ufeff\r\n")
        tag, content = found.groups() if (found := dialect.line.fullmatch(line)) else ("", line)
        if fields and (written is None or tag == "ER" or (tag == dialect.first_tag and tag in dict(fields))):
            yield first, _in_ris(fields, dialect) if dialect.ris_tags else fields
            fields = []
        if fields and not tag and fields[-1][0] in dialect.one_a_line:
            tag = fields[-1][0]
        if fields and (not tag or (tag in ("AB", "N2") and fields[-1][0] == tag)):
            fields[-1] = fields[-1][0], f"{fields[-1][1]} {content.strip()}".strip()
        elif tag and tag != "ER" and (fields or dialect is not WEB_OF_SCIENCE or tag == dialect.first_tag):
            first = first if fields else number
            fields.append((tag, content.strip()))


def _in_ris(fields: Fields, dialect: Dialect) -> Fields:
    """A tag that RIS lacks is kept after the database's name, since its letters may mean something else in RIS."""
    found = [(dialect.ris_tags.get(tag, f"{dialect.name} {tag}"), value) for tag, value in fields]
    found += [("DO", value.removesuffix(" [doi]")) for _, value in fields if value.endswith(" [doi]")][:1]
    found += [("PY", value[:4]) for tag, value in found if tag == "DA"]
    return [("TY", "JOUR"), *found]
