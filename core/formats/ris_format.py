"""References: RIS in and out, and PubMed's and Web of Science's files in."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, starmap
from typing import IO, Any

from rubricator.core.documents import State
from rubricator.core.errors import RubricatorError
from rubricator.core.formats.cells import join_labels
from rubricator.core.formats.columns import ReadOptions, column_key
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.record import ExportLayout, Record, Row, RowProblem, Rows, Table, columns_of, sample_of
from rubricator.core.formats.tagged_references import RIS, Fields, dialect_of, references
from rubricator.core.formats.text_file import TextFile, write_text
from rubricator.core.formats.tools import screening
from rubricator.core.labels import format_path

_ALSO_CALLED = {"title": "primary_title", "abstract": "notes_abstract"}
_OWN = "Rubricator "  # starts the notes and keywords that an export adds
_LONGEST_TITLE = 400
# For references that came from a table.
_TAGS_BY_HEADING = {
    **{"author": "AU", "journal": "T2", "publication title": "T2", "source title": "T2", "so": "T2", "di": "DO"},
    **{"publication year": "PY", "issue": "IS", "pages": "SP", "url": "UR", "pmid": "AN", "au": "AU", "py": "PY"},
}


def read(file: InputFile, options: ReadOptions) -> Table:
    text = TextFile(file, options.encoding)
    dialect = dialect_of(islice(text.lines(), 200)) or RIS

    def row(number: int, fields: Fields) -> Row | RowProblem:
        try:
            fault = text.fault_in("".join(value for _, value in fields))
            return RowProblem(number, fault) if fault else Row(number, _cells(fields))
        except RubricatorError as error:
            return RowProblem(number, str(error))

    def rows() -> Rows:
        return starmap(row, references(text.lines(), dialect))

    if not (columns := columns_of(sample_of(rows()))):
        raise RubricatorError(f"{file.name} holds no RIS reference. Each starts with a line such as 'TY  - JOUR'.")
    return Table(
        list(dict.fromkeys([*_ALSO_CALLED, screening.DECISION, *columns])),
        rows,
        encoding=text.encoding,
        text_columns=tuple(_ALSO_CALLED),
        label_columns=(screening.DECISION,),
        notes=(f"{file.name} is read as {dialect.name} references.",) * (dialect is not RIS or file.suffix != ".ris"),
        added_columns={screening.DECISION: "notes"},
    )


def write(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    from rispy import TAG_KEY_MAPPING

    tags = {name: tag for tag, name in TAG_KEY_MAPPING.items()} | _TAGS_BY_HEADING

    def reference(record: Record) -> str:
        fields = [(tag, " ".join(value.split())) for tag, value in (*_fields(record, tags), *_decisions(record))]
        return "".join(f"{tag}  - {value}\r\n" for tag, value in fields if value) + "ER  - \r\n\r\n"

    write_text(out, map(reference, records))


def _cells(fields: Fields) -> dict[str, Any]:
    """Under the names that rispy and ASReview give the tags. A tag that recurs, or has no name, holds a list."""
    from rispy import LIST_TYPE_TAGS, TAG_KEY_MAPPING

    by_tag: dict[str, list[str]] = {}
    for tag, value in fields:
        if not (tag in ("N1", "KW") and value.startswith(_OWN)):
            by_tag.setdefault(tag, []).append(value)
    cells: dict[str, Any] = {}
    for tag, values in by_tag.items():
        name = tag if tag == "UK" else TAG_KEY_MAPPING.get(tag, tag)  # UK is rispy's own word for an unknown tag
        is_one = tag in ("TI", "T1", "AB", "N2", "ID") or (len(values) == 1 and name != tag)
        cells[name] = values[0] if is_one and tag not in LIST_TYPE_TAGS else values
    for name, other in _ALSO_CALLED.items():
        if name not in cells and other in cells:
            cells[name] = cells.pop(other)
    return cells | {screening.DECISION: screening.decisions_in([value for tag, value in fields if tag == "N1"])}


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
    if record.state is State.REVIEWED and (record.labels or not record.unknown_labels) and not record.disputed_labels:
        yield "N1", screening.OWN_NOTE + (join_labels(record.labels) or "[]")
        names = [format_path(path).lower() for path in record.labels]
        if names in ([screening.RELEVANT], [screening.IRRELEVANT]):
            yield "N1", f"ASReview_{names[0]}"
    if record.note:
        yield "N1", f"{_OWN}note: {record.note}"
    by_people = {"label": agreed, "disputed label": record.disputed_labels}
    for kind, paths in {**by_people, "machine label": record.machine_labels, "suggestion": record.suggested}.items():
        yield from (("KW", f"{_OWN}{kind}: {format_path(path)}") for path in paths)
