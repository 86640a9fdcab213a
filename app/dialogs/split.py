"""Naming the sub-labels that a label is split into."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from rubricator.app.dialogs.form import FormDialog
from rubricator.app.widgets.common import STRETCH, button, plain_label, row


class SplitDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        path: str,
        split: Callable[["SplitDialog", list[str]], object],
        propose: Callable[[], object] | None,
    ) -> None:
        super().__init__(parent, "Split the label", "Split")
        self._split = split
        self.names = self.lines_field("Names of the sub-labels", "", "One name on each line")
        self.propose = button("&Propose names from its documents")
        self.propose.clicked.connect(self.accept)
        if propose:
            self.propose.clicked.connect(propose)
        about = f"The documents keep {path} until you sort them into the sub-labels in batch review."
        self.lay_out(
            plain_label(f"Split {path} into", "title", wrap=True),
            self.names,
            row(self.propose, STRETCH),
            plain_label(about, "muted", wrap=True),
        )
        self.propose.setVisible(propose is not None)
        self.setMinimumWidth(520)
        self.names.setFocus()

    def submit(self) -> None:
        if names := [line for line in self.names.toPlainText().splitlines() if line.strip()]:
            self._split(self, names)
        else:
            self.show_problem("Write the name of each sub-label on a line of its own.")
