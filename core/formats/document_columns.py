"""The columns that tell which rows are one document, in a table with a row for each label."""

import re
from collections.abc import Sequence

from rubricator.core.formats.column_contents import Sample, filled_values, holds_ids
from rubricator.core.formats.column_guess import ID_HEADING
from rubricator.core.formats.read_options import Columns, ReadOptions
from rubricator.core.formats.text_headings import heading_words

_RATER = re.compile(r"\b(annotator|rater|coder|worker|labell?er|screener)", re.IGNORECASE)  # then a row is one opinion
_DOCUMENT = re.compile(
    r"(do[ck]ument|doc|file|datei|interview|transcript|media) ?(name|title|id)?|nom du document|nombre del documento"
)
_POSITION = re.compile(
    r"(begin|beginning|start|end|anfang|ende|début|fin|comienzo|final|paragraph|absatz|line|offset|position|pos[01]?)"
    r"( (position|offset|char|index|line))?|excerpt (range|start|end)|char (start|end)"
)
_PLACE = re.compile(r"\d{1,9}(\s*(:|-|–|\|)\s*\d{1,9})?|\d\d?:\d\d:\d\d[.,]\d+")  # 12, 3: 140, 10-52 or 0:01:07.5
_WHOSE = re.compile(r"(respondent|participant|speaker|person|case|question)( (id|name|number|no))?|do[ck]ument ?gr\w+")


def document_columns(
    headings: Sequence[str], columns: Columns, options: ReadOptions, sample: Sample
) -> tuple[str, ...]:
    """The id, or a column such as `ticket_id`, or a passage's document and position. Equal texts are not enough."""
    if any(map(_RATER.search, headings)):
        return ()
    if columns.id:
        return (columns.id,)
    others = [name for name in headings if name not in (*columns.text, *columns.labels)]
    ids = filter(ID_HEADING.fullmatch, others if options.id_column is None else ())
    own_id = next((name for name in ids if holds_ids(name, columns.text, sample)), None)
    found = (own_id,) if own_id else _place_of_passage(others, columns.text, sample)
    # The same words from another person, or to another question, are another document.
    whose = [name for name in _headed(_WHOSE, others) if len(filled_values(name, sample)) == len(sample)]
    return tuple(dict.fromkeys([*found, *whose])) if found else ()


def _place_of_passage(names: Sequence[str], text: Sequence[str], sample: Sample) -> tuple[str, ...]:
    """As MAXQDA and Dedoose write it. A position must mostly tell one passage, as a paragraph's number does."""
    documents = _headed(_DOCUMENT, names)[:1]
    values = {name: filled_values(name, sample) for name in _headed(_POSITION, names)}
    positions = [name for name, found in values.items() if found and all(map(_PLACE.fullmatch, found))]
    place = (*documents, *positions)

    def different(*columns: str) -> int:
        return len({tuple(str(cells.get(name)) for name in columns) for cells in sample})

    return place if documents and positions and 2 * different(*place) > different(*place, *text) else ()


def _headed(pattern: re.Pattern[str], names: Sequence[str]) -> list[str]:
    return [name for name in names if pattern.fullmatch(heading_words(name))]
