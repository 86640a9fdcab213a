"""The answered documents that pulled the model most, each of which can be corrected in place."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from rubricator.app.dialogs.picker import pick_label
from rubricator.app.session.session import Session
from rubricator.app.views.insight.task_strip import TaskStrip
from rubricator.app.views.insight.view import fit_rows, table
from rubricator.app.views.table_export import Number, add_row
from rubricator.app.widgets.common import STRETCH, button, column, one_line, plain_label, plain_tooltip, row
from rubricator.app.wording.phrases import label_names
from rubricator.core.domain.documents import Document
from rubricator.core.evaluation.explaining import Explanation
from rubricator.core.evaluation.influence import Neighbour, Pull, learned_neighbours, strongest_pulls

_SHOWN = 10
_ROWS_IN_SIGHT = 4


class PullsPanel(QWidget):
    def __init__(self, session: Session, failed: Callable[[Exception], object]) -> None:
        super().__init__()
        self._session = session
        self.pulls: list[Pull] = []
        self._explained: Explanation | None = None
        self._neighbours: list[Neighbour] | None = None
        self._labels: tuple[int, int | None] = (0, None)
        self._task = TaskStrip(failed)
        self._task.keep_room(False)
        self.table = table(
            session, "Answers that pulled most", {"Pulls towards": 140, "Pull": 62, "Its answer": 140, "Text": 0}
        )
        fit_rows(self.table, _ROWS_IN_SIGHT)
        self.none = plain_label("The model learned from no answer that is like this document.", "muted")
        self.correct, self.open = button("Correct its answer…", "link"), button("Open it", "link")
        title = plain_label("Answers that pulled the model most", "heading")
        top = row(title, STRETCH, self._task, self.correct, self.open, spacing=2)
        self.setLayout(column(top, self.table, self.none, spacing=4))
        self.table.itemSelectionChanged.connect(self._enable)
        self.table.itemActivated.connect(self._correct)
        self.correct.clicked.connect(self._correct)
        self.open.clicked.connect(self._open)
        session.rows_changed.connect(self._follow_rows)

    def show_pulls(self, explained: Explanation, label_id: int, rival_id: int | None) -> None:
        def done(neighbours: list[Neighbour]) -> None:
            self._neighbours = neighbours
            self._rank()

        is_new = explained is not self._explained
        if is_new:
            project, worker = self._session.project, self._session.insight_runner.slow
            self._explained, self._neighbours = explained, None
            self._task.run(worker, lambda progress: learned_neighbours(project, explained, progress), done)
        if is_new or self._labels != (label_id, rival_id):
            self._labels = (label_id, rival_id)
            self._rank()

    def _rank(self) -> None:
        self.pulls = strongest_pulls(self._session.tree, self._neighbours or [], *self._labels, _SHOWN)
        self._list()

    def _list(self) -> None:
        tree, (label_id, rival_id), place = self._session.tree, self._labels, self.table.currentIndex().row()
        self.table.clear()
        for pull in self.pulls:
            name = label_names(tree, [label_id])
            towards = name if pull.strength > 0 else label_names(tree, [rival_id]) if rival_id else f"Not {name}"
            answer = (
                label_names(tree, sorted(pull.document.labels, key=lambda each: each not in self._labels)) or "No label"
            )
            cells = (towards, Number.decimal(abs(pull.strength), ".3f"), answer, one_line(pull.document.text))
            item = add_row(self.table, *cells)
            for at, tip in ((0, towards), (2, answer), (3, pull.document.text)):
                item.setToolTip(at, plain_tooltip(tip))
        if current := self.table.topLevelItem(min(max(place, 0), len(self.pulls) - 1)):
            self.table.setCurrentItem(current)
        is_empty = self._neighbours is not None and not self.pulls
        self.table.setVisible(not is_empty)
        self.none.setVisible(is_empty)
        self._enable()

    def _follow_rows(self, changed: list[int] | None) -> None:
        """A corrected answer keeps its row, since this model learned the earlier one."""
        ids = [each.document.id for each in self.pulls]

        def done(documents: list[Document]) -> None:
            if ids == [each.document.id for each in self.pulls]:
                now = {each.id: each for each in documents}
                self.pulls = [
                    Pull(now[each.document.id], each.strength) for each in self.pulls if each.document.id in now
                ]
                self._list()

        if ids and (changed is None or not set(ids).isdisjoint(changed)):
            self._session.read(lambda: self._session.project.documents.many(ids), done)

    def _selected(self) -> Document | None:
        place = self.table.currentIndex().row()
        return self.pulls[place].document if 0 <= place < len(self.pulls) else None

    def _enable(self) -> None:
        for each in (self.correct, self.open):
            each.setVisible(self._selected() is not None)

    def _open(self) -> None:
        if document := self._selected():
            self._session.open_document(document.id)

    def _correct(self) -> None:
        """The label at issue gives way to the chosen one, and the document's other labels stay."""
        session, tree, document = self._session, self._session.tree, self._selected()
        if not (document and document.review):
            return
        given = tree.most_specific(document.labels)
        at_issue = (tree.branch(each) & given for each in self._labels if each in tree and each)
        replaced = given if session.single_label else next(filter(None, at_issue), frozenset[int]())

        def chosen(label_id: int | None) -> None:
            said = f"Corrected document {document.external_id}. The next retrain learns that."
            session.writes.submit(
                lambda _: session.project.bulk.correct_answer(
                    document.id, replaced, frozenset(filter(None, [label_id]))
                ),
                lambda _: session.status_message.emit(said),
            )

        verb = f"In place of {label_names(tree, sorted(replaced))}, give" if replaced else "Also give"
        title = f"“{one_line(document.text, 400)}”\n\n{verb} this document the label"
        pick_label(self.window(), title, tree, chosen, none="No label" if replaced else "")
