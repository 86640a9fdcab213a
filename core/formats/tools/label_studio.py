"""Label Studio's JSON and JSON-MIN. Drafts and predictions are never read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, groupby
from typing import IO, Any

from rubricator.core.domain.documents import State
from rubricator.core.domain.labels import LabelPath, format_path, parse_path
from rubricator.core.formats.cells import as_text, path_of, split_labels
from rubricator.core.formats.column_guess import choose_columns
from rubricator.core.formats.json_format import write_list
from rubricator.core.formats.native import doubt_cells, heading
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import (
    Annotation,
    Annotations,
    ExportLayout,
    Record,
    Row,
    Rows,
    Table,
    columns_of,
    sample_of,
)
from rubricator.core.formats.tools.adapting import Cells, converted, structured, without
from rubricator.core.util.errors import Message, Remedy

TOOL = "Label Studio"
CONTROL = "taxonomy"  # the names that an export and its config share
TEXT = "text"
_ANSWERS = "annotations"
_UNKNOWN = "unknown_labels"  # in our own exports, since an annotation cannot say so
_BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")


def adapt(table: Table) -> Table | None:
    beside = set(table.columns) - {"id", "data", "meta"}
    is_tasks = not beside or beside & {"annotations", "completions", "predictions", "drafts"}
    if (
        "data" not in table.columns
        or not is_tasks
        or not any(isinstance(task.get("data"), dict) for task in table.sample)
    ):
        return None
    shown_for, under_names = _survey(table)

    def read(annotation: Cells) -> Annotation | None:
        who, chosen = _annotator(annotation.get("completed_by")), list(_chosen(annotation))
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            return Annotation(state=State.SKIPPED, annotator=who)
        if annotation.get("result") and not chosen:  # it answers some other kind of task
            return None
        labels = tuple(path_of([control, *path]) if under_names else path for control, _, path in chosen)
        return Annotation(labels, annotator=who)

    def convert(task: Cells) -> Cells:
        unknown, given = split_labels(task["data"].get(_UNKNOWN)), filter(None, map(read, _annotations(task)))
        return {
            **without(task["data"], [_UNKNOWN]),
            _ANSWERS: Annotations(replace(each, unknown=unknown) for each in given),
        }

    def rows() -> Rows:
        return converted(table.rows(), TOOL, convert)

    columns = columns_of(sample_of(rows()))
    shown = tuple(name for name in columns if name in shown_for)
    return replace(table, columns=columns, rows=rows, tool=TOOL, text_columns=shown or None, label_columns=(_ANSWERS,))


def adapt_minimal(table: Table, named: tuple[str, ...] | None = None) -> Table | None:
    """It has one row an annotation, and does not say which columns are the answers."""
    if not {"annotator", "annotation_id"} <= set(table.columns):
        return None
    own = [name for name in table.columns if name not in _BOOKKEEPING]
    guess = choose_columns(own, ReadOptions(), "")
    others = [name for name in own if name not in (*guess.text, guess.id)]
    controls = [name for name in others if any(_is_answer(structured(cells.get(name))) for cells in table.sample)]
    controls = controls or _plain_control(table, [name for name in others if name in (named or others)])

    def convert(cells: Cells) -> Cells:
        who = _annotator(structured(cells.get("annotator")) or None)
        answers = {name: tuple(_paths(structured(cells.get(name)))) for name in controls}
        # An annotation with no choice was submitted all the same, and says that nothing applies.
        was_submitted = bool(cells.get("annotation_id")) or any(answers.values())
        annotations = {
            name: Annotations([Annotation(paths, annotator=who)] * was_submitted) for name, paths in answers.items()
        }
        return without(cells, _BOOKKEEPING) | annotations

    def rows() -> Rows:
        every = converted(table.rows(), TOOL, convert)
        for _, group in groupby(every, key=lambda row: (isinstance(row, Row) and row.cells.get("id")) or object()):
            first, *more = group
            for row in more:
                assert isinstance(first, Row) and isinstance(row, Row)
                first.cells.update({name: Annotations(first.cells[name] + row.cells[name]) for name in controls})
            yield first

    note = f"The answers are taken from {', '.join(map(repr, controls))}. You can name other columns."
    note = Message(
        note if controls else "It does not show which column holds the answers, so none is read. Name it.",
        Remedy.NAME_LABEL_COLUMN,
    )
    return replace(
        table,
        columns=own,
        rows=rows,
        tool=TOOL,
        label_columns=tuple(controls),
        notes=(*table.notes, note),
        foreign_ids=True,
    )


def write(out: IO[bytes], records: Iterable[Record], layout: ExportLayout) -> None:
    def result(paths: Iterable[LabelPath]) -> list[Cells]:
        value = {"taxonomy": list(map(list, paths))}
        return (
            [{"from_name": CONTROL, "to_name": TEXT, "type": "taxonomy", "value": value}] if value["taxonomy"] else []
        )

    def task(record: Record) -> Cells:
        annotation = {"result": result(record.labels), "was_cancelled": record.state is State.SKIPPED}
        predictions: list[Cells] = []
        if record.machine_labels:
            predictions.append({"model_version": "Rubricator machine labels", "result": result(record.machine_labels)})
        if record.suggested:
            score = round(min(record.suggested.values()), 4)
            predictions.append(
                {"model_version": "Rubricator suggestions", "result": result(record.suggested), "score": score}
            )
        meta = {heading(name, (_ANSWERS,)): value for name, value in record.meta.items()}
        meta |= {_UNKNOWN: list(map(format_path, record.unknown_labels))} if record.unknown_labels else {}
        return {
            "data": {"id": record.id, TEXT: record.text} | meta | doubt_cells(record),
            "annotations": [] if record.state is State.UNSEEN else [annotation],
            "predictions": predictions,
        }

    write_list(out, map(task, records))


def _plain_control(table: Table, names: list[str]) -> list[str]:
    """The one column that can be the answer, if there is just one. JSON has answers between `id` and `annotator`."""
    unanswered = [cells for cells in table.sample if not cells.get("annotation_id")]
    names = [name for name in names if not any(cells.get(name) for cells in unanswered)]
    if len(names) > 1 and table.header_row is None:
        keys = [list(cells) for cells in table.sample if "annotator" in cells]
        last = {each[each.index("annotator") - 1] for each in keys}
        names = [name for name in names if name in last]
    return names if len(names) == 1 else []


def _annotations(task: Cells) -> list[Cells]:
    return list(task.get("annotations") or task.get("completions") or ())


def _survey(table: Table) -> tuple[set[str], bool]:
    """What the controls were shown for, and whether two share an answer, such as Yes, that must be kept apart."""

    def choices(task: Cells) -> Cells:
        return {_ANSWERS: [each for annotation in _annotations(task) for each in _chosen(annotation)]}

    shown_for, answers, side_by_side = set(), defaultdict(set), set[tuple[str, str]]()
    for row in converted(table.rows(), TOOL, choices):
        chosen = row.cells[_ANSWERS] if isinstance(row, Row) else []
        for control, name, path in chosen:
            shown_for.add(name)
            answers[control].add(path)
        side_by_side.update(combinations({control for control, _, _ in chosen}, 2))
    return shown_for, any(answers[one] & answers[other] for one, other in side_by_side)


def _chosen(annotation: Cells) -> Iterator[tuple[str, str, LabelPath]]:
    """Each choice with its control and what that was shown for. A choice about a span is none about the document."""
    for result in annotation.get("result") or ():
        if _is_answer(value := result.get("value")) and "start" not in value:
            for path in _paths(value):
                yield as_text(result.get("from_name")), as_text(result.get("to_name")), path


def _is_answer(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and bool(first.keys() & {"choices", "taxonomy"})


def _paths(value: Any) -> Iterator[LabelPath]:
    if isinstance(value, dict):
        for choice in value.get("choices") or value.get("taxonomy") or ():
            if path := path_of(choice) if isinstance(choice, list) else parse_path(as_text(choice)):
                yield path
    elif isinstance(value, list):
        for item in value:
            yield from _paths(item)
    elif path := parse_path(as_text(value)):
        yield path


def _annotator(user: Any) -> str | None:
    if isinstance(user, dict):
        user = user.get("email") or user.get("id")
    name = as_text(user).strip()
    return f"{TOOL} user {name}" if name.isdigit() else name or None
