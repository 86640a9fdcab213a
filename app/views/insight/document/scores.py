"""The scores of a document's labels: under each model, and for an altered copy of its text."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QTreeWidgetItem

from rubricator.app.session.session import Session
from rubricator.app.settings.theme import label_colour
from rubricator.app.views.insight.view import fit_rows, table
from rubricator.app.views.table_export import Number, add_row, set_cell
from rubricator.app.widgets.common import plain_tooltip, swatch
from rubricator.core.evaluation.explaining import Explanation, GivenLabels

_LABELS = 5
_FIRST, _SECOND, _WHAT_IF = 1, 2, 3


class ScoreTable(QObject):
    chosen = Signal(int)  # a label

    def __init__(self, session: Session) -> None:
        self.view = table(session, "Scores", {"Label": 0, "Score": 68, "Second": 68, "What if": 66})
        super().__init__(self.view)
        self.label_ids: list[int] = []
        self._session = session
        self._scores: Mapping[int, float] = {}
        self._what_if: Mapping[int, float] | None = None
        fit_rows(self.view, _LABELS)
        for used in (self.view.itemClicked, self.view.itemActivated):
            used.connect(self._choose)

    def show_scores(
        self, explained: Sequence[Explanation], contrasted: Sequence[int], answer: GivenLabels | None
    ) -> None:
        """Of the contrasted labels, the suggested and the given ones, and then the likeliest."""
        tree, suggestion = self._session.tree, explained[0].suggestion
        scores = self._scores = suggestion.scores
        leaves = sorted(
            (each for each in scores if each in tree and tree.is_leaf(each)), key=lambda each: -scores[each]
        )
        suggested = (each for one in explained for each in one.suggestion.labels)
        wanted = dict.fromkeys([*contrasted, *suggested, *sorted(answer.given if answer else ()), *leaves])
        self.label_ids = sorted(
            [each for each in wanted if each in tree][:_LABELS], key=lambda each: -scores.get(each, 0)
        )
        self.view.clear()
        for label_id in self.label_ids:
            item = add_row(
                self.view,
                tree[label_id].name,
                *(Number.share(each.suggestion.scores.get(label_id)) for each in explained),
            )
            item.setIcon(0, QIcon(swatch(label_colour(tree[label_id]))))
            item.setToolTip(0, plain_tooltip(tree.path(label_id)))
            if label_id == contrasted[0]:
                self.view.setCurrentItem(item)
        for place, each in enumerate(explained, _FIRST):
            name = (
                "Held out"
                if each.choice.held_out and len({one.choice.model.id for one in explained}) == 1
                else f"Model {each.choice.model.number}"
            )
            self.view.headerItem().setText(place, name if len(explained) > 1 else "Score")
        self.view.setColumnHidden(_SECOND, len(explained) == 1)
        self.show_what_if(self._what_if)

    def show_what_if(self, scores: Mapping[int, float] | None) -> None:
        self._what_if = scores
        self.view.setColumnHidden(_WHAT_IF, scores is None)
        for place, label_id in enumerate(self.label_ids):
            before, after = self._scores.get(label_id, 0), (scores or {}).get(label_id)
            if after is not None and (item := self.view.topLevelItem(place)):
                arrow = "" if round(after, 2) == round(before, 2) else " ↑" if after > before else " ↓"
                set_cell(item, _WHAT_IF, Number(f"{after:.0%}{arrow}", after, is_share=True))

    def _choose(self, item: QTreeWidgetItem) -> None:
        label_id = self.label_ids[self.view.indexOfTopLevelItem(item)]
        QTimer.singleShot(
            0, self, lambda: self.chosen.emit(label_id)
        )  # the table is filled anew, and still handles the click
