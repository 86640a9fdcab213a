"""Prodigy's answers. A binary task's label is a question: one text recurs, and a reject is a no to that label."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from typing import Any

from rubricator.core.domain.documents import State
from rubricator.core.domain.labels import LabelPath, parse_path
from rubricator.core.formats.cells import as_text
from rubricator.core.formats.record import Annotation, Annotations, Row, Rows, Table
from rubricator.core.formats.tools.adapting import Cells, converted, without

TOOL = "Prodigy"
_ANSWERS = "answer"
_SESSION_TIME = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d$")  # an unnamed session, and no person
_TASK = (
    *("label", "options", "accept", "answer", "config", "score", "priority", "tokens", "flagged"),
    *("_input_hash", "_task_hash", "_view_id", "_timestamp", "_annotator_id", "_session_id"),
)


def adapt(table: Table) -> Table | None:
    columns = set(table.columns)
    if "_input_hash" not in columns and not {"options", "accept"} <= columns and not _is_binary(table):
        return None

    @cache
    def gathered() -> dict[Any, Annotations]:
        """The whole file's answers, by text. A later answer to the same question replaces an earlier one."""
        said: dict[Any, dict[str | None, dict[LabelPath, bool] | None]] = defaultdict(dict)
        for row in converted(table.rows(), TOOL, _read_task):
            if isinstance(row, Row) and row.cells[_ANSWERS] is not None:
                key, who, answers = row.cells[_ANSWERS]
                earlier = said[key].get(who)
                said[key][who] = earlier if answers is None else (earlier or {}) | answers
        return {key: Annotations(_annotation(*pair) for pair in people.items()) for key, people in said.items()}

    def rows() -> Rows:
        seen = set()
        for row in converted(table.rows(), TOOL, _read_task):
            if not isinstance(row, Row):
                yield row
            elif (key := row.cells.pop("_input_hash")) not in seen:
                seen.add(key)
                yield replace(row, cells=row.cells | {_ANSWERS: gathered().get(key, Annotations())})

    own = [name for name in table.columns if name not in _TASK]
    return replace(table, columns=[*own, _ANSWERS], rows=rows, tool=TOOL, label_columns=(_ANSWERS,))


def _is_binary(table: Table) -> bool:
    if not {"label", "answer"} <= set(table.columns):
        return False
    return all(cells.get("answer") in ("accept", "reject", "ignore", None) for cells in table.sample)


def _read_task(task: Cells) -> Cells:
    # All of the document counts, since two can share a hash of 32 bits. A binary task's `meta` changes with its label.
    key = hash(repr((task.get("_input_hash"), without(task, (*_TASK, "meta", "spans") if "label" in task else _TASK))))
    who, answer = as_text(task.get("_annotator_id") or task.get("_session_id")) or None, task.get("answer")
    who = None if who and _SESSION_TIME.search(who) else who
    answers: dict[LabelPath, bool] | None = None
    if answer == "accept" and ("options" in task or "accept" in task):
        chosen = list(map(as_text, task.get("accept") or ()))
        names = {as_text(option["id"]): _option_name(option) for option in task.get("options") or ()}
        answers = {parse_path(names.get(each, each)): each in chosen for each in (*names, *chosen)}
    elif answer in ("accept", "reject") and task.get("label") not in (None, ""):
        answers = {parse_path(as_text(task["label"])): answer == "accept"}
    said = (key, who, answers) if answers is not None or answer == "ignore" else None
    return without(task, _TASK) | {"_input_hash": key, _ANSWERS: said}


def _option_name(option: Cells) -> str:
    """Prodigy's own models learn the id, but a mere number names nothing."""
    name = as_text(option["id"])
    return as_text(option.get("text")) or name if name.lstrip("-").isdigit() else name


def _annotation(who: str | None, answers: dict[LabelPath, bool] | None) -> Annotation:
    if answers is None:
        return Annotation(state=State.SKIPPED, annotator=who)
    yes, no = (tuple(path for path, answer in answers.items() if path and answer is wanted) for wanted in (True, False))
    return Annotation(yes, annotator=who, no=no)
