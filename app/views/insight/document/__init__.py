"""Why did it say that? One document's words for and against a label, the answers behind that, and ways to mend it."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QPlainTextEdit

from rubricator.app.dialogs.picker import pick_label
from rubricator.app.session.session import Session
from rubricator.app.settings.preferences import Preferences
from rubricator.app.views.figure_masking import save_masked_text
from rubricator.app.views.figures.shaded_text import ShadedPanel, ShadedText
from rubricator.app.views.insight.document.evidence_text import EvidenceText
from rubricator.app.views.insight.document.mending import MendingPanel
from rubricator.app.views.insight.document.pulls import PullsPanel
from rubricator.app.views.insight.document.scores import ScoreTable
from rubricator.app.views.insight.document.shadings import Mode, Shading, shading_of
from rubricator.app.views.insight.document.word_charts import WordCharts
from rubricator.app.views.insight.task_strip import TaskStrip
from rubricator.app.views.insight.view import NO_MODEL, InsightView, show_label
from rubricator.app.widgets.common import STRETCH, button, column, frame, one_line, plain_label, row
from rubricator.app.widgets.legend import Legend
from rubricator.app.wording.explanations import choice_name, what_it_suggests
from rubricator.app.wording.phrases import label_names
from rubricator.core.domain.change_set import ChangeSet
from rubricator.core.domain.documents import Document
from rubricator.core.domain.label_words import words_of
from rubricator.core.domain.words import Span, without_words
from rubricator.core.evaluation.explaining import (
    Explanation,
    GivenLabels,
    ModelChoice,
    labels_to_contrast,
    model_choices,
    model_that_erred,
)
from rubricator.core.training.versions import is_kept
from rubricator.core.util.progress import Progress

_TYPING_PAUSE = 350  # milliseconds
_SIDE, _NARROWEST = 350, 110  # pixels


class ExplanationView(InsightView):
    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(session, "This document", "")
        self.explained: list[Explanation] = []  # under the first model, and any beside it
        self.label_id = 0
        self.rival_id: int | None = None
        self.struck: set[Span] = set()
        self._answer: GivenLabels | None = None
        self._newest_model = 0  # the number of the newest that this view has seen
        self._follows_retrain = False  # the second model is the first's successor
        self._preferences = preferences
        self._build()
        self._connect()

    def _build(self) -> None:
        session = self.session
        self.text, self.other_text, self.copy = EvidenceText(), EvidenceText(), QPlainTextEdit()
        self.mode, self.model, self.other = QComboBox(), QComboBox(), QComboBox()
        self._why, self.label, self.rival, self.swap = (
            plain_label(look="verdict"),
            button("", "chooser"),
            button("", "chooser"),
            button("Swap", "link"),
        )
        self.edit, self.reset, self.save = (
            button("Edit a copy", "link"),
            button("Start again", "link"),
            button("Save the figure…"),
        )
        self.legend, self.summary = Legend(), plain_label(look="muted", wrap=True)
        self.scores, self.charts = ScoreTable(session), WordCharts(session, self.text.pane.select)
        self.mending, self.pulls = MendingPanel(session, self.show_failure), PullsPanel(session, self.show_failure)
        self._what_if, self._pause = TaskStrip(self.show_failure), QTimer(self, singleShot=True, interval=_TYPING_PAUSE)
        self._what_if.keep_room(False)
        names = {
            self.mode: "Shading",
            self.model: "Model",
            self.other: "A second model",
            self.copy: "A copy of the text",
        }
        for widget, name in names.items():
            widget.setAccessibleName(name)
        for chooser in (self.mode, self.model, self.other):
            chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        for widget in (self.mode, self.model, self.other, self.label, self.rival):
            widget.setMinimumWidth(_NARROWEST)
        self._busy.keep_room(False)
        self.edit.setCheckable(True)
        self.copy.hide()
        self.copy.setTabChangesFocus(True)
        self.copy.setProperty("look", "field")
        question = row(
            self._why, self.label, plain_label("and not", "verdict"), self.rival, self.swap, STRETCH, self.mode
        )
        texts = row(self.text, self.other_text, self.copy, spacing=14, stretch=[1, 1, 1])
        below = row(self.legend, self._what_if, self.edit, self.reset, spacing=2)
        main = column(texts, below, self.mending, self.pulls, spacing=6, stretch=[1])
        side = frame(column(self.scores.view, self.summary, self.charts, spacing=6, stretch=[0, 0, 1]))
        side.setFixedWidth(_SIDE)
        self.lay_out(column(question, row(main, side, spacing=16)), self.model, self.other, self.save)

    def _connect(self) -> None:
        self._pause.timeout.connect(self._ask_what_if)
        self.copy.textChanged.connect(self._pause.start)
        for pane in (self.text.pane, self.other_text.pane):
            pane.phrase_selected.connect(self.mending.select)
            self.mending.marked.connect(pane.deselect)
        self.mending.strike_wanted.connect(self._strike_selected)
        self._preferences.changed.connect(self._draw)
        self.mode.activated.connect(self._draw)
        for chooser in (self.model, self.other):
            chooser.activated.connect(
                lambda: self._explain([*filter(None, (self.model.currentData(), self.other.currentData()))])
            )
        self.label.clicked.connect(
            lambda: self._pick("Why this label?", lambda each: self.contrast(each, self.rival_id))
        )
        self.rival.clicked.connect(
            lambda: self._pick(
                "And not which label?", lambda each: self.contrast(self.label_id, each), "No other label"
            )
        )
        self.swap.clicked.connect(lambda: self.contrast(self.label_id, self.label_id))
        self.scores.chosen.connect(lambda each: self.contrast(each, self.rival_id))
        for above in (self.scores.view, self.summary):  # the heat map needs their room
            self.charts.tabs[1].toggled.connect(above.setHidden)
        self.edit.toggled.connect(self._edit_a_copy)
        self.reset.clicked.connect(self._start_again)
        self.save.clicked.connect(self._save_figure)
        self.session.shading.changed.connect(self._follow_attention_key)
        self.session.changed.connect(self._follow_changes)
        for changed in (self.session.review.document_changed, self.session.navigation.changed):
            changed.connect(self.refresh_if_stale)

    def depends_on(self) -> object:
        session, shown = self.session, self.session.review.document
        shape = [(each.id, each.parent_id) for each in session.tree]
        return (
            session.navigation.explained or (shown and shown.id),
            shape,
            bool(session.model),
            session.project.erasures,
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_models()

    def refresh(self) -> None:
        session, project, runner = self.session, self.session.project, self.session.insight_runner
        asked, on_screen, active = session.navigation.explained, session.review.answer, session.model
        document = project.documents.get(asked.document_id) if asked else on_screen.document
        self.explained, self._newest_model = [], max((each.number for each in project.models.all()), default=0)
        self._set_ready(False)
        if not (active and document):
            self.say("That document is no longer in the project." if active and asked else NO_MODEL)
            return
        is_edited = on_screen.edited is not None and on_screen.document and on_screen.document.id == document.id
        answer = (
            GivenLabels(session.tree.most_specific(on_screen.ticks))
            if is_edited
            else GivenLabels.on(document, session.tree)
        )
        self._answer, self.label_id, self.struck = answer, 0, set()
        self.edit.setChecked(False)

        def choose() -> Sequence[ModelChoice]:
            wanted = [each for each in (asked.models if asked else ()) if is_kept(project, each.model)]
            return wanted or [model_that_erred(project, runner.predictor, active, document, answer)]

        self._load(document, choose, follows_retrain=False)

    def contrast(self, label_id: int, rival_id: int | None) -> None:
        """A label that takes the other's place swaps with it."""
        if label_id == rival_id:
            label_id, rival_id = (
                (label_id, self.label_id) if label_id != self.label_id else (self.rival_id or label_id, label_id)
            )
        self.label_id, self.rival_id = label_id, None if rival_id == label_id else rival_id
        self._draw()

    def _explain(self, choices: Sequence[ModelChoice], *, follows_retrain: bool = False) -> None:
        if self.explained:
            self._load(self.explained[0].document, lambda: choices, follows_retrain=follows_retrain)

    def _load(self, document: Document, choose: Callable[[], Sequence[ModelChoice]], *, follows_retrain: bool) -> None:
        project, runner, known = self.session.project, self.session.insight_runner, self.explained

        def work(progress: Progress) -> tuple[list[Explanation], Sequence[ModelChoice]]:
            found = [
                next((one for one in known if one.choice == each), None)
                or Explanation.of(project, runner.predictor, each, document, progress)
                for each in choose()
            ]
            return found, model_choices(project, document.id)

        def done(found: tuple[list[Explanation], Sequence[ModelChoice]]) -> None:
            self.explained, self._follows_retrain = found[0], follows_retrain
            self._offer(found[1])
            if not self.label_id:
                label_id, self.rival_id = labels_to_contrast(
                    self.explained[0].suggestion,
                    self._answer,
                    asked.label_ids if (asked := self.session.navigation.explained) else (),
                )
                self.label_id = label_id or next(iter(self.session.tree)).id
                self._follow_attention_key()
            self.mending.show_retrain((self.explained[0], self.explained[1]) if follows_retrain else None)
            self._set_ready(True)
            self._draw()
            self._ask_what_if()
            self._follow_models()

        self.run(work, done, runner.quick)

    def _set_ready(self, is_ready: bool) -> None:
        for widget in (self.body, self.model, self.other, self.save):
            widget.setVisible(is_ready)

    def _offer(self, choices: Sequence[ModelChoice]) -> None:
        first, *others = (each.choice for each in self.explained)
        mode = self.mode.currentText()
        for chooser in (self.model, self.other, self.mode):
            chooser.clear()
        self.other.addItem("Beside another model…" if not others else "No second model", None)
        for chooser, offered, chosen in (
            (self.model, choices, [first]),
            (self.other, [each for each in choices if each != first], others),
        ):
            for choice in offered:
                chooser.addItem(choice_name(choice), choice)
                if choice in chosen:
                    chooser.setCurrentIndex(chooser.count() - 1)
        self.mode.addItems([each for each in Mode if each.is_offered_by(self.explained[0])])
        self.mode.setCurrentText(mode)

    def _follow_changes(self, changes: ChangeSet) -> None:
        if changes.labels:
            self._draw()
        if changes.models:
            self._follow_models()

    def _follow_models(self) -> None:
        """A model that was trained since stands beside the one before it."""
        if not (self.isVisible() and self.explained) or self._busy.is_running:
            return
        newest = next((each for each in self.session.project.models.all() if not each.basis), None)
        if newest and newest.number > self._newest_model:
            self._newest_model, before = newest.number, self.explained[int(self._follows_retrain)]
            after = ModelChoice(newest, held_out=before.document.id not in before.learned)
            self._explain([before.choice, after], follows_retrain=True)

    def _follow_attention_key(self) -> None:
        self.mode.setCurrentText(Mode.ATTENTION if self.session.shading.shows_attention else Mode.CONTRIBUTIONS)
        self._draw()

    def _pick(self, title: str, chosen: Callable[[Any], object], none: str = "") -> None:
        scores = {each: f"{score:.0%}" for each, score in self.explained[0].suggestion.scores.items()}
        pick_label(self.window(), title, self.session.tree, chosen, none=none, asides=scores)

    def _shading(self) -> Shading:
        tree = self.session.tree
        rival = tree[self.rival_id] if self.rival_id else None
        return shading_of(Mode(self.mode.currentText()), self.explained, tree[self.label_id], rival)

    def _draw(self) -> None:
        tree, label_ids = self.session.tree, [*filter(None, (self.label_id, self.rival_id))]
        if not (self.explained and label_ids and all(each in tree for each in label_ids)):
            return
        first, shading, answer = self.explained[0], self._shading(), self._answer
        is_suggested = self.label_id in tree.with_ancestors(tree.replacements(first.suggestion.labels))
        self._why.setText("Why" if is_suggested or self.rival_id else "Why not")
        show_label(self.label, tree[self.label_id])
        show_label(self.rival, tree[self.rival_id] if self.rival_id else None, "another label")
        self.swap.setVisible(bool(self.rival_id))
        said = (
            f"Your answer is {label_names(tree, sorted(answer.given)) or 'that no label fits'}."
            if answer
            else "It has no answer yet."
        )
        self.describe(one_line(f"Document {first.document.external_id}. {said}"))
        self.other_text.setVisible(len(self.explained) > 1 and not self.edit.isChecked())
        for text, explained, shades, words in zip(
            (self.text, self.other_text), self.explained, shading.shades, shading.words, strict=False
        ):
            text.caption.setText(what_it_suggests(explained, tree))
            text.pane.set_size(self._preferences.text_size - (len(self.explained) > 1) * 2)
            text.pane.show_text(first.document.text)
            text.pane.set_marks(
                {phrase: kind for each in reversed(label_ids) for phrase, kind in words_of(tree[each]).items()}
            )
            text.show_shades(shades, words, shading.scale.title, self.struck)
        self.legend.show_entries(shading.legend)
        self.summary.setText(shading.about)
        self.reset.setVisible(bool(self.struck) or self.edit.isChecked())
        self.scores.show_scores(self.explained, label_ids, answer)
        self.charts.show_words(first, Mode(self.mode.currentText()), shading, self.scores.label_ids)
        self.mending.show_labels(label_ids)
        self.pulls.show_pulls(first, self.label_id, self.rival_id)

    def _strike_selected(self) -> None:
        for pane in (each.pane for each in (self.text, self.other_text) if each.pane.textCursor().hasSelection()):
            self.struck ^= {pane.selected_span}
            pane.deselect()
        self._draw()
        self._ask_what_if()

    def _start_again(self) -> None:
        self.struck = set()
        self.edit.setChecked(False)
        self._draw()
        self._ask_what_if()

    def _edit_a_copy(self, editing: bool) -> None:
        if editing and self.explained:
            self.copy.setPlainText(without_words(self.explained[0].document.text, self.struck))
        self.copy.setVisible(editing)
        if editing:
            self.copy.setFocus()
        self._draw()
        self._pause.start()

    def _ask_what_if(self) -> None:
        self._what_if.drop()
        if not self.explained:
            return
        first = self.explained[0]
        text = self.copy.toPlainText() if self.edit.isChecked() else without_words(first.document.text, self.struck)
        if text == first.document.text:
            self.scores.show_what_if(None)
        else:
            self._what_if.run(
                self.session.insight_runner.quick, lambda _: first.scores_of(text), self.scores.show_what_if
            )

    def _save_figure(self) -> None:
        tree, shading, document = self.session.tree, self._shading(), self.explained[0].document

        def caption(explained: Explanation) -> str:
            scores = explained.suggestion.scores
            figures = [
                f"{tree[each].name} {scores[each]:.0%}"
                for each in (self.label_id, self.rival_id)
                if each in scores and each
            ]
            return f"{choice_name(explained.choice)}: {', '.join(figures)}"

        panels = [
            ShadedPanel(caption(each), shades) for each, shades in zip(self.explained, shading.shades, strict=True)
        ]
        save_masked_text(
            self,
            self.session,
            document,
            ShadedText(shading.title, document.text, panels, shading.legend, shading.scale),
        )
