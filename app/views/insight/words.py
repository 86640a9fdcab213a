"""A label as a whole: its strongest words and phrases, for and against, and any shortcut that carries it."""

from functools import partial
from itertools import zip_longest

from PySide6.QtWidgets import QFrame

from rubricator.app.dialogs.picker import pick_label
from rubricator.app.session.session import Session
from rubricator.app.views.figure_masking import mask_when_saved
from rubricator.app.views.figures.plots import Bars
from rubricator.app.views.insight.view import NO_MODEL, InsightView, show_label
from rubricator.app.widgets.common import button, column, frame, heading, plain_label, row
from rubricator.app.widgets.shading import AGAINST, FOR
from rubricator.app.wording.explanations import describe_shortcut
from rubricator.app.wording.phrases import count_of
from rubricator.core.domain.filters import Filter
from rubricator.core.domain.label_words import as_phrases, verdict_on
from rubricator.core.evaluation.label_profile import LabelProfile, Term, profile_label

_TERMS = 16
_MOST_SHORTCUTS = 2
_AXIS = "Mean contribution in a document that has it, logits"


class _ShortcutNote(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.text = plain_label(look="note", wrap=True)
        self.open, self.mark = button("See its documents"), button("")
        self.setLayout(row(self.text, self.open, self.mark, stretch=[1]))


class WordsView(InsightView):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "A label's words", "")
        self.profile: LabelProfile | None = None
        self._label_id = 0
        self.chooser = button("", "chooser")
        self.shortcuts = [_ShortcutNote() for _ in range(_MOST_SHORTCUTS)]
        self.in_favour, self.against = self._sides = [
            Bars(
                session.project,
                f"Words {side} a label",
                partial(self._open_term, place),
                _AXIS,
                "Word or phrase",
                empty=f"No word counts {side} this label in two documents.",
            )
            for place, side in enumerate(("for", "against"))
        ]
        halves = row(
            heading("For the label", self.in_favour), heading("Against it", self.against), spacing=16, stretch=[1, 1]
        )
        self._charts = frame(halves)
        self.lay_out(column(*self.shortcuts, self._charts, stretch=[*[0] * _MOST_SHORTCUTS, 1]), self.chooser)
        for bars in self._sides:
            mask_when_saved(bars, session, self._documents_with)
        for place, note in enumerate(self.shortcuts):
            note.open.clicked.connect(partial(self._open_shortcut, place))
            note.mark.clicked.connect(partial(self._mark_shortcut, place))
        self.chooser.clicked.connect(
            lambda: pick_label(self.window(), "Label", session.tree, session.review.select_label)
        )
        session.review.answer_changed.connect(self.refresh_if_stale)
        session.changed.connect(self._show_shortcuts)

    def depends_on(self) -> object:
        return self.session.model, self.session.state.counts, self.session.review.selected_label

    def refresh(self) -> None:
        session, project = self.session, self.session.project
        model, label_id, runner = session.model, session.review.selected_label, session.insight_runner
        self.chooser.setVisible(bool(model and label_id))
        self.body.hide()
        self.describe("")
        if not (model and label_id):
            self.say(NO_MODEL)
            return
        show_label(self.chooser, session.tree[label_id])
        self.run(
            lambda progress: profile_label(project, runner.predictor(model), label_id, _TERMS, progress),
            partial(self._show, label_id, session.tree[label_id].name),
        )

    def _show(self, label_id: int, name: str, profile: LabelProfile) -> None:
        self.profile, self._label_id = profile, label_id
        self.body.setVisible(bool(profile.members))
        if not profile.members:
            self.say(f"No document has {name} yet, as an answer or as a suggestion.")
            return
        self.describe(
            f"These figures come from {count_of(profile.read[0], 'document')} with {name}, as an answer or as a "
            f"suggestion, and from {profile.read[1]:,} without it. Click a bar to find every document with those words."
        )
        for place, (bars, colour) in enumerate(zip(self._sides, (FOR, AGAINST), strict=True)):
            terms = self._terms(place)
            tips = [
                f"“{each.text}” stands in {count_of(len(each.document_ids), 'document')} of those read"
                for each in terms
            ]
            bars.title = f"Words {('for', 'against')[place]} {name}"
            bars.show_bars(
                [each.text for each in terms],
                [each.weight for each in terms],
                tips,
                [colour] * len(terms),
                _TERMS,
                name_length=26,
            )
        top = max((abs(each.weight) for each in (*profile.in_favour, *profile.against)), default=1)
        self.in_favour.setXRange(0, top, padding=0.02)
        self.against.setXRange(-top, 0, padding=0.02)
        self._show_shortcuts()

    def _show_shortcuts(self) -> None:
        if not (self.profile and self._label_id in self.session.tree):
            return
        label = self.session.tree[self._label_id]
        for note, shortcut in zip_longest(self.shortcuts, self.profile.shortcuts[:_MOST_SHORTCUTS]):
            note.setVisible(bool(shortcut))
            if shortcut:
                note.text.setText(describe_shortcut(shortcut, self.profile, label.name))
                is_marked = all(verdict_on(label, each) is False for each in as_phrases(shortcut.text))
                note.mark.setText("Unmark it" if is_marked else "Mark as no evidence")

    def _terms(self, side: int) -> list[Term]:
        return (self.profile.in_favour, self.profile.against)[side] if self.profile else []

    def _documents_with(self, text: str) -> list[int]:
        return next(each.document_ids for side in (0, 1) for each in self._terms(side) if each.text == text)

    def _open_term(self, side: int, place: int) -> None:
        self.session.browse(Filter(search=f'"{self._terms(side)[place].text}"'))

    def _open_shortcut(self, place: int) -> None:
        assert self.profile
        self.open_documents(self.profile.shortcuts[place].document_ids, "With the possible shortcut")

    def _mark_shortcut(self, place: int) -> None:
        assert self.profile
        self.session.words.toggle(self._label_id, *as_phrases(self.profile.shortcuts[place].text), is_evidence=False)
