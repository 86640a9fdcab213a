"""The guideline of the label in view, with a few documents that people gave it."""

from PySide6.QtWidgets import QFrame

from rubricator.app.session.session import Session
from rubricator.app.threads.after_painting import AfterPainting
from rubricator.app.widgets.common import STRETCH, ElidedLabel, column, one_line, plain_label, plain_tooltip, row
from rubricator.core.domain.change_set import ChangeSet

_EXAMPLES = 3
_EXAMPLE_LENGTH = 400
_MOST_LINES, _MOST_CHARACTERS = 6, 480
_CANDIDATES = 1000  # for examples, since many may be copies


class GuidelinePanel(QFrame):
    def __init__(self, session: Session, margin: int, *, with_hint: bool = True) -> None:
        super().__init__()
        self._session = session
        self.setProperty("look", "guideline")
        self.title, self.text = ElidedLabel(look="heading"), plain_label(wrap=True)
        self._edit_hint = plain_label(look="muted")
        if not with_hint:
            self._edit_hint.hide()
        self.examples = [ElidedLabel(look="muted") for _ in range(_EXAMPLES)]
        heading = row(self.title, STRETCH, self._edit_hint)
        self.setLayout(column(heading, self.text, *self.examples, margins=(margin, 8, margin, 8), spacing=3))
        self._found: dict[int, dict[int, str]] = {}  # by label and document
        self._current: set[int] = set()  # labels whose examples are read, or being read
        self._after_painting = AfterPainting(self)
        session.changed.connect(self._follow_changes)
        for changed in (session.review.answer_changed, session.batches.changed, session.navigation.changed):
            changed.connect(self._refresh_soon)
        self.hide()

    def _follow_changes(self, changes: ChangeSet) -> None:
        if changes.labels or changes.many_documents:
            self._current.clear()
        elif changes.documents:
            full = {
                each
                for each, found in self._found.items()
                if len(found) > _EXAMPLES and changes.documents.isdisjoint(found)
            }
            self._current &= full
        self.refresh()

    def _refresh_soon(self) -> None:
        self._after_painting.call_if_moving_on(self.refresh)

    def refresh(self) -> None:
        session, page = self._session, self.parentWidget()
        label_id = session.label_in_view if session.navigation.guideline_is_open else None
        if not (page and page.isVisible()):
            return
        if label_id is None:
            self.hide()
            return
        if label_id not in self._current:
            self._read_examples(label_id)
        label, shown = session.tree[label_id], session.review.document
        examples = [text for each, text in self._found.get(label_id, {}).items() if not (shown and each == shown.id)]
        self.title.setText(f"{'Guideline for' if label.guideline else 'Examples of'} {label.name}")
        self._edit_hint.setText("F2 to edit" if label.guideline else "F2 adds a guideline")
        self.text.setText(_opening(label.guideline))
        self.text.setVisible(bool(label.guideline))
        for place, line in enumerate(self.examples):
            text = examples[place] if place < len(examples) else ""
            line.setText(f"✓  {one_line(text, _EXAMPLE_LENGTH)}")
            line.setToolTip(plain_tooltip(text))
            line.setVisible(bool(text))
        self.setVisible(bool(label.guideline or examples))

    def _read_examples(self, label_id: int) -> None:
        project, branch = self._session.project, self._session.tree.branch(label_id)

        def read() -> dict[int, str]:
            ids = project.copies.one_of_each(project.documents.examples_of(branch, _CANDIDATES), _EXAMPLES + 1)
            return project.documents.openings(ids, _EXAMPLE_LENGTH)

        def done(found: dict[int, str]) -> None:
            if found != self._found.get(label_id):
                self._found[label_id] = found
                self.refresh()

        self._current.add(label_id)
        self._session.read(read, done)


def _opening(guideline: str) -> str:
    opening = "\n".join(list(filter(None, guideline.splitlines()))[:_MOST_LINES])[:_MOST_CHARACTERS]
    return opening if opening.split() == guideline.split() else f"{opening}… Press F2 to read all of it."
