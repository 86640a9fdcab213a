"""Argilla's datasets. Only submitted responses count, where the file says which. Suggestions are never read."""

from dataclasses import replace
from itertools import zip_longest
from typing import Any

from rubricator.core.domain.documents import State
from rubricator.core.formats.cells import as_text, split_labels, split_names
from rubricator.core.formats.record import Annotation, Annotations, Row, Rows, Table, columns_of, sample_of
from rubricator.core.formats.tools.adapting import Cells, converted, structured
from rubricator.core.util.errors import Message, Remedy

TOOL = "Argilla"
_RESPONSES = ".responses"
_BOOKKEEPING = ("status", "_server_id", "inserted_at", "updated_at")
_NESTED = {"fields", "responses", "suggestions"}
_LONGEST_LABEL = 60  # a longer answer is to a question of free text
_NO_STATUS = (
    "This export does not say which responses were submitted, so any drafts and discarded responses come in as "
    "answers too. Argilla's to_datasets and to_hub keep the status."
)


def adapt(table: Table) -> Table | None:
    if not set(table.columns) >= _NESTED and not any(
        name.endswith((_RESPONSES, ".suggestion")) for name in table.columns
    ):
        return None

    def rows() -> Rows:
        return converted(table.rows(), TOOL, lambda cells: _convert(_flat(cells) if cells.keys() >= _NESTED else cells))

    answered = (
        row
        for row in rows()
        if isinstance(row, Row) and any(isinstance(cell, Annotations) and cell for cell in row.cells.values())
    )
    sample = sample_of(rows()) + sample_of(answered)  # answers may begin far down
    columns = columns_of(sample)
    questions = [name for name in columns if any(isinstance(cells.get(name), Annotations) for cells in sample)]

    def longest_answer(question: str) -> int:
        paths = (
            path
            for cells in sample
            if isinstance(cells.get(question), Annotations)
            for annotation in cells[question]
            for path in annotation.labels
        )
        return max((len(" ".join(path)) for path in paths), default=_LONGEST_LABEL)

    first = sorted(questions, key=lambda question: longest_answer(question) >= _LONGEST_LABEL)[:1]
    note = Message(
        f"Of the questions {', '.join(map(repr, questions))}, only {''.join(map(repr, first))} is read. "
        "You can name another.",
        Remedy.NAME_LABEL_COLUMN,
    )
    notes = (*table.notes, note) if len(questions) > 1 else table.notes
    if not any(_has_status(cells) for cells in table.sample):
        notes += (_NO_STATUS,)
    return replace(table, columns=columns, rows=rows, tool=TOOL, label_columns=tuple(first), notes=notes)


def _has_status(cells: Cells) -> bool:
    return any(name.endswith(f"{_RESPONSES}.status") for name in cells) or "'status':" in repr(cells.get("responses"))


def _flat(record: Cells) -> Cells:
    """A record as its JSON export nests it, in the columns of a dataset."""
    cells = {"id": record.get("id"), **record["fields"], **(record.get("metadata") or {})}
    for question, responses in (record["responses"] or {}).items():
        for suffix, key in (("", "value"), (".users", "user_id"), (".status", "status")):
            cells[f"{question}{_RESPONSES}{suffix}"] = [response.get(key) for response in responses]
    return cells


def _convert(cells: Cells) -> Cells:
    kept = {
        name: cell
        for name, cell in cells.items()
        if name not in _BOOKKEEPING and _RESPONSES not in name and ".suggestion" not in name
    }
    for name in cells:
        if name.endswith(_RESPONSES):
            parts = (_items(cells.get(name + suffix)) for suffix in ("", ".users", ".status"))
            kept[name.removesuffix(_RESPONSES)] = Annotations(
                filter(None, (_annotation(*each) for each in zip_longest(*parts)))
            )
    return kept


def _items(cell: Any) -> list[Any]:
    """A CSV file holds a list as JSON, or as Python prints it."""
    items = structured(cell)
    return split_names(items) if isinstance(items, str) else list(items or ())


def _annotation(value: Any, user: Any, status: Any) -> Annotation | None:
    who = as_text(user) or None
    if status == "discarded":
        return Annotation(state=State.SKIPPED, annotator=who)
    items = value if isinstance(value, list) else [value]
    if status not in ("submitted", None) or value is None or any(isinstance(item, dict) for item in items):
        return None
    return Annotation(split_labels([as_text(item)[: _LONGEST_LABEL * 4] for item in items]), annotator=who)
