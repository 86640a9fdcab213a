"""Choosing one thing by typing a little of its name."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from rubricator.app.widgets.choices import Choice, ChoiceList, creation_choices, label_choice
from rubricator.app.widgets.common import column, plain_label
from rubricator.app.widgets.keys import KeepsEnter, SteersList
from rubricator.core.domain.labels import Label, LabelTree, parse_path
from rubricator.core.search.label_lookup import LabelFinder
from rubricator.core.util.errors import RubricatorError


class Picker(QDialog):
    def __init__(
        self, parent: QWidget, title: str, search: Callable[[str], Sequence[Choice]], chosen: Callable[[Any], object]
    ) -> None:
        super().__init__(parent)
        self._search, self._chosen = search, chosen
        # A popup takes the keyboard at once. A window waits for the window manager, and loses the first letters.
        self.setWindowFlags(Qt.WindowType.Popup)
        self.setProperty("look", "popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.field, self.found = QLineEdit(placeholderText="Type to narrow the list"), ChoiceList(title)
        self.field.setAccessibleName(title)
        self.found.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._hint = plain_label(look="muted")
        heading = plain_label(title, "title", wrap=True)
        self.setLayout(column(heading, self.field, self.found, self._hint, margins=(16, 14, 16, 12)))
        self.resize(560, 460)
        KeepsEnter(self.field)
        SteersList(self.field, self.found)
        self.field.textChanged.connect(self._narrow)
        self.field.returnPressed.connect(self._choose)
        self.found.itemClicked.connect(self._choose)
        self._narrow("")
        self.move(parent.mapToGlobal(QPoint((parent.width() - self.width()) // 2, 70)))
        self.field.setFocus()

    def _narrow(self, typed: str) -> None:
        self.found.show_choices(self._search(typed))
        self._hint.setText(
            "↑ ↓ to move, Enter to choose, Esc to cancel"
            if self.found.choices
            else "Nothing matches. Try fewer letters."
        )

    def _choose(self) -> None:
        if choice := self.found.chosen:
            self.accept()
            self._chosen(choice.value)


def pick_among(parent: QWidget, title: str, choices: Sequence[Choice], chosen: Callable[[Any], object]) -> None:
    """They are found just as labels are."""
    finder = LabelFinder(
        LabelTree(Label(place, "", None, each.name, each.detail) for place, each in enumerate(choices))
    )
    Picker(parent, title, lambda typed: [choices[place] for place in finder.find(typed)], chosen).show()


def pick_label(
    parent: QWidget,
    title: str,
    tree: LabelTree,
    chosen: Callable[[Any], object],
    *,
    without: Collection[int] = (),
    none: str = "",
    create: Callable[[str], object] | None = None,
    asides: Mapping[int, str] | None = None,
) -> None:
    """`none` names a first choice that stands for no label. `create` gets the path of a label that is not there."""
    finder, aside_of = LabelFinder(tree), (asides or {}).get

    def search(typed: str) -> list[Choice]:
        found = [label_choice(tree, each, aside_of(each, "")) for each in finder.find(typed) if each not in without]
        if create:
            with suppress(RubricatorError):  # a path that cannot be is not offered
                found += creation_choices(tree, parse_path(typed))
        if not none or typed.strip().casefold() not in none.casefold():
            return found
        return [*found, Choice(None, none)] if typed.strip() else [Choice(None, none), *found]

    Picker(
        parent, title, search, lambda value: create(value) if create and isinstance(value, str) else chosen(value)
    ).show()
