"""The current document, with the buttons that finish it."""

from collections.abc import Hashable, Mapping
from itertools import accumulate

from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedLayout

from rubricator.app.session.answer import Answer
from rubricator.app.session.session import Session
from rubricator.app.settings.preferences import Preferences
from rubricator.app.settings.theme import label_colour
from rubricator.app.views.document.dispute import DisputePanel
from rubricator.app.views.document.other_answers import OtherAnswersPanel
from rubricator.app.views.document.word_bar import WordBar
from rubricator.app.views.guideline import GuidelinePanel
from rubricator.app.widgets.common import (
    STRETCH,
    ActionButton,
    ElidedLabel,
    column,
    frame,
    no_documents,
    one_line,
    plain_label,
    plain_tooltip,
    row,
    set_look,
)
from rubricator.app.widgets.context_view import ContextView
from rubricator.app.widgets.display_text import MAX_SHOWN
from rubricator.app.widgets.marking_pane import MarkingPane
from rubricator.app.widgets.shading import Shade, attention_shades, contribution_shades
from rubricator.app.wording.phrases import coverage_summary, document_details, state_name
from rubricator.core.domain.context import context_of
from rubricator.core.domain.deciders import LabelSource
from rubricator.core.domain.label_words import words_of
from rubricator.core.domain.labels import Label as Label
from rubricator.core.inference.predictor import Prediction

_META_CHARACTERS = 60
_SHADINGS_KEPT = 4


