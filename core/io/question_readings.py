"""How one file is read for a project with several questions: once for its rows, and once for each question's labels."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from rubricator.core.domain.questions import FIRST_QUESTION, Question, name_from_heading, name_key
from rubricator.core.formats.headings import column_key, listed
from rubricator.core.formats.record import Record
from rubricator.core.formats.source import Source
from rubricator.core.project import Project
from rubricator.core.util.errors import Remedy, RubricatorError

_SAMPLE = 100  # rows

Columns = tuple[str, ...]


@dataclass(frozen=True)
class Readings:
    rows: Source | None  # None if it is not the project's table, and only has one question's texts
    has_first_labels: bool = True  # the rows are read with the first question's labels
    answers: list[tuple[Question, Source]] = field(default_factory=list)  # for the other questions
    notes: list[str] = field(default_factory=list)
    new_columns: Columns = ()  # each becomes a question
    refusal: RubricatorError | None = None  # why it cannot be imported, though it can be shown

    @property
    def shown(self) -> Source:
        """The one that the person should be told of."""
        return self.rows if self.rows and self.has_first_labels else self.answers[0][1]

    @property
    def shown_question(self) -> int:
        return FIRST_QUESTION if self.rows and self.has_first_labels else self.answers[0][0].id


def readings_of(project: Project, source: Source) -> Readings:
    """The file's labels are for the project's current question, unless its columns say whose they are."""
    first, *further = project.questions.all()
    if not (further or source.given_back_for):
        return Readings(source, new_columns=source.question_columns)
    headings = {column_key(name): name for name in source.table.columns}

    def found(columns: Columns) -> Columns:
        return tuple(headings[key] for key in map(column_key, columns) if key in headings)

    own = {each.id: found(each.columns) for each in further if each.columns}
    named = (each for each in further if source.options.text_columns and own.get(each.id) == source.columns.text)
    asked = next(named, first) if (current := project.questions.current()).is_first else current
    exported = None if source.source_layout else _exported_from(project, source, further, own)
    if exported and exported != asked:
        note = f"{source.name} has the texts of the question {listed([exported.name])}, so its labels go there."
        return Readings(None, False, [(exported, source)], [note])
    earlier = next((found(each) for each in project.questions.first_columns() if len(found(each)) == len(each)), ())
    taken = tuple(name for columns in own.values() for name in columns)
    new = tuple(name for name in source.question_columns if name not in (*taken, *earlier))
    text = _first_text(source, earlier, taken + new)
    if asked.columns and not (own[asked.id] and text) and not source.given_back_for:
        return Readings(None, False, [(asked, _reading(source, own[asked.id] or source.columns.text, ()))])
    notes = [
        f"{source.name} has no column {listed(each.columns)}, so the question {listed([each.name])} gets nothing "
        "from it. If that column has another heading there, change the heading and import the file again."
        for each in further
        if each.columns and not own[each.id]
    ]
    rows = _reading(source, text, taken + new)
    if taken and not rows.columns.text and (lacking := project.questions.columns_of(first)):
        said = (
            f"{source.name} has no column {listed(lacking)}, which the first question reads. If nobody answered it, "
            "add an empty column with that heading. If it has another heading there, name that column."
        )
        return Readings(rows, refusal=RubricatorError(said, remedy=Remedy.NAME_TEXT_COLUMN))
    if source.given_back_for:
        whose = _given_back(source.given_back_for, [first, *further])
        coming = {name_key(name_from_heading(name)) for name in new}
        notes += [
            f"The labels of {listed([name])} are not read, because the project has no such question. "
            "Add that question, and import the file again."
            for name in source.given_back_for
            if name not in whose.values() and name_key(name) not in coming
        ]
        answers = [
            (each, source.with_options(text_columns=own.get(each.id, text), label_columns=(), question=whose[each.id]))
            for each in further
            if each.id in whose and own.get(each.id, text)
        ]
        return Readings(rows.with_options(question=whose.get(first.id, "")), True, answers, notes, new)
    if asked.is_first:
        return Readings(rows, True, [], notes, new)
    # A column that has held the first question's labels must not be overwritten with this one's.
    used = {name for each in project.questions.layouts() for name in each.columns.labels}
    left_out = (*source.options.left_out, *(name for name in source.columns.labels if name in used))
    answers = [(asked, _reading(source, own.get(asked.id, text), (*text, *taken, *new)))]
    return Readings(
        rows.with_options(label_columns=(), left_out=left_out, question=asked.name), False, answers, notes, new
    )


def _exported_from(
    project: Project, source: Source, further: list[Question], own: dict[int, Columns]
) -> Question | None:
    """The question with its own column whose documents the file has. Their ids are the first question's too."""
    lacking = [each for each in further if each.columns and not own[each.id]]
    records = islice(source.records(), _SAMPLE) if lacking and source.columns.text else ()
    sample = {(each.id, each.text) for each in records if isinstance(each, Record) and each.id}

    def held(question_id: int) -> int:
        named = project.question(question_id).documents.named([own_id for own_id, _ in sample])
        return len(sample & {(each.external_id, each.text) for each in named})

    return next((each for each in lacking if held(each.id) > max(len(sample) / 2, held(FIRST_QUESTION))), None)


def _first_text(source: Source, earlier: Columns, taken: Columns) -> Columns:
    """The first question's columns in that file. `taken` are those that other questions read."""
    text = source.columns.text if set(taken).isdisjoint(source.columns.text) else ()
    if text and (source.options.text_columns or not source.source_layout):
        return text
    return earlier or text or source.with_options(text_columns=None, question_columns=taken).columns.text


def _reading(source: Source, text: Columns, others: Columns) -> Source:
    """With that text. `others` are the columns that other questions read."""
    changed: dict[str, Any] = {"question_columns": tuple(name for name in others if name not in text)}
    if text != source.columns.text:
        changed |= {"text_columns": text or None, "id_column": source.columns.id or source.options.id_column}
    return source.with_options(**changed)


def _given_back(names: list[str], questions: list[Question]) -> dict[int, str]:
    """By question, its name in the file's headings. One that was renamed since is known by its place."""
    by_key = {name_key(name): name for name in names}
    whose = {each.id: by_key[name_key(each.name)] for each in questions if name_key(each.name) in by_key}
    if len(names) == len(questions) or not whose:
        for name, each in zip(names, questions[: len(questions) if len(names) == len(questions) else 1], strict=False):
            if name not in whose.values():
                whose.setdefault(each.id, name)
    return whose
