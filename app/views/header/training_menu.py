"""The Retrain button's menu: model, recipe and device, with how long each recipe would take."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from rubricator.app.session.session import Session
from rubricator.app.wording.phrases import about
from rubricator.core.training.estimate import CHARACTERS_READ, estimate_seconds
from rubricator.core.training.options import FEWEST_EXAMPLES
from rubricator.core.training.policy import RETRAIN_EVERY

_CHOICES = {
    "head": (
        "Model",
        {"glen": "GLEN: for hierarchical and multi-label text", "lguided": "LguidedLearn: for one label a document"},
    ),
    "recipe": (
        "Recipe",
        {
            "quick": "Quick: for every day",
            "deep": "Deep: also fine-tunes the encoder",
            "paper": "Paper: as published, no download",
        },
    ),
    "device": (
        "Device, for training and for the encoder",
        {"auto": "A GPU if there is one", "cpu": "CPU", "cuda": "GPU (CUDA)"},
    ),
}


class TrainingMenu(QMenu):
    def __init__(self, session: Session, actions: Mapping[str, QAction], parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self._characters: int | None = None
        self.choices: dict[str, QAction] = {}
        for field, (title, texts) in _CHOICES.items():
            self.addAction(title).setEnabled(False)
            group = QActionGroup(self)
            for value, text in texts.items():
                action = self.choices[value] = group.addAction(self.addAction(text))
                action.setCheckable(True)
                action.triggered.connect(partial(self._choose, field, value))
            self.addSeparator()
        self.addMenu("Retrain automatically").addActions([actions[f"retrain_after_{count}"] for count in RETRAIN_EVERY])
        self.addAction(actions["encoder"])
        self.aboutToShow.connect(self._measure)

    def _choose(self, field: str, value: str, _checked: bool = False) -> None:
        training = self._session.training
        training.choose(replace(training.options, **{field: value}))  # type: ignore[arg-type]

    def _measure(self) -> None:
        documents = self._session.project.documents
        self._refresh(self._characters)
        self._session.read(lambda: documents.reviewed_characters(CHARACTERS_READ), self._refresh)

    def _refresh(self, characters: int | None) -> None:
        self._characters = characters
        options = self._session.training.options
        head = options.head_for(self._session.single_label)
        for value in (head, options.recipe, options.device):
            self.choices[value].setChecked(True)
        on_gpu = options.device == "cuda" or (options.device == "auto" and self._session.scoring.device == "cuda")
        for recipe, text in _CHOICES["recipe"][1].items():
            enough = self._session.state.counts.examples >= FEWEST_EXAMPLES[recipe]
            time = "" if characters is None else about(estimate_seconds(recipe, head, characters, on_gpu=on_gpu))
            self.choices[recipe].setText(f"{text}\t{time if enough else f'needs {FEWEST_EXAMPLES[recipe]} answers'}")
            self.choices[recipe].setEnabled(enough)
