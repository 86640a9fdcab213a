"""References as a table. Every format first gives its fields the tags of RIS, so that all have the same columns."""

from collections.abc import Callable, Iterable
from typing import Any

from rubricator.core.formats.record import Row, RowProblem, Rows, Table, columns_of, sample_of
from rubricator.core.formats.text_file import TextFile
from rubricator.core.formats.tools import screening
from rubricator.core.util.errors import RubricatorError

Fields = list[tuple[str, str]]
Reference = tuple[int, Fields] | RowProblem  # with the number of its first line

OWN = "Rubricator "  # starts the notes and keywords that an export adds
_ALSO_CALLED = {"title": "primary_title", "abstract": "notes_abstract"}
_TEXT_TAGS = ("TI", "T1", "AB", "N2")


def reference_table(
    references: Callable[[], Iterable[Reference]], if_none: str, text: TextFile | None, notes: tuple[str, ...] = ()
) -> Table:
    """`if_none` is the error for a file without references."""

    def row(number: int, fields: Fields) -> Row | RowProblem:
        try:
            fault = text and text.fault_in("".join(name + value for name, value in fields))
            return RowProblem(number, fault) if fault else Row(number, _cells(fields))
        except RubricatorError as error:
            return RowProblem(number, str(error))

    def rows() -> Rows:
        return (each if isinstance(each, RowProblem) else row(*each) for each in references())

    if next(rows(), None) is None:
        raise RubricatorError(if_none)
    return Table(
        list(dict.fromkeys([*_ALSO_CALLED, screening.DECISION, *columns_of(sample_of(rows()))])),
        rows,
        encoding=text.encoding if text else None,
        text_columns=tuple(_ALSO_CALLED),
        label_columns=(screening.DECISION,),
        notes=notes,
        added_columns={screening.DECISION: "notes"},
    )


def pairs(written: str) -> dict[str, str]:
    """A table of tags, from 'own:RIS own:RIS'."""
    return {own: ris for own, _, ris in (pair.rpartition(":") for pair in written.split())}


def _cells(fields: Fields) -> dict[str, Any]:
    """Under the names that rispy and ASReview give the tags. A tag that recurs, or has no name, holds a list."""
    from rispy import LIST_TYPE_TAGS, TAG_KEY_MAPPING

    by_tag: dict[str, list[str]] = {}
    for tag, value in fields:
        if not (tag in ("N1", "KW") and value.startswith(OWN)):
            by_tag.setdefault("further ids" if tag == "ID" and tag in by_tag else tag, []).append(value)
    cells: dict[str, Any] = {}
    for tag, values in by_tag.items():
        name = tag if tag == "UK" else TAG_KEY_MAPPING.get(tag, tag)  # UK is rispy's own word for an unknown tag
        if tag in _TEXT_TAGS:  # a second one is a subtitle, a further paragraph or a translation
            cells[name] = " ".join(dict.fromkeys(filter(None, values)))
        else:
            cells[name] = values[0] if len(values) == 1 and name != tag and tag not in LIST_TYPE_TAGS else values
    for name, other in _ALSO_CALLED.items():
        if not cells.get(name) and other in cells:
            cells[name] = cells.pop(other)
    return cells | {screening.DECISION: screening.decisions_in([value for tag, value in fields if tag == "N1"])}
