"""A label tree as a file: a table with the columns `label` and `description`, or one path a line."""

import re
from itertools import islice
from pathlib import Path

from rubricator.core.errors import RubricatorError, explain_os_errors
from rubricator.core.files import replacing
from rubricator.core.formats import csv_format
from rubricator.core.formats.columns import column_key
from rubricator.core.formats.record import RowProblem
from rubricator.core.formats.text_file import TextFile
from rubricator.core.labels import LabelPath, LabelTree, parse_path

_NAME_HEADINGS = ("label", "labels", "path", "name")
_HEADING = re.compile(rf'(^|[,;\t|])\s*"?({"|".join(_NAME_HEADINGS)})"?\s*($|[,;\t|])', re.IGNORECASE)


def read_label_file(path: Path) -> dict[LabelPath, str]:
    """Each label's description, in the file's order."""
    file = TextFile(path)
    top = [line for line in islice(file.lines(), 20) if line.strip()]
    first = top[0] if top else ""
    # In a plain list, a later line that says only "label" is a label.
    if (_HEADING.search(first) and first.strip().lower() not in ("name", "path")) or any(
        _HEADING.search(line) and "description" in line.lower() for line in top
    ):
        written = _from_table(file)
    else:
        written = [(line, "") for line in file.lines()]
    descriptions: dict[LabelPath, str] = {}
    for label, description in written:
        if label_path := parse_path(label):
            descriptions[label_path] = descriptions.get(label_path) or description.strip()
    if not descriptions:
        raise RubricatorError(f"{path.name} holds no labels. Write one path a line, such as Billing/Refund.")
    return descriptions


def write_label_file(tree: LabelTree, target: Path) -> None:
    rows = [("label", "description"), *((tree.path(label.id), label.description) for label in tree)]
    if target.suffix.lower() not in (".csv", ".tsv"):
        raise RubricatorError(f"A label tree is written as a table. Give {target.name} the ending .csv or .tsv.")
    with (
        explain_os_errors(f"write {target}"),
        replacing(target) as draft,
        draft.open("w", encoding="utf-8", newline="") as out,
    ):
        csv_format.write_rows(out, rows, "\t" if target.suffix.lower() == ".tsv" else ",")


def _from_table(file: TextFile) -> list[tuple[str, str]]:
    written = []
    for row in csv_format.read(file, (*_NAME_HEADINGS, "description")).rows():
        if isinstance(row, RowProblem):
            raise RubricatorError(f"Row {row.row} of {file.path.name} has {row.reason}.")
        cells = {column_key(name): cell for name, cell in row.cells.items()}
        label = next((cells[name] for name in _NAME_HEADINGS if name in cells), "")
        written.append((csv_format.unguard(label), csv_format.unguard(cells.get("description", ""))))
    return written
