"""Choosing what a job will train on another machine, and where to save it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from rubricator.app.dialogs.files import choose_new_folder
from rubricator.app.dialogs.form import FormDialog, form_layout
from rubricator.app.widgets.common import plain_label
from rubricator.core.training.options import HEADS, MOST_EPOCHS, TrainOptions

_RECIPES = {"deep": "Deep: also fine-tunes the encoder", "paper": "Paper: as published"}
_ABOUT = (
    "A job is a folder that another machine can train, such as one with a GPU. "
    "It holds the text of your reviewed documents and of up to 2,000 others. "
    "Their rare words are taken out, unless you tick the box below. Keep the job as safe as the project."
)


class TrainingJobDialog(FormDialog):
    def __init__(
        self, parent: QWidget, project_name: str, head: str, save: Callable[[Path, TrainOptions, bool], object]
    ) -> None:
        super().__init__(parent, "Save a training job", "Choose a folder…")
        self._project_name, self._save = project_name, save
        self.head, self.recipe, self.epochs = QComboBox(), QComboBox(), QSpinBox(minimum=1, maximum=1000)
        for box, choices in ((self.head, HEADS), (self.recipe, _RECIPES)):
            for value, text in choices.items():
                box.addItem(text, value)
        self.head.setCurrentIndex(self.head.findData(head))
        self.recipe.currentIndexChanged.connect(self._suggest_epochs)
        self._suggest_epochs()
        form = form_layout(
            ("&Model", self.head), ("&Recipe", self.recipe), ("&Epochs, at most", self.epochs), spacing=12
        )
        self.exact_texts = QCheckBox("&Keep the words that only one or two documents hold, such as names")
        self.lay_out(plain_label(_ABOUT, "muted", wrap=True), form, self.exact_texts, 6)
        self.setMinimumWidth(480)

    def submit(self) -> None:
        choose_new_folder(self, "Save a training job", f"{self._project_name} job", self._finish)

    def _suggest_epochs(self) -> None:
        self.epochs.setValue(MOST_EPOCHS[self.recipe.currentData()])

    def _finish(self, folder: Path) -> None:
        self.accept()
        options = TrainOptions(self.head.currentData(), self.recipe.currentData(), epochs=self.epochs.value())
        self._save(folder, options, self.exact_texts.isChecked())
