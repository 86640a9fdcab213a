"""Screening decisions, as ASReview and Rayyan leave them in a table or in a reference's notes."""

import re
from dataclasses import replace
from typing import Any

from rubricator.core.domain.documents import State
from rubricator.core.formats.cells import split_labels
from rubricator.core.formats.headings import column_key
from rubricator.core.formats.record import Annotation, Annotations, Table
from rubricator.core.formats.tools.adapting import Cells, converted
from rubricator.core.util.errors import RubricatorError

DECISION = "screening"
RELEVANT, IRRELEVANT = "relevant", "irrelevant"
ASREVIEW_NOTE = re.compile(r"ASReview_(relevant|irrelevant|not_seen)\b")
OWN_NOTE = "Rubricator decision: "
_RAYYAN_NOTE = re.compile(r"RAYYAN-INCLUSION:\s*\{(.*?)\}")
_RAYYAN_VOTE = re.compile(r'"([^"]*)"\s*=>\s*"(\w+)"')
_INCLUDED = re.compile(r"asreview_label|((final|label)_)?included|included_(label|final|flag)")
_ANSWERS = dict.fromkeys(("1", "1.0", "true", "yes", "included"), RELEVANT)
_ANSWERS |= dict.fromkeys(("0", "0.0", "false", "no", "excluded"), IRRELEVANT)
_ANSWERS |= dict.fromkeys(("", "none", "nan", "na", "n/a", "-1", "-1.0"), "")


def adapt(table: Table, named: tuple[str, ...] | None = None) -> Table | None:
    """The decisions become a column of their own, so the person's table comes back as it was."""
    by_key = {column_key(name): name for name in table.columns}
    if table.label_columns is not None or DECISION in by_key or (named is None and by_key.keys() & {"label", "labels"}):
        return None
    notes = by_key.get("notes", "")
    has_notes = any(decisions_in(cells.get(notes)) or "rayyan-" in str(cells.get("key")) for cells in table.sample)
    included = [
        name
        for key, name in sorted(by_key.items())
        if _INCLUDED.fullmatch(key)
        and by_key.keys() & {"title", "abstract", "primary_title"}
        and sum(_written(cells.get(name)) in _ANSWERS for cells in table.sample) > len(table.sample) / 2
    ]
    if not included and not (notes and has_notes):
        return None
    source = notes if not included or (has_notes and notes in (named or ())) else included[0]

    def convert(cells: Cells) -> Cells:
        cell = cells.get(source)
        if source != notes and _written(cell) not in _ANSWERS:
            raise RubricatorError(f"'{_written(cell)[:40]}' in '{source}', which takes 1 or 0")
        return cells | {DECISION: decisions_in(cell) if source == notes else _decided(_ANSWERS[_written(cell)])}

    note = f"The screening decisions in '{source}' become the labels {RELEVANT} and {IRRELEVANT}."
    return replace(
        table,
        columns=[*table.columns, DECISION],
        rows=lambda: converted(table.rows(), "a screening tool", convert),
        label_columns=(DECISION,),
        added_columns={DECISION: source},
        notes=(*table.notes, note) if named in (None, (notes,), (DECISION,)) else table.notes,
    )


def decisions_in(notes: Any) -> Annotations:
    """Rubricator's own note is the latest word. Rayyan names each screener, whose "Maybe" becomes a skip."""
    written = "\n".join(map(str, notes)) if isinstance(notes, list) else str(notes)
    if own := re.search(f"^{OWN_NOTE}(.*)", written, re.MULTILINE):
        return Annotations([Annotation(split_labels(own[1]))])
    if (screened := ASREVIEW_NOTE.search(written)) and screened[1] in (RELEVANT, IRRELEVANT):
        return _decided(screened[1])
    votes = _RAYYAN_VOTE.findall("".join(_RAYYAN_NOTE.findall(written)))
    return Annotations(
        Annotation(((label,),), annotator=who or None)
        if (label := _ANSWERS.get(vote.lower()))
        else Annotation(state=State.SKIPPED, annotator=who or None)
        for who, vote in votes
    )


def _written(cell: Any) -> str:
    return str(cell).strip().lower()


def _decided(label: str) -> Annotations:
    return Annotations([Annotation(((label,),))] if label else [])
