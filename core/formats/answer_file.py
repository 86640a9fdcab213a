"""A file of answers: a document's id and its labels in each row."""

from dataclasses import dataclass
from pathlib import Path

from rubricator.core.domain.documents import State
from rubricator.core.domain.labels import LabelPath
from rubricator.core.domain.sentiment import Sentiment
from rubricator.core.formats import READERS
from rubricator.core.formats.assigned_columns import has_added_headings
from rubricator.core.formats.cells import as_text
from rubricator.core.formats.column_guess import choose_columns
from rubricator.core.formats.format_detection import detect_format
from rubricator.core.formats.headings import column_key, describe_columns
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.label_columns import LabelColumns
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import BULK_COLUMN, SENTIMENT, RowKind, RowProblem
from rubricator.core.formats.sentiment_cells import names_labels, split_sentiments
from rubricator.core.formats.tools.predictions import are_predictions
from rubricator.core.util.errors import Remedy, RubricatorError


@dataclass(frozen=True)
class FileAnswer:
    row: int
    id: str
    text: str
    labels: tuple[LabelPath, ...] | None  # None skips the document, unless the row gives only sentiments
    sentiments: dict[LabelPath, Sentiment]


def read_answers(path: Path) -> tuple[list[FileAnswer], int, int]:
    """Also returns how many rows are blank, and how many have a sentiment that names no label and so is not read.

    The empty list, [], is no blank: it says that no label fits.
    """
    file, options = InputFile.at(path), ReadOptions()
    table = READERS[detect_format(file, options)].read(file, options)
    if are_predictions(table) or has_added_headings(table.columns):
        raise RubricatorError(
            f"{file.name} may hold a model's labels, and those are nobody's answers. Import it instead.",
            remedy=Remedy.IMPORT,
        )
    columns = choose_columns(table.columns, options, file.name)
    by_key = {column_key(each): each for each in table.columns}
    if not (columns.id and (columns.labels or "state" in by_key or SENTIMENT in by_key)):
        raise RubricatorError(
            f"{file.name} needs a column 'id' and a column 'labels'. {describe_columns(table.columns)}"
        )
    labels, answers, blank = LabelColumns(table, columns.labels, options), [], 0
    unread = 0
    for row in table.rows():
        if isinstance(row, RowProblem) and row.kind is not RowKind.REJECTED:
            continue
        if isinstance(row, RowProblem):
            raise RubricatorError(f"{file.name}, row {row.row}: {row.reason}. No answer was recorded.")
        try:
            if any(row.cells.get(name) for name in ("unknown_labels", BULK_COLUMN)):
                raise RubricatorError("its labels were given in bulk, or leave others unknown. Import the file instead")
            document_id, state, text = (
                as_text(row.cells.get(name or "")) for name in (columns.id, by_key.get("state"), by_key.get("text"))
            )
            given = next((annotation.labels for annotation in labels.annotations(row.cells)), ())
            cell = row.cells.get(by_key.get(SENTIMENT, SENTIMENT))
            is_users = bool(columns.labels) and not names_labels(cell)  # many tables have such a column
            felt, unread = {} if is_users else split_sentiments(cell), unread + (is_users and cell not in (None, ""))
        except RubricatorError as error:
            raise RubricatorError(f"{file.name}, row {row.number}: {error}. No answer was recorded.") from error
        says_none = state != State.UNSEEN and any(row.cells.get(name) in ([], "[]") for name in columns.labels)
        if state == State.SKIPPED and not given:
            answers.append(FileAnswer(row.number, document_id.strip(), text, None, felt))
        elif given or says_none or felt:
            answers.append(
                FileAnswer(row.number, document_id.strip(), text, given if given or says_none else None, felt)
            )
        else:
            blank += 1
    return answers, blank, unread
