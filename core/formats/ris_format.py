"""RIS references, with the screening decisions that ASReview leaves in their notes."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from rubricator.core.errors import RubricatorError
from rubricator.core.formats.columns import ReadOptions
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.record import Row, RowProblem, Rows, Table, columns_of, sample_of
from rubricator.core.formats.text_file import TextFile

_DECISION = "screening"
_SCREENED = re.compile(r"ASReview_(relevant|irrelevant)\b")
_TAGGED = re.compile(r"([A-Z][A-Z0-9])\s{1,2}-(?:\s+|$)(.*)")
_ALSO_CALLED = {"title": "primary_title", "abstract": "notes_abstract"}


def read(file: InputFile, options: ReadOptions) -> Table:
    text = TextFile(file, options.encoding)

    def rows() -> Rows:
        for number, reference in _references(text):
            fault = text.fault_in(reference)
            yield RowProblem(number, fault) if fault else _parse(number, reference)

    if not (columns := columns_of(sample_of(rows()))):
        raise RubricatorError(f"{file.name} holds no RIS reference. Each starts with a line such as 'TY  - JOUR'.")
    columns = list(dict.fromkeys([*_ALSO_CALLED, _DECISION, *columns]))
    return Table(columns, rows, encoding=text.encoding, text_columns=tuple(_ALSO_CALLED), label_columns=(_DECISION,))


def _references(text: TextFile) -> Iterator[tuple[int, str]]:
    """Each with its first line's number. They are parsed one at a time, so that a broken one costs no other."""
    first, lines = 0, list[str]()
    for number, written in enumerate(chain(text.lines(), ["ER  -"]), 1):
        line = written.lstrip("\ufeff").rstrip("\r\n")
        tag, content = found.groups() if (found := _TAGGED.fullmatch(line)) else ("", line.strip())
        if lines and (tag == "ER" or (tag == "TY" and any(each.startswith("TY  - ") for each in lines))):
            lines.sort(key=lambda each: not each.startswith("TY  - "))
            yield first, "\n".join(lines if lines[0].startswith("TY  - ") else ["TY  - GEN", *lines])
            lines = []
        if lines and (not tag or (tag in ("AB", "N2") and lines[-1].startswith(tag))):
            lines[-1] = f"{lines[-1]} {content}".rstrip()
        elif tag and tag != "ER":
            first = first if lines else number
            lines.append(f"{tag}  - {content}")


def _parse(number: int, reference: str) -> Row | RowProblem:
    import rispy

    try:
        cells: dict[str, Any] = rispy.loads(f"{reference}\nER  - \n")[0]
    except (AttributeError, IndexError, KeyError):  # how the library fails on lines that have no tag
        return RowProblem(number, "not a RIS reference")
    cells |= cells.pop("unknown_tag", {})
    for name, other in _ALSO_CALLED.items():
        if name not in cells and other in cells:
            cells[name] = cells.pop(other)
    if screened := _SCREENED.search(" ".join(cells.get("notes", ()))):
        cells[_DECISION] = screened[1]
    return Row(number, cells)
