"""Why did it say that? The current document's words against its top labels, and what happens without them."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QIcon
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QTreeWidgetItem

from rubricator.app.session.session import Session
from rubricator.app.settings.preferences import Preferences
from rubricator.app.settings.theme import palette_colour
from rubricator.app.views.figure_words import mask_when_saved
from rubricator.app.views.insight.evidence_text import EvidenceText, Layer
from rubricator.app.views.insight.view import NO_MODEL, InsightView, heading, table
from rubricator.app.views.plots import HeatMap
from rubricator.app.widgets.common import STRETCH, button, column, frame, one_line, plain_label, row, swatch
from rubricator.app.widgets.display_text import MAX_SHOWN
from rubricator.app.widgets.reading_pane import standing_out
from rubricator.app.wording.phrases import model_name
from rubricator.core.domain.labels import COLOURS
from rubricator.core.evaluation.explaining import Explanation, Span, heaviest_words, without_words
from rubricator.core.training.versions import is_kept
from rubricator.core.util.progress import Progress

_LABELS = 5
_WORDS = 14
_TYPING_PAUSE = 350  # milliseconds
_VIEWS = {
    "": ("Attention", None),
    "global": ("Global extractor alone", "global_attention"),
    "local": ("Category's extractor alone", "local_attention"),
    "vectors": ("The label's five vectors", "cosines"),
}
_TERMS = ("the attention", "the text as a whole", "word counts", "marked words")


class AttentionView(InsightView):
    def __init__(self, session: Session, preferences: Preferences) -> None:
        about = (
            "Shading shows where the model looked, which is not always what mattered. To see what "
            "mattered, click words "
            "to strike them out, or edit a copy, and watch the scores move. The document itself never changes."
        )
        super().__init__(session, "This document", about)
        self._explained: list[Explanation] = []
        self._labels: list[int] = []
        self._heat_spans: list[Span] = []
        self.struck: set[Span] = set()
        self.text, self.other_text, self.copy = EvidenceText(), EvidenceText(), QPlainTextEdit()
        self.view, self.other = QComboBox(), QComboBox()
        self.edit, self.reset = button("Edit a copy"), button("Start again")
        self.edit.setCheckable(True)
        self.scores = table(session, "Scores", {"Label": 210, "Score": 56, "What if": 64, "Other": 44})
        self.scores.setFixedHeight(6 * (self.fontMetrics().height() + 11) + 4)
        self.terms = plain_label(look="muted", wrap=True)
        self.heat = HeatMap(
            "Words against labels",
            lambda cell: self.strike(self._heat_spans[cell // len(self._labels)]),
            "Label, by its rank",
            "Word",
        )
        mask_when_saved(self.heat, session, lambda _: [shown.id] if (shown := session.review.document) else [])
        for widget, name in ((self.view, "View"), (self.other, "A second model"), (self.copy, "A copy of the text")):
            widget.setAccessibleName(name)
        self.view.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.other.setFixedWidth(190)
        self.copy.hide()
        self.copy.setTabChangesFocus(True)
        side = frame(
            column(self.scores, self.terms, heading("Attention to the top words, by label", self.heat), spacing=6)
        )
        side.setMinimumWidth(280)
        side.setMaximumWidth(390)
        tools = row(self.view, self.other, STRETCH, self.edit, self.reset)
        self.lay_out(row(column(tools, row(self.text, self.other_text, self.copy)), side, spacing=14))
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE)
        self._pause.timeout.connect(self._ask_what_if)
        self.copy.textChanged.connect(self._pause.start)
        self.text.pane.word_clicked.connect(self.strike)
        self._preferences = preferences
        preferences.changed.connect(self._draw)
        self.view.activated.connect(self._draw)
        self.other.activated.connect(self._explain)
        self.scores.itemChanged.connect(self._draw)
        self.scores.currentItemChanged.connect(self._draw)
        self.edit.toggled.connect(self._edit_a_copy)
        self.reset.clicked.connect(self._start_again)
        session.review.document_changed.connect(self.refresh_if_stale)

    def depends_on(self) -> object:
        document = self.session.review.document
        return self.session.model, document and document.id, list(self.session.tree)

    def refresh(self) -> None:
        project, active, chosen = self.session.project, self.session.model, self.other.currentData()
        self.body.setVisible(bool(active and self.session.review.document))
        self.other.clear()
        self.other.addItem("Beside another model…", None)
        for model in project.models.all():
            if model != active and is_kept(project, model):
                self.other.addItem(model_name(model), model.id)
        self.other.setCurrentIndex(max(0, self.other.findData(chosen)))
        self._explain()

    def strike(self, span: Span) -> None:
        self.struck ^= {span}
        self._draw()
        self._ask_what_if()

    def _explain(self) -> None:
        session, document = self.session, self.session.review.document
        if not (session.model and document):
            self.say(NO_MODEL)
            return
        models = [
            session.model,
            *(each for each in session.project.models.all() if each.id == self.other.currentData()),
        ]

        def explain(_progress: Progress) -> list[Explanation]:
            text, predictors = document.text[:MAX_SHOWN], map(session.insight_runner.predictor, models)
            return [Explanation.of(each, text, each.context_of(document.meta)) for each in predictors]

        def done(explained: list[Explanation]) -> None:
            for text, model in zip((self.text, self.other_text), models, strict=False):
                text.caption.setText(one_line(f"Document {document.external_id} · {model_name(model)}"))
            self._show(explained)

        self.run(explain, done, session.insight_runner.quick)

    def _show(self, explained: list[Explanation]) -> None:
        tree, suggestion, view = self.session.tree, explained[0].prediction.suggestion, self.view.currentData()
        leaves = sorted(
            (each for each in suggestion.scores if each in tree and tree.is_leaf(each)),
            key=lambda each: -suggestion.scores[each],
        )
        self._explained = []
        self._labels = [each for each in dict.fromkeys([*suggestion.labels, *leaves]) if each in tree][:_LABELS]
        self.view.clear()
        for name, (title, needed) in _VIEWS.items():
            if needed is None or needed in explained[0].details:
                self.view.addItem(title, name)
        self.view.setCurrentIndex(max(0, self.view.findData(view)))
        self.scores.clear()
        for place, label_id in enumerate(self._labels):
            figures = [f"{each.prediction.suggestion.scores.get(label_id, 0):.0%}" for each in explained]
            item = QTreeWidgetItem([f"{place + 1}  {tree[label_id].name}", figures[0], "", *figures[1:]])
            item.setIcon(0, QIcon(swatch(self._colour(label_id))))
            item.setCheckState(
                0, Qt.CheckState.Checked if place < max(2, len(suggestion.labels)) else Qt.CheckState.Unchecked
            )
            self.scores.addTopLevelItem(item)
        self.scores.setColumnHidden(3, len(explained) == 1)
        self._explained = explained
        self._start_again()

    def _colour(self, label_id: int) -> QColor:
        """Its own, unless a label above it in the list has that."""
        taken: dict[int, int] = {}
        for each in self._labels:
            own = self.session.tree[each].colour
            taken[each] = next(
                place for step in range(len(COLOURS)) if (place := (own + step) % len(COLOURS)) not in taken.values()
            )
        return palette_colour(taken[label_id])

    def _layers(self, explanation: Explanation) -> list[Layer]:
        tree, view, label_id = self.session.tree, self.view.currentData(), self._current_label()
        if view == "vectors" and (matched := explanation.matched_vectors(label_id)):
            words = standing_out(explanation.words(label_id))
            return [
                Layer(
                    f"Vector {number + 1} of {tree[label_id].name}",
                    palette_colour(number),
                    own,
                    words[0].weight,
                    every_word=True,
                )
                for number in sorted(set(matched.values()))
                if (own := [word for word in words if matched.get(word.start) == number])
            ]
        items = map(self.scores.topLevelItem, range(len(self._labels)))
        shown = [
            each
            for each, item in zip(self._labels, items, strict=True)
            if item and item.checkState(0) == Qt.CheckState.Checked
        ]
        return [
            Layer(tree[each].name, self._colour(each), words, words[0].weight or 1)
            for each in shown
            if (words := explanation.words(each, view))
        ]

    def _current_label(self) -> int:
        return self._labels[max(0, self.scores.currentIndex().row())]

    def _draw(self) -> None:
        if not self._explained or not self._labels or any(each not in self.session.tree for each in self._labels):
            return
        tree, first, view = self.session.tree, self._explained[0], self.view.currentData()
        self.other_text.setVisible(len(self._explained) > 1 and not self.edit.isChecked())
        for text, explanation in zip((self.text, self.other_text), self._explained, strict=False):
            text.pane.set_size(self._preferences.text_size)
            text.show_layers(first.text, self._layers(explanation), self.struck)
        by_label = [first.words(each, view) for each in self._labels]
        self._heat_spans = heaviest_words(by_label, _WORDS)
        weights = [{(word.start, word.end): word.weight for word in words} for words in by_label]
        self.heat.show_cells(
            [first.text[start:end] for start, end in self._heat_spans],
            [tree[each].name for each in self._labels],
            list(map(self._colour, self._labels)),
            np.array([[each.get(span, 0) for each in weights] for span in self._heat_spans]),
        )
        name = tree[self._current_label()].name
        if view == "vectors":
            used = sorted(set(first.matched_vectors(self._current_label()).values()))
            self.terms.setText(
                f"Words for {name}, by the vector they match: {', '.join(f'{n + 1} is {COLOURS[n]}' for n in used)}."
            )
        else:
            self.terms.setText(_where_from(first, self._current_label(), name))

    def _start_again(self) -> None:
        self.struck = set()
        self.edit.setChecked(False)
        self._draw()
        self._ask_what_if()

    def _edit_a_copy(self, editing: bool) -> None:
        if editing and self._explained:
            self.copy.setPlainText(without_words(self._explained[0].text, self.struck))
        self.copy.setVisible(editing)
        if editing:
            self.copy.setFocus()
        self._draw()
        self._pause.start()

    def _ask_what_if(self) -> None:
        model, insight_runner = self.session.model, self.session.insight_runner
        if not (self._explained and model):
            return
        original = self._explained[0]
        text = self.copy.toPlainText() if self.edit.isChecked() else without_words(original.text, self.struck)

        def show(scores: dict[int, float]) -> None:
            for place, label_id in enumerate(self._labels):
                before, after = original.prediction.suggestion.scores[label_id], scores.get(label_id)
                arrow = "" if after is None or round(after, 2) == round(before, 2) else " ↑" if after > before else " ↓"
                if item := self.scores.topLevelItem(place):
                    item.setText(2, "" if after is None else f"{after:.0%}{arrow}")

        if text == original.text:
            show({})
        else:
            self.run(
                lambda _: insight_runner.predictor(model).predict([text], [original.context])[0].suggestion.scores,
                show,
                insight_runner.quick,
            )


def _where_from(explanation: Explanation, label_id: int, name: str) -> str:
    leads = [f"{value:+.1f} from {source}" for value, source in zip(explanation.leads(label_id), _TERMS, strict=False)]
    if (inherited := explanation.base_lead(label_id)) is not None:
        leads.insert(0, f"{inherited:+.1f} from the model that this project started from")
    if not leads:
        return "Tick a label to shade its words."
    without, score = explanation.score_without_attention(label_id), explanation.prediction.suggestion.scores[label_id]
    effect = (
        "" if without is None else f"{name} scores {score:.0%}, and would score {without:.0%} without the attention. "
    )
    return f"{effect}Beside the average label, {'it' if effect else name} gets {', '.join(leads)}."
