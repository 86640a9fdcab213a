"""The batch on screen, and the exceptions that a person has marked in it."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from PySide6.QtCore import QObject, Signal

from rubricator.app.session.encoder_loader import EncoderLoader
from rubricator.app.session.write_queue import WriteQueue
from rubricator.app.threads.latest_task import LatestTask
from rubricator.app.threads.worker import Worker
from rubricator.app.wording.phrases import count_of
from rubricator.app.wording.remedies import for_window
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.context import context_of
from rubricator.core.domain.documents import Document
from rubricator.core.domain.labels import LabelTree
from rubricator.core.inference.evidence import WordWeight
from rubricator.core.project import Project
from rubricator.core.review.batch_turns import labels_done
from rubricator.core.review.batches import BATCH_SIZE, Batch, BatchHistory, BatchSource, plan_batch, save_batch
from rubricator.core.scoring.scorer import Scorer
from rubricator.core.store.copies import Coverage
from rubricator.core.store.journal import Entry
from rubricator.core.store.models import ModelInfo
from rubricator.core.util.errors import is_expected
from rubricator.core.util.progress import Progress, Step

_BATCHES_KEPT = 50  # for undo to bring back


class Verdict(Enum):
    FITS = auto()
    DOES_NOT_FIT = auto()
    NO_LABEL_FITS = auto()
    LATER = auto()


Mark = Verdict | frozenset[int]  # or all the labels that the document gets, with or without the batch's own


@dataclass(frozen=True)
class Sheet:
    """A batch as it is shown."""

    batch: Batch
    documents: list[Document]
    evidence: dict[int, list[WordWeight]]
    contexts: dict[int, str]
    coverage: dict[int, Coverage]
    marks: dict[int, Mark] = field(default_factory=dict)  # by document

    def mark(self, row: int) -> Mark:
        return self.marks.get(self.documents[row].id, self.first_mark(row))

    def first_mark(self, row: int) -> Verdict:
        """Enter must not say yes to a row that the model itself does not expect to belong."""
        return Verdict.DOES_NOT_FIT if self.documents[row].id in self.batch.unlikely else Verdict.FITS

    def marked(self, mark: Mark) -> list[int]:
        return [each.id for row, each in enumerate(self.documents) if self.mark(row) == mark]

    def given(self, row: int) -> frozenset[int] | None:
        """The row's labels, or None if the person has not said which they are."""
        mark = self.mark(row)
        if mark is Verdict.FITS:
            return self.batch.labels_of(self.documents[row].id)
        return mark if isinstance(mark, frozenset) else frozenset() if mark is Verdict.NO_LABEL_FITS else None

    def is_ticked(self, row: int) -> bool:
        """Whether it gets the label that the batch asks about."""
        return self.mark(row) is Verdict.FITS or self.batch.label_id in (self.given(row) or ())

    def earlier_labels(self, row: int, tree: LabelTree) -> frozenset[int]:
        """Those that people gave it before, apart from the one that is being sorted."""
        return tree.most_specific(tree.replacements(self.documents[row].labels)) - {self.batch.sorts_parent}

    def shaded_label(self, row: int) -> int | None:
        return min(self.batch.labels_of(self.documents[row].id), default=None)

    def fits(self, tree: LabelTree) -> bool:
        """Whether all the labels that it asks about still exist."""
        return all(label_id in tree for each in self.documents for label_id in self.batch.labels_of(each.id))


