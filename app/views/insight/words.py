"""For one label: the words that it attends to most across the corpus, and its examples nearest to this document."""

from contextlib import suppress

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidgetItem

from rubricator.app.dialogs.picker import pick_label
from rubricator.app.session.session import Session
from rubricator.app.settings.theme import label_colour
from rubricator.app.views.figure_words import mask_when_saved
from rubricator.app.views.insight.view import NO_MODEL, InsightView, heading, table
from rubricator.app.views.plots import Bars
from rubricator.app.widgets.common import button, one_line, plain_label, plain_tooltip, row
from rubricator.app.wording.phrases import count_of
from rubricator.core.domain.documents import Document
from rubricator.core.evaluation.explaining import TopWord, nearest_examples, top_words
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress

_WORDS = 20
_EXAMPLES = 15


class WordsView(InsightView):
    def __init__(self, session: Session) -> None:
        about = (
            "These words come from up to 200 documents that have the label, as an answer or as a suggestion. "
            "Click a bar to open its documents."
        )
        super().__init__(session, "A label's words", about)
        self.words: list[TopWord] = []
        self.chooser = button("")
        self.bars = Bars("Words of a label", self._open_word, "Share of the label's attention, %", "Word")
        self.examples = table(session, "Nearest examples", {"Id": 100, "Text": 200})
        self._no_examples = plain_label("No other document has been given this label yet.", "muted")
        nearest = heading("Examples most like the current document", self._no_examples, self.examples)
        body = row(heading("Words that get the most attention", self.bars), nearest, spacing=16, stretch=[1, 1])
        self.lay_out(body, self.chooser)
        mask_when_saved(
            self.bars, session, lambda word: next(one.document_ids for one in self.words if one.word == word)
        )
        self.chooser.clicked.connect(
            lambda: pick_label(self.window(), "Label", session.tree, session.review.select_label)
        )
        self.examples.itemActivated.connect(lambda item: session.open_document(item.data(0, Qt.ItemDataRole.UserRole)))
        session.review.answer_changed.connect(self.refresh_if_stale)

    def depends_on(self) -> object:
        review = self.session.review
        return super().depends_on(), review.selected_label, review.document and review.document.id

    def refresh(self) -> None:
        session, project = self.session, self.session.project
        model, label_id, document = session.model, session.review.selected_label, session.review.document
        for widget in (self.body, self.chooser):
            widget.setVisible(bool(model and label_id))
        if not (model and label_id):
            self.say(NO_MODEL)
            return
        label = session.tree[label_id]
        self.chooser.setText(f"{one_line(label.name, 40)}  ▾".replace("&", "&&"))

        def work(progress: Progress) -> tuple[list[TopWord], list[Document]]:
            ids: list[int] = []
            with suppress(RubricatorError):  # a model with its own word vectors has no measure of likeness
                ids = nearest_examples(project, document.id, label_id, _EXAMPLES, progress) if document else []
            nearest = sorted(project.documents.many(ids), key=lambda each: ids.index(each.id))
            return top_words(project, session.insight_runner.predictor(model), label_id, _WORDS, progress), nearest

        def done(found: tuple[list[TopWord], list[Document]]) -> None:
            self.words, nearest = found
            tips = [f"“{each.word}”, in {count_of(len(each.document_ids), 'document')}" for each in self.words]
            self.bars.show_bars(
                [each.word for each in self.words],
                [100 * each.weight for each in self.words],
                tips,
                label_colour(label),
                _WORDS,
            )
            self.say("" if self.words else f"No document has {label.name} yet, as an answer or as a suggestion.")
            self.examples.clear()
            for each in nearest:
                item = QTreeWidgetItem(self.examples, [one_line(each.external_id), one_line(each.text)])
                item.setData(0, Qt.ItemDataRole.UserRole, each.id)
                item.setToolTip(1, plain_tooltip(each.text))
            self._no_examples.setVisible(not nearest)

        self.run(work, done)

    def _open_word(self, place: int) -> None:
        self.open_documents(self.words[place].document_ids, f"Attended to “{self.words[place].word}”")
