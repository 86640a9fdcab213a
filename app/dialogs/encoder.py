"""Choosing the pretrained encoder that reads a project's documents."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QRadioButton, QWidget

from rubricator.app.dialogs.files import choose_folder
from rubricator.app.dialogs.form import FormDialog
from rubricator.app.widgets.common import button, plain_label, row
from rubricator.core.inference.encoder_files import ENCODERS_ON_OFFER


class EncoderDialog(FormDialog):
    chosen = Signal(str)

    def __init__(self, parent: QWidget, current: str, *, has_base: bool = False) -> None:
        super().__init__(parent, "Encoder", "Use it")
        self.offers = {reference: QRadioButton(description) for reference, description in ENCODERS_ON_OFFER.items()}
        for reference, offer in self.offers.items():
            offer.setToolTip(reference)
        self._other = QRadioButton("Another")
        self.reference = QLineEdit(
            "" if current in self.offers else current, placeholderText="A Hugging Face name, or a folder"
        )
        self.reference.setAccessibleName("Another encoder")
        browse = button("Choose…")
        about = "The encoder turns text into embeddings. It is downloaded once, and the model is then retrained."
        if has_base:
            about += " With another encoder, it loses what the model that this project started from had learned."
        self.lay_out(
            plain_label(about, "muted", wrap=True), *self.offers.values(), row(self._other, self.reference, browse)
        )
        self.setMinimumWidth(540)
        self.offers.get(current, self._other).setChecked(True)
        self.reference.textChanged.connect(lambda: self._other.setChecked(True))
        browse.clicked.connect(
            lambda: choose_folder(self, "An encoder's folder", lambda path: self.reference.setText(str(path)))
        )

    def submit(self) -> None:
        offered = (reference for reference, offer in self.offers.items() if offer.isChecked())
        if reference := next(offered, self.reference.text().strip()):
            self.accept()
            self.chosen.emit(reference)
        else:
            self.show_problem("Type the encoder's name, or choose its folder.")