class BatchController(QObject):
    changed = Signal()
    unseen_wanted = Signal(int)  # the first row that has not been on the screen
    confirmed = Signal(int, int)  # how many answers were saved, and in how many rows the person corrected the model
    status_message = Signal(str)
    failed = Signal(object)

    def __init__(self, project: Project, writes: WriteQueue, encoder: EncoderLoader, parent: QObject) -> None:
        super().__init__(parent)
        self.source, self.history = BatchSource(), BatchHistory()
        self.sheet: Sheet | None = None
        self.row = 0
        self.unseen: frozenset[int] = frozenset()  # rows that have not been on the screen
        self.step: Step | None = None
        self.problem = ""
        self.is_stale = True  # the next batch is yet to be chosen
        self._project, self._writes, self._encoder = project, writes, encoder
        self._worker, self._planning = Worker("batches", self), LatestTask()
        self._is_saving, self._scored, self._single_label = False, 0, project.single_label
        self._saved: dict[tuple[int, str], tuple[BatchSource, BatchHistory, Sheet]] = {}
        self._scorer: Scorer | None = None  # belongs to the thread
        self._done: frozenset[int] | None = None

    @property
    def is_busy(self) -> bool:
        return self._is_saving or self._planning.is_running

    @property
    def takes_keys(self) -> bool:
        """A key pressed between two batches must not answer one that nobody has seen."""
        return bool(self.sheet) and not (self.is_busy or self.is_stale)

    @property
    def document(self) -> Document | None:
        return self.sheet.documents[self.row] if self.sheet else None

    @property
    def alternatives(self) -> list[int]:
        listed = self.sheet.batch.alternatives[self.document.id] if self.sheet and self.document else ()
        return [each for each in listed if each in self._writes.state.tree]

    @property
    def done(self) -> frozenset[int]:
        """The labels that have had a batch."""
        if self._done is None:
            self._done = labels_done(self._project, self._writes.state.tree)
        return self._done

    @property
    def is_narrowed(self) -> bool:
        """Whether reviewing all labels afresh might bring other documents."""
        return bool(self.source != BatchSource() or self.history.later or self.history.asked_for or self.problem)

    @property
    def takes_several(self) -> bool:
        """Whether a row can get other labels beside the batch's."""
        return bool(self.sheet and not self.sheet.batch.checked and not self._single_label)

    def choose(self, source: BatchSource, first_label: int | None = None) -> None:
        self.source, self.history = source, replace(self.history, later=frozenset(), asked_for=first_label)
        self.drop()

    def drop(self) -> None:
        self._planning.drop()
        self.sheet, self.is_stale, self.step = None, True, None
        self.changed.emit()

    def select(self, row: int) -> None:
        if self.sheet and 0 <= row < len(self.sheet.documents) and row != self.row:
            self.row = row
            self.changed.emit()

    def saw(self, rows: Collection[int]) -> None:
        if self.unseen.intersection(rows):
            self.unseen = self.unseen.difference(rows)
            self.changed.emit()

    def mark(self, mark: Mark, row: int | None = None) -> None:
        """Giving a row the mark that it has takes the mark away."""
        row = self.row if row is None else row
        if (sheet := self.sheet) and row < len(sheet.documents):
            self._set(row, sheet.first_mark(row) if sheet.mark(row) == mark else mark)

    def toggle(self, row: int | None = None) -> None:
        """Ticks the row, or unticks it. Where it can take several labels, it keeps the others that it was given."""
        row = self.row if row is None else row
        if not ((sheet := self.sheet) and row < len(sheet.documents)):
            return
        if self.takes_several and (given := sheet.given(row)):
            self._set(row, given ^ {sheet.batch.label_id} or Verdict.DOES_NOT_FIT)
        else:
            self._set(row, Verdict.DOES_NOT_FIT if sheet.mark(row) is Verdict.FITS else Verdict.FITS)

    def give(self, label_id: int) -> None:
        """To the selected row. A multi-label project adds it to the row's labels, or takes it off."""
        if not (sheet := self.sheet):
            return
        given, tree = sheet.given(self.row), self._writes.state.tree
        if self._single_label:
            self.mark(frozenset([label_id]))
        elif sheet.batch.checked:
            self._set(self.row, (given or frozenset()) ^ {label_id} or Verdict.NO_LABEL_FITS)
        elif label_id in sheet.earlier_labels(self.row, tree):
            self.status_message.emit(f"The document already has {tree.path(label_id)}. Review can take it off.")
        else:
            self._set(self.row, (given or frozenset()) ^ {label_id} or Verdict.DOES_NOT_FIT)

    def skip(self) -> None:
        if self.sheet and self.takes_keys:
            self._go_on(self.history.after(self.sheet.batch, (), self.sheet.batch.document_ids))

    def confirm(self) -> None:
        """Nobody answers for a row that they have not seen, so it first brings any such rows into view."""
        if not ((sheet := self.sheet) and self.takes_keys):
            return
        if self.unseen:
            self.unseen_wanted.emit(min(self.unseen))
            return
        check, source, history = sheet.batch.checked, self.source, self.history
        if check and (unsaid := sheet.marked(Verdict.DOES_NOT_FIT)):
            self.unseen_wanted.emit([each.id for each in sheet.documents].index(unsaid[0]))
            self.status_message.emit("A spot check needs the right label for this row. Press its number, / or 0.")
            return
        given = {
            each.id: sheet.given(row)
            for row, each in enumerate(sheet.documents)
            if sheet.mark(row) is not Verdict.LATER
        }
        rows = [row for row, each in enumerate(sheet.documents) if each.id in given]
        refused = [sheet.documents[row].id for row in rows if not sheet.is_ticked(row)]
        corrections = sum(sheet.mark(row) != sheet.first_mark(row) for row in rows)

        def done(count: int) -> None:
            self._is_saving, self._done, state = False, None, self._writes.state
            if count and state.undo:
                self._saved = dict([*self._saved.items()][-_BATCHES_KEPT:]) | {
                    _key(state.undo): (source, history, sheet)
                }
                self.status_message.emit(f"Saved your answers for {count_of(count, 'document')}. Undo takes them back.")
            self.confirmed.emit(min(count, len(given)), corrections)
            self._go_on(history.after(sheet.batch, refused, sheet.marked(Verdict.LATER)))

        def not_done(error: Exception) -> None:
            self._is_saving = False
            self.changed.emit()
            self.failed.emit(error)

        self._is_saving = True
        self._writes.submit(lambda _: save_batch(self._project, sheet.batch, given), done, not_done)
        self.changed.emit()

    def bring_back(self, undone: Entry) -> bool:
        """Shows the batch that the entry saved, with its marks. Returns whether it saved one."""
        if found := self._saved.get(_key(undone)):
            self._planning.drop()
            self.source, self.history, self.sheet = found
            self.row, self.unseen, self.is_stale, self.step = 0, frozenset(), False, None
            self.changed.emit()
        return bool(found)

    def follow(self, changes: ChangeSet) -> None:
        """The batch stays under the person's eyes unless an edit elsewhere has answered or changed part of it."""
        sheet, tree, self._done = self.sheet, self._writes.state.tree, None
        if self.source.label_id and not tree.replacement(self.source.label_id):
            self.source = BatchSource()
        is_edit = changes.labels or changes.documents or changes.many_documents
        if changes.context:
            self._saved.clear()
        if self._is_saving or not (is_edit or (not sheet and (changes.added_documents or changes.models))):
            return
        if sheet and self.takes_keys and not changes.context and self._still_stands(sheet, changes):
            followed = {
                each: mark if isinstance(mark, Verdict) else tree.replacements(mark) or Verdict.DOES_NOT_FIT
                for each, mark in sheet.marks.items()
            }
            self.sheet = replace(sheet, marks=followed)
            self.changed.emit()
        else:
            self.drop()

    def follow_scored(self, count: int, *, finished: bool) -> None:
        """More scores may bring a batch where there was none."""
        if finished or not self._scored <= count < 2 * self._scored + BATCH_SIZE:
            self._scored = count
            if not (self.sheet or self.problem or self.is_stale or (self.is_busy and not finished)):
                self.drop()

    def plan(self, model: ModelInfo | None) -> None:
        """`model` is the active one, if it can run."""
        source, history = self.source, self.history

        def work(progress: Progress) -> Sheet | None:
            progress(Step("Choosing documents"))
            scorer = self._scorer_for(model)
            batch = plan_batch(
                self._project, source, history, lambda ids: scorer.score_missing(ids, progress) if scorer else None
            )
            if not batch:
                return None
            documents, evidence = self._documents_of(batch), dict[int, list[WordWeight]]()
            if scorer:
                remapper = scorer.model.remapper(self._project.tree(), self._project.single_label)
                for each in batch.document_ids:  # one at a time, since attention is large
                    progress(Step("Finding the evidence", len(evidence), len(documents)))
                    for prediction in scorer.predict([each], keep=True).values():
                        for label_id in sorted(batch.labels_of(each))[:1]:
                            evidence[each] = prediction.remapped(remapper).evidence(label_id)
            columns = self._project.context_columns
            contexts = {each.id: context_of(each.meta, columns) for each in documents}
            coverage = {each.id: self._project.copies.coverage(each) for each in documents}
            return Sheet(batch, documents, evidence, contexts, coverage) if documents else None

        def done(sheet: Sheet | None, problem: str = "") -> None:
            self.sheet, self.row, self.step, self.problem = sheet, 0, None, problem
            self.unseen = frozenset(range(len(sheet.documents) if sheet else 0))
            self.changed.emit()

        def failed(error: Exception) -> None:
            done(None, for_window(error) or "Cancelled.")
            if not is_expected(error):
                self.failed.emit(error)

        self.is_stale = False
        self._planning.start(self._worker, work, done, failed, self._stepped)
        self.changed.emit()

    def cancel(self) -> None:
        self._planning.cancel()

    def close(self) -> None:
        self._worker.close()

    def _set(self, row: int, mark: Mark) -> None:
        if (sheet := self.sheet) and self.takes_keys:
            document_id = sheet.documents[row].id
            marks = sheet.marks | {document_id: Verdict.FITS if mark == sheet.batch.labels_of(document_id) else mark}
            self.sheet, self.row = replace(sheet, marks=marks), row
            self.changed.emit()

    def _go_on(self, history: BatchHistory) -> None:
        self.history, self.is_stale = history, True
        self.changed.emit()

    def _still_stands(self, sheet: Sheet, changes: ChangeSet) -> bool:
        is_touched = any(map(changes.touches, sheet.batch.document_ids))
        now = self._documents_of(sheet.batch) if is_touched else sheet.documents
        return sheet.fits(self._writes.state.tree) and _answers_of(now) == _answers_of(sheet.documents)

    def _documents_of(self, batch: Batch) -> list[Document]:
        return sorted(
            self._project.documents.many(batch.document_ids), key=lambda each: batch.document_ids.index(each.id)
        )

    def _scorer_for(self, model: ModelInfo | None) -> Scorer | None:
        if model != (self._scorer and self._scorer.model):
            self._scorer = Scorer(self._project, model, self._encoder.require) if model else None
        return self._scorer

    def _stepped(self, step: Step) -> None:
        self.step = step
        self.changed.emit()


def _answers_of(documents: list[Document]) -> list[object]:
    return [(each.id, each.review, each.machine_labels) for each in documents]


def _key(entry: Entry) -> tuple[int, str]:
    return entry.id, entry.created_at