class DocumentView(QFrame):
    def __init__(self, session: Session, actions: Mapping[str, QAction], preferences: Preferences) -> None:
        super().__init__()
        self._session, self._review, self._preferences = session, session.review, preferences
        self.setProperty("look", "page")
        self.title, self.meta = ElidedLabel(look="title"), ElidedLabel(look="muted")
        self.more_meta = ElidedLabel(look="muted")
        self.state = plain_label(look="chip")
        self.pane = MarkingPane()
        self.word_bar = WordBar(session, actions)
        self.limit = plain_label(look="warning", wrap=True)
        self.dispute, self.other_answers = DisputePanel(session), OtherAnswersPanel(session)
        self.guideline = GuidelinePanel(session, 24)
        self.confirm = ActionButton(actions["confirm"], "", "primary")
        self.confirm.setMinimumWidth(170)
        back, skip = (ActionButton(actions[name], name.capitalize()) for name in ("back", "skip"))
        tools = [ActionButton(actions[name], "", "tool") for name in ("flag", "note", "like", "insight_document")]
        self.drawn = plain_label("Drawn at random", "muted")
        self.drawn.setToolTip("One document in five is drawn at random, since only those measure the model fairly.")
        self.note = plain_label(look="note", wrap=True)
        self.context = ContextView()
        self.copies = plain_label(wrap=True)
        self._choose_context = ActionButton(actions["context"], "Context…", "link")
        alone = ActionButton(actions["confirm_alone"], "Confirm only this", "link")
        self._with_copies = frame(row(self.copies, self._choose_context, alone, spacing=0, stretch=[1]))
        for chip in (self.drawn, self.state):
            chip.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        heading = row(self.title, STRETCH, self.state, row(*tools, spacing=0), spacing=6)
        reading = column(
            column(
                heading,
                row(self.meta, STRETCH, self.drawn, 2),
                self.more_meta,
                self.note,
                margins=(24, 10, 16, 4),
                spacing=2,
            ),
            row(self.context, margins=(24, 0, 24, 0)),
            self.pane,
            column(self.limit, self._with_copies, self.word_bar, margins=(24, 4, 24, 10)),
            self.dispute,
            self.other_answers,
            self.guideline,
            frame(
                row(
                    back,
                    ActionButton(actions["undo"], "", "tool"),
                    STRETCH,
                    skip,
                    self.confirm,
                    margins=(24, 12, 24, 12),
                ),
                "footer",
            ),
            spacing=0,
        )
        self._pages = QStackedLayout(self)
        self._pages.addWidget(no_documents(actions))
        self._pages.addWidget(frame(reading))
        self._known_shades: dict[Hashable, list[Shade]] = {}
        self._review.upcoming_changed.connect(self._prepare)
        self._review.document_changed.connect(self._show_document)
        self._review.answer_changed.connect(self._show_answer)
        self.pane.phrase_selected.connect(session.words.select)
        session.words.changed.connect(self._show_phrase)
        session.shading.stepped.connect(self._show_phrase)
        session.shading.changed.connect(self._show_answer)
        preferences.changed.connect(self._show_answer)
        session.model_status_changed.connect(self._show_answer)
        self._show_document()
        self._show_answer()

    def showEvent(self, event: QShowEvent) -> None:
        self.guideline.refresh()

    def _show_document(self) -> None:
        document = self._review.document
        self._pages.setCurrentIndex(int(bool(self._session.state.counts.documents)))
        if document:
            self.title.setText(one_line(f"Document {document.external_id}"))
            columns = self._session.state.context_columns
            details = document_details(document, (*columns, *self._session.state.text_columns))
            for label, own in zip((self.meta, self.more_meta), _in_two_lines(details), strict=True):
                label.setText("   ·   ".join(own))
                label.setToolTip(plain_tooltip("\n".join(details)))
            self.more_meta.setVisible(bool(self.more_meta.text()))
            drawn = document.id in self._session.queue.drawn or (document.review and document.review.drawn_at_random)
            self.drawn.setVisible(bool(drawn) and not self._session.is_blind)
            self.context.show_context(context_of(document.meta, columns))
            self.copies.setText(coverage_summary(self._review.coverage, has_context=bool(columns)))
            self._choose_context.setVisible(bool(document.meta and not columns))
            self._with_copies.setVisible(self._review.has_copies)
        else:
            for widget in (self.drawn, self.more_meta, self._with_copies, self.note, self.context):
                widget.hide()
        self.other_answers.refresh()
        self.pane.show_text(document.text if document else "")

    def _show_answer(self) -> None:
        review, answer = self._review, self._review.answer
        self.pane.set_size(self._preferences.text_size)
        if answer.document is None:
            return
        marks = ["Flagged" if answer.document.flagged else "", one_line(answer.document.note, 400)]
        self.note.setText(": ".join(filter(None, marks)))
        self.note.setVisible(any(marks))
        changed = answer.is_reviewed and answer.is_correction
        status = self._session.status_of(answer.document)
        self.state.setText("Changed, not yet confirmed" if changed else state_name(answer.document, status))
        set_look(
            self.state,
            "good-chip" if status.source is LabelSource.PERSON and not (changed or answer.rivals) else "chip",
        )
        verb = "Settle as ticked" if answer.rivals else "Confirm"
        self.confirm.setText(f"{verb}  ↵" if answer.ticks or not review.can_confirm else "No label fits  ↵")
        selected = review.selected_label
        self.pane.set_marks(words_of(answer.tree[selected]) if selected else {})
        self.pane.shade(self._shades(answer, review.prediction, selected))
        self._show_phrase()
        self.limit.setText(self._limits())
        self.limit.setVisible(bool(self.limit.text()))

    def _prepare(self) -> None:
        if self.isVisible() and (upcoming := self._review.upcoming):
            answer, prediction = upcoming
            shades = self._shades(answer, prediction, next(iter(answer.shortlist), None))
            self.pane.prepare(answer.document.text if answer.document else "", shades)

    def _shades(self, answer: Answer, prediction: Prediction | None, label_id: int | None) -> list[Shade]:
        shading, document = self._session.shading, answer.document
        if not (document and prediction and label_id):
            return []
        if shading.shows_attention:
            return attention_shades(document.text, prediction.evidence(label_id), label_colour(answer.tree[label_id]))
        key = (document.text, prediction.suggestion.model_id, document.id, *prediction.outputs_under.get(label_id, ()))
        if key not in self._known_shades and (found := shading.contributions(document.id, prediction, label_id)):
            self._known_shades = dict(
                [*self._known_shades.items(), (key, contribution_shades(found))][-_SHADINGS_KEPT:]
            )
        return self._known_shades.get(key, [])

    def _show_phrase(self) -> None:
        if not self._session.words.phrase:
            self.pane.deselect()
        self.word_bar.refresh(is_shaded=self.pane.is_shaded)

    def _limits(self) -> str:
        prediction, notes = self._review.prediction, []
        if prediction and prediction.reached_limit:
            notes.append(f"The model read the first {prediction.read_up_to:,} characters of this document.")
        if not self.pane.display.is_whole:
            notes.append(f"Only the first {MAX_SHOWN:,} characters are shown; exports hold all of it.")
        return " ".join(notes)


def _in_two_lines(details: list[str]) -> tuple[list[str], list[str]]:
    """The second may be cut, so a long id then gives way to a rating."""
    if sum(map(len, details)) <= _META_CHARACTERS:
        return details, []
    ordered = sorted(details, key=len)
    fitting = max(1, sum(end <= _META_CHARACTERS for end in accumulate(len(each) + 4 for each in ordered)))
    return ordered[:fitting], ordered[fitting:]
