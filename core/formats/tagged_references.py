"""The files of tagged lines that reference databases export, with their tags translated into those of RIS."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from rubricator.core.formats.reference_table import Fields, pairs


@dataclass(frozen=True)
class TagDialect:
    name: str
    line: re.Pattern[str]  # a tag, and what follows it
    first_tag: str
    sure_sign: re.Pattern[str]  # found near the top of such a file, and not of others
    ris_tags: dict[str, str] = field(default_factory=dict)  # empty for RIS itself
    one_a_line: tuple[str, ...] = ()  # tags whose further lines are further values
    ris_types: dict[str, str] = field(default_factory=dict)  # empty if every reference is an article

    def ris_type(self, name: str) -> str:
        return self.ris_types.get(re.sub(r"\W", "", name.lower()), "GEN") if self.ris_types else "JOUR"


RIS = TagDialect(
    "RIS",
    re.compile(r"([A-Z][A-Z0-9])\s{1,2}[-–](?:\s+|$)(.*)"),
    "TY",
    re.compile(r"^TY {1,2}- ?\w.*\n+[A-Z][A-Z0-9] {1,2}-", re.MULTILINE),
)
PUBMED = TagDialect(
    "PubMed",
    re.compile(r"(?=[A-Z\s]{4}[-–])([A-Z]{2,4})\s*[-–](?:\s|$)(.*)"),
    "PMID",
    re.compile(r"^PMID- ?\d+\s*\n[A-Z]{2,4} {0,2}- ", re.MULTILINE),
    pairs("PMID:ID TI:TI BTI:T1 AB:AB OAB:N2 FAU:AU AD:AD JT:T2 TA:J2 DP:DA VI:VL IP:IS PG:SP IS:SN LA:LA MH:KW OT:KW"),
)
WEB_OF_SCIENCE = TagDialect(
    "Web of Science",
    re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)"),
    "PT",
    re.compile(r"^PT [A-Z]\s*\n[A-Z][A-Z0-9] ", re.MULTILINE),
    pairs("UT:ID TI:TI AB:AB AU:AU SO:T2 J9:J2 PY:PY VL:VL IS:IS BP:SP EP:EP DI:DO SN:SN LA:LA PU:PB DE:KW C1:AD"),
    ("AU", "AF", "BE", "CR", "C1"),
)
ENDNOTE = TagDialect(
    "EndNote",
    re.compile(r"(%[A-Z0-9!-$&-+<-@\[\]^~/])(?:\s+|$)(.*)"),
    "%0",
    re.compile(r"^%0\s\S.*\n+%\S\s", re.MULTILINE),
    pairs(
        "%T:TI %X:AB %A:AU %E:A2 %Y:A3 %?:A4 %H:TA %J:T2 %B:T2 %S:T3 %!:ST %Q:TT %D:PY %8:DA %V:VL %N:IS %P:SP %7:ET "
        "%&:SE %6:NV %I:PB %C:CY %@:SN %R:DO %M:AN %L:CN %K:KW %Z:N1 %<:RN %F:LB %G:LA %9:M3 %U:UR %>:L1 %[:Y2 %+:AD "
        "%~:DB %W:DP %1:C1 %2:C2 %3:C3 %4:C4"
    ),
    ("%K", "%U"),
    pairs(
        "journalarticle:JOUR electronicarticle:EJOUR magazinearticle:MGZN newspaperarticle:NEWS book:BOOK "
        "editedbook:EDBOOK electronicbook:EBOOK booksection:CHAP conferenceproceedings:CONF conferencepaper:CPAPER "
        "thesis:THES report:RPRT webpage:ELEC patent:PAT dataset:DATA computerprogram:COMP unpublishedwork:UNPB "
        "governmentdocument:GOVDOC manuscript:MANSCPT"
    ),
)


def dialect_of(top: Iterable[str]) -> TagDialect | None:
    written = "".join(line.strip("\ufeff\r\n") + "\n" for line in top)
    return next((each for each in (RIS, PUBMED, WEB_OF_SCIENCE, ENDNOTE) if each.sure_sign.search(written)), None)


def references(lines: Iterable[str], dialect: TagDialect) -> Iterator[tuple[int, Fields]]:
    """Each with its first line's number. One that lacks its end is ended by the start of the next."""
    first, fields = 0, Fields()
    for number, written in enumerate(chain(lines, [None]), 1):
        line = (written or "").strip("\ufeff\r\n")
        tag, content = found.groups() if (found := dialect.line.fullmatch(line)) else ("", line)
        if fields and (written is None or tag == "ER" or (tag == dialect.first_tag and tag in dict(fields))):
            yield first, _in_ris(fields, dialect) if dialect.ris_tags else fields
            fields = []
        if fields and not tag and content.strip() and fields[-1][0] in dialect.one_a_line:
            tag = fields[-1][0]
        if fields and (not tag or (tag in ("AB", "N2") and fields[-1][0] == tag)):
            fields[-1] = fields[-1][0], f"{fields[-1][1]} {content.strip()}".strip()
        elif tag and tag != "ER" and (fields or dialect is not WEB_OF_SCIENCE or tag == dialect.first_tag):
            first = first if fields else number
            fields.append((tag, content.strip()))


def _in_ris(fields: Fields, dialect: TagDialect) -> Fields:
    """A tag that RIS lacks is kept after the database's name, since its letters may mean something else in RIS."""
    found = [(dialect.ris_tags.get(tag, f"{dialect.name} {tag}"), value) for tag, value in fields if tag != "%0"]
    found += [("DO", value.removesuffix(" [doi]")) for _, value in fields if value.endswith(" [doi]")][:1]
    found += [("PY", value[:4]) for tag, value in found if tag == "DA" and dialect is PUBMED]
    return [("TY", dialect.ris_type(dict(fields).get(dialect.first_tag, ""))), *found]
