"""Rubricator's own columns, as every table format writes them and reads them back."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from rubricator.core.domain.documents import MAX_NOTE_LENGTH, State
from rubricator.core.domain.labels import format_path
from rubricator.core.formats.cells import as_text, join_labels, split_labels
from rubricator.core.formats.headings import column_key
from rubricator.core.formats.record import (
    BULK_COLUMN,
    DISPUTED_COLUMN,
    DRAWN_SENTIMENTS,
    MACHINE_SENTIMENT,
    MARK_COLUMNS,
    META_PREFIX,
    NO_LABEL_COLUMN,
    OPEN_COLUMN,
    OWN_COLUMNS,
    SENTIMENT,
    SUGGESTION_COLUMNS,
    ExportLayout,
    Record,
    StatedSentiments,
)
from rubricator.core.formats.sentiment_cells import join_sentiments, sentiment_object, split_sentiments
from rubricator.core.util.errors import RubricatorError

_NO_SENTIMENTS = StatedSentiments({}, {})


def own_cells(record: Record, layout: ExportLayout) -> dict[str, Any]:
    """Those after `state` only if they hold something."""
    cells: dict[str, Any] = {
        "id": record.id,
        "text": record.text,
        "labels": list(map(format_path, record.labels)),
        "machine_labels": list(map(format_path, record.machine_labels)),
        "state": record.state.value,
    }
    if record.unknown_labels:
        cells["unknown_labels"] = list(map(format_path, record.unknown_labels))
    if record.annotator:
        cells["annotator"] = record.annotator
    cells |= suggestion_cells(record, layout) | record.marks | doubt_cells(record) | _machine_cells(record)
    return cells | _sentiment_cells(record.sentiments or _NO_SENTIMENTS) if layout.sentiments else cells


def _sentiment_cells(stated: StatedSentiments) -> dict[str, Any]:
    cells = {SENTIMENT: sentiment_object(stated.given), MACHINE_SENTIMENT: sentiment_object(stated.by_machine)}
    return cells | (
        {DRAWN_SENTIMENTS: list(map(format_path, stated.drawn_at_random))} if stated.drawn_at_random else {}
    )


def _machine_cells(record: Record) -> dict[str, Any]:
    cells = {
        OPEN_COLUMN: list(map(format_path, record.open_labels)),
        NO_LABEL_COLUMN: record.machine_answered and not record.machine_labels,
    }
    return {name: cell for name, cell in cells.items() if cell}


def doubt_cells(record: Record) -> dict[str, Any]:
    """The labels that are disputed, and those that were decided in bulk, if any."""
    doubted = {DISPUTED_COLUMN: record.disputed_labels, BULK_COLUMN: record.bulk_labels}
    return {name: list(map(format_path, paths)) for name, paths in doubted.items() if paths}


def suggestion_cells(record: Record, layout: ExportLayout) -> dict[str, Any]:
    if not layout.predictions:
        return {}
    scores = [round(score, 4) for score in record.suggested.values()]
    return {"suggested_labels": list(map(format_path, record.suggested)), "confidence": scores}


def side_cells(record: Record, layout: ExportLayout) -> dict[str, Any]:
    """For other tools' formats, which have no place of their own for what a machine said, or for a dispute."""
    machine = {"machine_labels": list(map(format_path, record.machine_labels))} if record.machine_labels else {}
    return machine | suggestion_cells(record, layout) | doubt_cells(record)


def own_columns(layout: ExportLayout) -> list[str]:
    needed = {DISPUTED_COLUMN: layout.disputes}
    needed |= dict.fromkeys(SUGGESTION_COLUMNS, layout.predictions)
    needed |= dict.fromkeys(MARK_COLUMNS, layout.marks)
    needed |= {name: name in layout.deciders for name in (BULK_COLUMN, OPEN_COLUMN, NO_LABEL_COLUMN)}
    needed |= dict.fromkeys((MACHINE_SENTIMENT, DRAWN_SENTIMENTS), False)
    sentiments = [SENTIMENT, MACHINE_SENTIMENT, DRAWN_SENTIMENTS] * layout.sentiments
    return [name for name in OWN_COLUMNS if needed.get(name, True)] + sentiments


def meta_headings(layout: ExportLayout) -> dict[str, str]:
    return {name: heading(name, (SENTIMENT,) * layout.sentiments) for name in layout.meta_columns}


