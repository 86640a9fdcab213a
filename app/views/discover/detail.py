"""The selected topic: its key phrases and its typical documents."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from rubricator.app.session.session import Session
from rubricator.app.widgets.choices import Choice, ChoiceList
from rubricator.app.widgets.common import STRETCH, ActionButton, ElidedLabel, column, one_line, plain_tooltip, row
from rubricator.core.discovery.topic_draft import Topic, documents_in

_TYPICAL = 30
_CHARACTERS = 600


class TopicDetail(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self._shown: list[Topic] = []
        self.title, self.phrases = ElidedLabel(look="title"), ElidedLabel(look="muted")
        self.typical = ChoiceList("Typical documents")
        buttons = {"topic_browse": "Browse", "topic_confirm": "Review in a batch", "topic_label": "Make a label"}
        heading = row(
            self.title,
            STRETCH,
            *(ActionButton(actions[name], text, "tool") for name, text in buttons.items()),
            spacing=2,
        )
        self.setLayout(
            column(
                column(heading, self.phrases, margins=(10, 0, 4, 0), spacing=0),
                self.typical,
                margins=(6, 6, 6, 0),
                spacing=4,
            )
        )
        self.typical.itemActivated.connect(
            lambda: session.open_document(self.typical.choices[self.typical.currentRow()].value)
        )

    def refresh(self) -> None:
        discovery = self._session.discovery
        topics = discovery.selected_topics
        if discovery.is_busy or topics == self._shown:
            return
        self._shown = topics
        is_group = isinstance(discovery.selection, str)
        self.title.setText(topics[0].group if is_group else topics[0].name)
        phrases = [each.name for each in topics] if is_group else topics[0].phrases
        self.phrases.setText(f"{'Topics' if is_group else 'Key phrases'}: {' · '.join(phrases)}" if phrases else "")
        texts = self._session.project.documents.openings(documents_in(topics)[:_TYPICAL], _CHARACTERS)
        self.typical.show_choices([Choice(each, one_line(text)) for each, text in texts.items()])
        self.typical.setCurrentRow(-1)
        for place, text in enumerate(texts.values()):
            self.typical.item(place).setToolTip(plain_tooltip(text))
