"""Importing a file: every guess can be changed, and the result is shown before anything is stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QRadioButton, QWidget

from rubricator.app.dialogs.form import FormDialog
from rubricator.app.dialogs.importing.settings import ReadingSettings
from rubricator.app.dialogs.importing.tables import ColumnRoles, TablePreview
from rubricator.app.session.session import Session
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.app.widgets.common import STRETCH, ElidedLabel, frame, one_line, plain_label, plain_tooltip, row
from rubricator.app.wording.phrases import count_of
from rubricator.app.wording.questions import new_questions_note
from rubricator.app.wording.remedies import for_window
from rubricator.core.domain.labels import LabelTree, format_path, path_key
from rubricator.core.domain.row_links import TreatAs
from rubricator.core.formats.headings import listed
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import Record, RowProblem
from rubricator.core.formats.source import Origin, Source
from rubricator.core.io.importing import ImportPreview, preview, survey
from rubricator.core.io.question_readings import Readings, readings_of
from rubricator.core.util.progress import Progress, Step

T = TypeVar("T")

_PREVIEW_ROWS = 30
_MOST_NOTES = 8
_TREATMENTS = {
    "Compared with the earlier rows": None,
    "All new, even those that look like earlier ones": TreatAs.NEW.value,
    "An update of earlier rows": TreatAs.UPDATE.value,
}


@dataclass(frozen=True)
class _Look:
    source: Source
    readings: Readings
    notes: list[str]
    first_cells: list[dict[str, Any]]
    first_records: list[Record | RowProblem]
    open_answers: list[str]  # the columns that may each become a question
    tree: LabelTree  # this and the next are of the question that is shown
    single_label: bool


class ImportDialog(FormDialog):
    # A Source; what the person says that it is; whether its labels are a model's; the id of the question they are for.
    chosen = Signal(object, object, bool, int)

    def __init__(
        self,
        parent: QWidget,
        worker: Worker,
        path: Origin,
        session: Session,
        format_name: str | None = None,
    ) -> None:
        super().__init__(parent, "Import documents", "Import")
        self._worker, self._path, self._project, self._tree = worker, path, session.project, session.tree
        self._questions, has_rows = session.state.questions, bool(session.state.counts.documents)
        self._may_separate = not (has_rows or session.has_several_questions or session.share_of)
        self._source: Source | None = None
        self._reading = LatestTask()
        self.settings, self.roles, self.preview = ReadingSettings(format_name), ColumnRoles(), TablePreview()
        self.summary, self.new_labels = plain_label(wrap=True), ElidedLabel(look="muted")
        self.treat_as = QComboBox()
        self.treat_as.setAccessibleName("Its rows are")
        for text, value in _TREATMENTS.items():
            self.treat_as.addItem(text, value)
        relation = frame(row(plain_label("Its rows are", "muted"), self.treat_as, STRETCH))
        self.by_people = QRadioButton("People who read the documents")
        self.by_machine = QRadioButton("A model or a script")
        self.by_people.setChecked(True)
        self.by_machine.toggled.connect(lambda: self._show_survey(self._found) if self._found else None)
        self._found: ImportPreview | None = None
        self._new_questions: Sequence[str] = ()
        self._who = frame(
            row(plain_label("Who gave these labels?", "heading"), 8, self.by_people, self.by_machine, STRETCH)
        )
        self.separate = QCheckBox()
        self.separate.clicked.connect(self._separate_clicked)
        self._is_separate: bool | None = None  # until the person says
        self.question = QComboBox()
        self.question.setAccessibleName("Its labels are for")
        for each in self._questions:
            self.question.addItem(one_line(each.name, 60), each.id)
        self.question.setCurrentIndex(self._questions.index(session.question))
        self.question.currentIndexChanged.connect(self._read_afresh)
        self._whose = frame(row(plain_label("Its labels are for", "muted"), self.question, STRETCH))
        heading = plain_label("The first rows, as they will be stored", "heading")
        self.lay_out(
            ElidedLabel(one_line(path.name), "title"),
            self.settings,
            self.roles,
            self.separate,
            2,
            heading,
            self.preview,
            self._who,
            self.summary,
            self.new_labels,
            row(relation, self._whose),
        )
        relation.setVisible(has_rows)
        for part in (self._who, self._whose, self.separate):
            part.hide()
        self.resize(1040, 640)
        self.settings.file_changed.connect(self.roles.forget)
        for changed in (self.settings.file_changed, self.settings.labels_changed, self.roles.changed):
            changed.connect(self._read)
        self._read()

    def submit(self) -> None:
        if source := self._source:
            self.accept()
            self.chosen.emit(source, self.treat_as.currentData(), self._is_by_machine, self.question.currentData())

    @property
    def _is_by_machine(self) -> bool:
        return self.by_machine.isChecked() and not self._who.isHidden()

    def done(self, result: int) -> None:
        self._reading.drop()
        super().done(result)

    def _run(self, work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
        self._reading.start(self._worker, work, done, self._show_failure, self._show_step)

    def _read(self) -> None:
        options = ReadOptions(**self.settings.chosen(), **(roles := self.roles.chosen()))
        project, is_separate = self._project.question(self.question.currentData()), self._is_separate

        def look(progress: Progress) -> _Look:
            progress(Step("Reading"))
            source = Source(self._path, options)
            offered = source.open_answers if self._may_separate and source.source_layout else []
            if len(offered) > 1 and not roles and (source.seems_a_survey if is_separate is None else is_separate):
                source = source.with_separate_questions()
            readings = readings_of(project, source)
            own = project.question(readings.shown_question)
            shown, cells = readings.shown, source.table.sample[:_PREVIEW_ROWS]
            records = preview(shown, _PREVIEW_ROWS, own.single_label, progress) if shown.columns.text else []
            notes = [*readings.notes, *shown.guesses]
            return _Look(source, readings, notes, cells, records, offered, own.tree(), own.single_label)

        self._source = self._found = None
        self.go.setEnabled(False)
        self.new_labels.clear()
        self._run(look, self._show_look)

    def _show_look(self, look: _Look) -> None:
        source, self._tree = look.readings.shown, look.tree
        self.settings.show_guesses(source)
        if not self.roles.boxes:
            self.roles.show_columns(source, look.first_cells)
        answers = listed(look.open_answers, among=source.table.columns).replace("&", "&&")
        self.separate.setText(f"Make a &question of each column of open answers: {answers}")
        self.separate.setChecked(bool(source.question_columns))
        self.separate.setVisible(len(look.open_answers) > 1)
        has_labels = bool(source.columns.labels or source.is_given_back) and not source.given_back_for
        self._whose.setVisible(len(self._questions) > 1 and has_labels)
        self._new_questions = look.readings.new_columns
        self.preview.show_rows(look.first_records)
        self._who.setVisible(source.has_unsigned_labels)
        self.summary.clear()
        if not source.columns.text:
            candidates = "".join(reader.choice.candidates for reader in source.first_readers[:1])
            self.show_problem(f"Choose the column that holds the text. {candidates}".strip())
            return
        self.show_problem("\n".join(map(for_window, look.notes[:_MOST_NOTES])))
        self._source = look.source
        self.go.setEnabled(True)
        self._run(lambda progress: survey(source, look.single_label, progress), self._show_survey)

    def _separate_clicked(self, is_checked: bool) -> None:
        self._is_separate = is_checked
        self._read_afresh()

    def _read_afresh(self) -> None:
        self.roles.forget()
        self._read()

    def _show_step(self, step: Step) -> None:
        self.summary.setText(f"{step.stage}… {f'{step.done / step.total:.0%}' if step.total else ''}")

    def _show_survey(self, found: ImportPreview) -> None:
        every = {
            path_key(path[:depth]): path[:depth] for path in reversed(found.labels) for depth in range(len(path), 0, -1)
        }
        new = sorted(format_path(path) for path in every.values() if not self._tree.find(path))
        problems = f", and {len(found.rejected):,} that will be rejected" if found.rejected else ""
        blank = f" {count_of(found.blank, 'row')} with no text will be kept too." if found.blank else ""
        self._found, reviewed = found, 0 if self._is_by_machine else found.reviewed
        by_machine = found.by_machine + found.reviewed - reviewed
        said = {f"{reviewed:,} of them will count as reviewed.": reviewed}
        said[f"{by_machine:,} will get machine labels, which train no model."] = by_machine
        labelled = " ".join(sentence for sentence, count in said.items() if count) or "None has labels yet."
        said_of_all = f"{count_of(found.documents, 'document')}{problems}. {labelled}{blank}"
        self.summary.setText(" ".join(filter(None, [said_of_all, new_questions_note(self._new_questions)])))
        self.new_labels.setText(
            one_line(f"{count_of(len(new), 'label')} will be created: {', '.join(new[:100])}", 600)
            if new
            else "No label will be created." * any(said.values())
        )
        self.new_labels.setToolTip(plain_tooltip(", ".join(new[:100])))

    def _show_failure(self, error: Exception) -> None:
        if not self._source:
            self.preview.setRowCount(0)
        self._source = None
        self.go.setEnabled(False)
        self.summary.clear()
        self.show_problem(error)
