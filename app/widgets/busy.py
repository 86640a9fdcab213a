"""A stage, a progress bar and Cancel, for work that a page does in the background."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from rubricator.app.widgets.common import ElidedLabel, button, row, show_step
from rubricator.core.util.progress import Step

_SHOWN_AFTER = 300  # milliseconds, so that quick work does not flicker


class BusyStrip(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.stage, self._bar = ElidedLabel(look="muted"), QProgressBar(textVisible=False)
        self.cancel = button("Cancel", "tool")
        self._bar.setFixedWidth(140)
        self.setLayout(row(self.stage, self._bar, self.cancel))
        self.keep_room(True)
        self.hide()
        self._soon = QTimer(self, singleShot=True, interval=_SHOWN_AFTER)
        self._soon.timeout.connect(self.show)

    def keep_room(self, keep: bool) -> None:
        """While it is hidden, so that its neighbours do not move when it appears."""
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(keep)
        self.setSizePolicy(policy)

    def follow(self, step: Step | None) -> None:
        """None once the work has ended."""
        if step is None:
            self._soon.stop()
            self.hide()
            return
        self.stage.setText(step.stage)
        show_step(self._bar, step)
        if self.isHidden() and not self._soon.isActive():
            self._soon.start()