def heading(name: str, also_taken: tuple[str, ...] = ()) -> str:
    """For a column of the user's. It gets a prefix if a reader would otherwise mistake or change it."""
    taken = column_key(name) in (*OWN_COLUMNS, *also_taken, "meta", "") or name.startswith(META_PREFIX)
    return META_PREFIX + name if taken else name


def spreadsheet_rows(records: Iterable[Record], layout: ExportLayout) -> Iterator[list[Any]]:
    """The header, and then a row for each record, with no list or object in any cell."""
    own = own_columns(layout)
    yield [*own, *meta_headings(layout).values()]
    for record in records:
        cells = own_cells(record, layout) | {
            "labels": join_labels(record.labels),
            "machine_labels": join_labels(record.machine_labels),
            "unknown_labels": join_labels(record.unknown_labels),
            DISPUTED_COLUMN: join_labels(record.disputed_labels),
            BULK_COLUMN: join_labels(record.bulk_labels or ()),
            OPEN_COLUMN: join_labels(record.open_labels),
            "suggested_labels": join_labels(list(record.suggested)),
            "confidence": "; ".join(f"{score:.4f}" for score in record.suggested.values()),
        }
        if layout.sentiments:
            given, by_machine, drawn = record.sentiments or _NO_SENTIMENTS
            cells |= {SENTIMENT: join_sentiments(given), MACHINE_SENTIMENT: join_sentiments(by_machine)}
            cells[DRAWN_SENTIMENTS] = join_labels(drawn)
        values = (*map(cells.get, own), *map(record.meta.get, layout.meta_columns))
        yield flat_cells(values)


def flat_cells(values: Iterable[Any]) -> list[Any]:
    """Lists and objects become JSON text."""
    return [json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value for value in values]


def is_own_export(columns: Sequence[str]) -> bool:
    return {"text", "labels", "machine_labels", "state"} <= set(columns)


def has_own_sentiment(cells: dict[str, Any]) -> bool:
    """Whether an export's row has that column as Rubricator writes it, and not as one of the user's."""
    return MACHINE_SENTIMENT in cells or isinstance(cells.get(SENTIMENT), dict)


def with_own_columns(record: Record, cells: dict[str, Any]) -> Record:
    state = as_text(cells.get("state")).strip().lower() or State.UNSEEN
    if state not in list(State):
        raise RubricatorError(f"the state '{state[:40]}' is none of {', '.join(State)}")
    if len(note := as_text(cells.get("reviewer_note"))) > MAX_NOTE_LENGTH:
        raise RubricatorError(f"a note of over {MAX_NOTE_LENGTH:,} characters")
    return replace(
        record,
        state=State.REVIEWED if record.labels else State(state),
        machine_labels=split_labels(cells.get("machine_labels")),
        unknown_labels=split_labels(cells.get("unknown_labels")),
        annotator=as_text(cells.get("annotator")).strip() or None,
        flagged=_is_true(cells.get("flagged_for_review")),
        note=note,
        drawn_at_random=_is_true(cells.get("drawn_at_random")),
        bulk_labels=split_labels(cells.get(BULK_COLUMN)),
        open_labels=split_labels(cells.get(OPEN_COLUMN)),
        machine_answered=_is_true(cells.get(NO_LABEL_COLUMN)),
        sentiments=_stated_sentiments(cells) if has_own_sentiment(cells) else None,
    )


def _stated_sentiments(cells: dict[str, Any]) -> StatedSentiments:
    given, by_machine = (split_sentiments(cells.get(name)) for name in (SENTIMENT, MACHINE_SENTIMENT))
    return StatedSentiments(given, by_machine, split_labels(cells.get(DRAWN_SENTIMENTS)))


def without_disputed(record: Record, cells: dict[str, Any]) -> Record:
    """They become unknown, and so does a parent that only they implied."""
    disputed = split_labels(cells.get(DISPUTED_COLUMN))
    if not disputed:
        return record
    parents = (path[:depth] for path in record.labels if path in disputed for depth in range(1, len(path)))
    return replace(
        record,
        labels=tuple(path for path in record.labels if path not in disputed),
        unknown_labels=tuple(dict.fromkeys([*record.unknown_labels, *disputed, *parents])),
    )


def _is_true(cell: Any) -> bool:
    return as_text(cell).strip().lower() in ("true", "1", "yes")
