"""Below the text in Review: what the same row says to the other questions, and the labels that it has there."""

from PySide6.QtWidgets import QFrame, QLabel

from rubricator.app.session.session import Session
from rubricator.app.widgets.common import ElidedLabel, column, one_line, plain_label, plain_tooltip
from rubricator.core.review.other_answers import OtherAnswer

_MOST_SHOWN = 3  # questions
_CHARACTERS = 420  # of all their texts together; the tooltip has more


class OtherAnswersPanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setProperty("look", "guideline")
        self.lines = [
            (ElidedLabel(look="heading"), plain_label(wrap=True), ElidedLabel(look="muted")) for _ in range(_MOST_SHOWN)
        ]
        self.rest = ElidedLabel(look="muted")
        answers = (column(*each, spacing=2) for each in self.lines)
        self.setLayout(column(*answers, self.rest, margins=(24, 10, 24, 10)))
        session.navigation.changed.connect(self.refresh)
        session.changed.connect(lambda changes: self.refresh() if changes.questions or changes.settings else None)

    def refresh(self) -> None:
        found = self._session.review.other_answers * self._session.navigation.shows_other_answers
        found = [each for each in found if not each.is_same_text or self._labels_of(each)]
        self.setVisible(bool(found))
        if not found:
            return
        found.sort(key=lambda each: each.text is None)
        shown, hidden = found[:_MOST_SHOWN], found[_MOST_SHOWN:]
        for place, (heading, text, labels) in enumerate(self.lines):
            answer = shown[place] if place < len(shown) else None
            whole = "" if not answer or answer.is_same_text else answer.text or "(left blank)"
            room = _CHARACTERS // max(1, len(shown))
            _show(heading, answer.question.name if answer else "")
            _show(text, one_line(whole, room) + "…" * (len(whole) > room), whole)
            _show(labels, self._labels_of(answer) if answer else "")
        more = "\n".join(f"{each.question.name}: {one_line(each.text or '(left blank)', 120)}" for each in hidden)
        _show(self.rest, f"Point here for the other {len(hidden)}." if hidden else "", more)

    def _labels_of(self, answer: OtherAnswer) -> str:
        by_machine = () if self._session.is_blind else answer.machine_labels
        both = {"Labels": answer.labels, "Machine labels": by_machine}
        return "   ·   ".join(f"{whose}: {'; '.join(paths)}" for whose, paths in both.items() if paths)


def _show(label: QLabel, text: str, whole: str = "") -> None:
    label.setText(text)
    label.setToolTip(plain_tooltip(whole or text))
    label.setVisible(bool(text))
