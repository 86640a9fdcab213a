"""References: RIS in and out, and the tagged files of PubMed, Web of Science and EndNote in."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO

from rubricator.core.domain.labels import format_path
from rubricator.core.formats.cells import join_labels
from rubricator.core.formats.headings import column_key
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import ExportLayout, Record, Table
from rubricator.core.formats.reference_table import OWN, reference_table
from rubricator.core.formats.tagged_references import RIS, dialect_of, references
from rubricator.core.formats.text_file import TextFile, write_text
from rubricator.core.formats.tools import screening

_LONGEST_TITLE = 400
# For references that came from a table.
_TAGS_BY_HEADING = {
    **{"author": "AU", "journal": "T2", "publication title": "T2", "source title": "T2", "so": "T2", "di": "DO"},
    **{"publication year": "PY", "issue": "IS", "pages": "SP", "url": "UR", "pmid": "AN", "au": "AU", "py": "PY"},
}


def read(file: InputFile, options: ReadOptions) -> Table:
    text = TextFile(file, options.encoding)
    dialect = dialect_of(islice(text.lines(), 200)) or RIS
    return reference_table(
        lambda: references(text.lines(), dialect),
        f"{file.name} holds no RIS reference. Each starts with a line such as 'TY  - JOUR'.",
        text,
        (f"{file.name} is read as {dialect.name} references.",) * (dialect is not RIS or file.suffix != ".ris"),
    )


def write(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    from rispy import TAG_KEY_MAPPING

    tags = {name: tag for tag, name in TAG_KEY_MAPPING.items()} | _TAGS_BY_HEADING

    def reference(record: Record) -> str:
        fields = [(tag, " ".join(value.split())) for tag, value in (*_fields(record, tags), *_decisions(record))]
        return "".join(f"{tag}  - {value}\r\n" for tag, value in fields if value) + "ER  - \r\n\r\n"

    write_text(out, map(reference, records))


def _fields(record: Record, tags: dict[str, str]) -> Iterator[tuple[str, str]]:
    title, _, abstract = record.text.partition("\n")
    title, abstract = (title, abstract) if abstract or len(title) <= _LONGEST_TITLE else ("", title)
    yield from {"TY": str(record.meta.get("type_of_reference", "JOUR")), "ID": record.id or "", "TI": title}.items()
    yield "AB", abstract
    for name, cell in record.meta.items():
        tag = tags.get(column_key(name)) or (name if isinstance(cell, list) and RIS.line.match(f"{name}  -") else "")
        values = cell if isinstance(cell, list) else re.split(";| and ", str(cell)) if tag == "AU" else [cell]
        for value in values if tag not in ("", "TY", "ID", "TI", "AB", "ER") and cell is not None else ():
            yield tag, screening.ASREVIEW_NOTE.sub("", str(value))  # the decision may have changed since


def _decisions(record: Record) -> Iterator[tuple[str, str]]:
    """Reference managers filter by keyword. ASReview's note is for people's decisions only."""
    agreed = [path for path in record.labels if path not in record.disputed_labels]
    if record.is_decided:
        yield "N1", screening.OWN_NOTE + (join_labels(record.labels) or "[]")
        names = [format_path(path).lower() for path in record.labels]
        if names in ([screening.RELEVANT], [screening.IRRELEVANT]):
            yield "N1", f"ASReview_{names[0]}"
    if record.note:
        yield "N1", f"{OWN}note: {record.note}"
    by_people = {"label": agreed, "disputed label": record.disputed_labels}
    for kind, paths in {**by_people, "machine label": record.machine_labels, "suggestion": record.suggested}.items():
        yield from (("KW", f"{OWN}{kind}: {format_path(path)}") for path in paths)
