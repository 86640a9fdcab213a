"""Bringing files into the open project, and writing its work out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from rubricator.app.dialogs.export import Export, ExportDialog, Scope
from rubricator.app.dialogs.files import DOCUMENT_FILES, choose_files, choose_folder, choose_new_file, local_paths
from rubricator.app.dialogs.importing import ImportDialog
from rubricator.app.dialogs.messages import ask, show_import_report
from rubricator.app.dialogs.progress import run_edit
from rubricator.app.dialogs.report import ReportDialog
from rubricator.app.session.import_controller import Arrival
from rubricator.app.session.next_step import StepKind
from rubricator.app.session.session import Session
from rubricator.app.threads.worker import Worker
from rubricator.app.wording.imports import import_notes, import_summary, notes_when_read_alike
from rubricator.app.wording.non_answers import left_out_of_export
from rubricator.app.wording.phrases import export_summary, labels_imported, undecided_note
from rubricator.core.domain.filters import Filter
from rubricator.core.domain.questions import FIRST_QUESTION
from rubricator.core.domain.row_links import TreatAs, UnclearFile
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.formats import WRITERS
from rubricator.core.formats.input_file import InputFile
from rubricator.core.formats.label_file import is_label_tree, read_label_file
from rubricator.core.formats.source import Origin, Selection, Source
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import read_like_earlier
from rubricator.core.io.original_export import export_original
from rubricator.core.io.question_readings import readings_of
from rubricator.core.report.writing import HTML, WORD, ReportProposal, propose_report, write_report
from rubricator.core.results.quotations import Quotation
from rubricator.core.search.document_search import find_documents
from rubricator.core.store.import_report import ImportReport
from rubricator.core.util.progress import Progress


class ImportExport:
    def __init__(self, window: QWidget, worker: Worker) -> None:
        self._window, self._worker = window, worker

    def choose_files(self, session: Session) -> None:
        choose_files(self._window, "Import documents", DOCUMENT_FILES, lambda paths: self.import_files(session, paths))

    def choose_folder(self, session: Session) -> None:
        choose_folder(self._window, "Import a folder", lambda folder: self.import_files(session, [folder]))

    def paste(self, session: Session) -> None:
        """Files that were copied, or text: rows from a spreadsheet, paragraphs, or lines."""
        copied = QGuiApplication.clipboard().mimeData()
        text = copied.text().strip("\r\n") if copied else ""
        if copied and (paths := local_paths(copied)):
            self.import_files(session, paths)
        elif text.strip():
            kind = (
                "csv"
                if "\t" in text.partition("\n")[0].strip()
                else "paragraphs"
                if "\n\n" in text.replace("\r", "")
                else "lines"
            )
            self._preview(session, InputFile.holding("pasted text", text.encode(errors="replace")), (), kind)
        else:
            session.status_message.emit("There is no text on the clipboard. Copy some, and paste again.")

    def import_files(self, session: Session, paths: Sequence[Path]) -> None:
        """Label trees come in at once. Then there is one preview for each table, and one for all the documents."""
        for path in paths:
            if is_label_tree(path):
                self.import_labels(session, path)
        self._preview_next(session, Selection.grouped([path for path in paths if not is_label_tree(path)]))

    def import_labels(self, session: Session, path: Path) -> None:
        def add(_progress: Progress) -> str:
            codebook = read_label_file(path)
            return labels_imported(session.project.labels.add_all(codebook, path.name), codebook)

        session.writes.submit(add, session.status_message.emit)

    def choose_export(self, session: Session, *, selected: bool = False) -> None:
        browser = session.browser
        scopes: dict[str, Scope] = {"All": None}
        if browser.filter.narrows:
            scopes["Those that match the filter in Browse"] = browser.filter
        if selected:
            scopes = {f"The {browser.selected_count:,} selected": browser.selected_ids(), **scopes}
        has_model = session.model is not None and not session.is_blind
        tables = [each.name for each in session.project.imports.all() if each.layout]
        dialog = ExportDialog(
            self._window,
            session.project.name,
            scopes,
            has_model=has_model,
            table_name="".join(tables[-1:]),
            has_several_questions=session.has_several_questions,
        )
        dialog.chosen.connect(lambda chosen: self._export(session, chosen))
        dialog.open()

    def choose_report(self, session: Session) -> None:
        def show(proposal: ReportProposal) -> None:
            ReportDialog(self._window, proposal, partial(self._save_report, session, proposal)).open()

        run_edit(
            self._window,
            session.writes,
            "Report",
            partial(propose_report, session.project, session.results.choices),
            show,
        )

    def _save_report(
        self,
        session: Session,
        proposal: ReportProposal,
        ending: str,
        best_rating: str,
        tables: list[Breakdown],
        quotations: list[Quotation],
    ) -> None:
        session.results.say_best(best_rating)
        proposal = replace(proposal, choices=session.results.choices)

        def write(path: Path, progress: Progress) -> None:
            write_report(proposal, path, progress, tables, quotations, partial(session.scoring.scoring_aside, progress))

        def done(path: Path) -> None:
            session.status_message.emit(f"Wrote {path}.")
            session.guide.passed(StepKind.REPORT, path)

        def chosen(path: Path) -> None:
            run_edit(self._window, session.writes, "Report", partial(write, path), lambda _: done(path))

        choose_new_file(
            self._window, "Save a report", f"{session.project.name} report", ending[1:], chosen, [WORD, HTML]
        )

    def import_again(self, session: Session) -> None:
        """With the questions that it was spared. It is first undone, if it is the last edit."""
        if arrival := session.imports.arrival:
            last = session.state.undo
            if last and last.id == arrival.entry_id:
                session.history.undo(even_an_import=True)
            session.imports.announce(None)
            session.writes.submit(lambda _: None, lambda _: self._preview(session, arrival.origin, ()))

    def _preview_next(self, session: Session, waiting: Sequence[Path | Selection]) -> None:
        """A table with the headings of an earlier one needs no questions but who gave its labels."""

        def look() -> tuple[Source, list[str]] | None:
            alike = read_like_earlier(session.project, waiting[0])
            shown = alike and readings_of(session.project.question(FIRST_QUESTION), alike[0]).shown
            return (alike[0], notes_when_read_alike(shown, alike[1])) if alike and shown else None

        def go_on(alike: tuple[Source, list[str]] | None) -> None:
            if not alike:
                self._preview(session, waiting[0], waiting[1:])
                return
            take = partial(self._import, session, waiting[0], waiting[1:], *alike)
            if alike[0].columns.labels and not session.question.is_first:  # they may be for either question
                self._preview(session, waiting[0], waiting[1:])
            elif alike[0].has_unsigned_labels:
                ask(
                    self._window,
                    f"Who gave the labels in {alike[0].name}?\n\nPeople's labels count as answers, and the model "
                    "learns from them. Those of a model or a script become machine labels.",
                    {"&People": take, "A &model or a script": partial(take, machine=True)},
                )
            else:
                take()

        if waiting:
            session.read(look, go_on)

    def _preview(
        self, session: Session, origin: Origin, waiting: Sequence[Path | Selection], format_name: str | None = None
    ) -> None:
        dialog = ImportDialog(self._window, self._worker, origin, session, format_name)
        dialog.chosen.connect(lambda source, *said: self._import(session, origin, waiting, source, [], *said))
        dialog.open()

    def _import(
        self,
        session: Session,
        origin: Origin,
        waiting: Sequence[Path | Selection],
        source: Source,
        notes: list[str],
        treat_as: str | None = None,
        machine: bool = False,
        question_id: int = FIRST_QUESTION,
    ) -> None:
        def arrival_of(report: ImportReport) -> Arrival:
            # Without a trained model, this is the project's first file and not next month's.
            model = session.project.models.active()
            own = report.questions.get(session.project.question_id)
            ids = own.id_range if own else report.id_range
            count = session.imports.count_unlabelled(ids) if ids and model and model.examples else 0
            return Arrival(origin, report.entry_id, ids, count, [*import_notes(report), *notes])

        def done(report: ImportReport) -> None:
            session.status_message.emit(import_summary(report))
            session.read(lambda: arrival_of(report), session.imports.announce)
            self._preview_next(session, waiting)
            if (
                report.rejected
                or report.conflicts
                or not (report.added or any(each.added for each in report.questions.values()))
            ):
                show_import_report(self._window, report)

        def ask_what_it_is(unclear: UnclearFile) -> None:
            again = partial(
                self._import, session, origin, waiting, source, notes, machine=machine, question_id=question_id
            )
            ask(
                self._window,
                f"{unclear.finding}\n\nIf its rows are new, all of them are added. If it is an update, it corrects the "
                "rows that the project has, and adds only the others. You can undo either.",
                {"Add as new rows": partial(again, TreatAs.NEW), "Update earlier rows": partial(again, TreatAs.UPDATE)},
            )

        session.imports.take(source, done, treat_as, ask_what_it_is, machine=machine, question_id=question_id)

    def _export(self, session: Session, chosen: Export) -> None:
        def write(progress: Progress) -> tuple[int, int | None]:
            ids = (
                find_documents(session.project, chosen.scope, progress)
                if isinstance(chosen.scope, Filter)
                else chosen.scope
            )
            count = (partial(export_original, wide=chosen.is_wide) if chosen.is_original else export_file)(
                session.project,
                chosen.path,
                chosen.format_name,
                predictions=chosen.predictions,
                progress=progress,
                document_ids=ids,
                masked=chosen.is_masked,
            )
            return count, session.project.rows.counts().rows if chosen.is_original and ids is None else None

        def done(counts: tuple[int, int | None]) -> None:
            writer = WRITERS[chosen.format_name]
            session.guide.passed(StepKind.EXPORT)
            wrote = export_summary(counts[0], chosen.path, writer.companion_of(chosen.path), counts[1])
            session.status_message.emit(f"{wrote} The format is {writer.title}.")
            set_aside = session.project.documents.count_set_aside() if chosen.scope is None else 0
            notes = (undecided_note(writer, session.state.counts), left_out_of_export(set_aside))
            if not chosen.is_original and (note := " ".join(filter(None, notes))):
                session.status_message.emit(f"{wrote} {note}")

        run_edit(self._window, session.writes, "Export", write, done)
