"""The confusion matrix of the held-out documents."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QCheckBox, QWidget

from rubricator.app.views.figures.colour_scale import ColourScale
from rubricator.app.views.figures.heat_map import HeatMap
from rubricator.app.views.figures.plots import BLUE
from rubricator.app.widgets.common import STRETCH, ActionButton, column, row
from rubricator.core.analysis.quality import confusion_matrix
from rubricator.core.evaluation.assessment import Assessment
from rubricator.core.project import Project

_USUALLY, _AT_MOST = 12, 150  # labels


class ConfusionPanel(QWidget):
    def __init__(self, project: Project, opened: Callable[[list[int], str, list[int]], object]) -> None:
        """`opened` gets a cell's documents, a caption for them, and its labels."""
        super().__init__()
        self._opened = opened
        self._found: Assessment | None = None
        self._cells: dict[int, list[int]] = {}
        self._label_ids: list[int] = []  # of the first rows and columns
        self.matrix = HeatMap(
            project,
            "Confusion matrix",
            self._open,
            "The model's label",
            "Your label",
            empty="There are too few held-out documents for a confusion matrix.",
        )
        self.every = QCheckBox()
        self.every.toggled.connect(self._draw)
        tools = row(
            self.every,
            STRETCH,
            *(ActionButton(each, each.text(), "link") for each in (self.matrix.save, self.matrix.save_numbers)),
        )
        self.setLayout(column(self.matrix, tools, spacing=2, stretch=[1]))

    def show_assessment(self, found: Assessment) -> None:
        self._found = found
        self._draw()

    def _draw(self) -> None:
        """The labels with the most errors stand alone, and the others share a row and a column."""
        assert self._found
        tree, cells = self._found.tree, confusion_matrix(self._found.examples if self._found.documents else [])
        errors = Counter[int]()
        for (given, suggested), ids in cells.items():
            errors.update({each: len(ids) * (given != suggested) for each in (given, suggested) if each})
        chosen = {each for each, _ in errors.most_common(_AT_MOST if self.every.isChecked() else _USUALLY)}
        places = {each: place for place, each in enumerate(label.id for label in tree if label.id in chosen)}
        names = list(map(tree.short_name, places))
        names += ["Other labels"] * (len(errors) > len(chosen)) + ["No label"] * any(None in pair for pair in cells)
        self._label_ids = list(places)
        self._cells, counts = {}, np.zeros((len(names), len(names)), int)
        for pair, ids in cells.items():
            at, across = (places.get(each, len(places)) if each else len(names) - 1 for each in pair)
            # A right answer among the other labels would look like a confusion of two of them.
            if pair[0] != pair[1] or pair[0] is None or pair[0] in places:
                counts[at, across] += len(ids)
                self._cells.setdefault(at * len(names) + across, []).extend(ids)
        self.every.setText(
            f"Show {'all' if len(errors) <= _AT_MOST else f'{_AT_MOST} of'} {len(errors):,} labels, and "
            f"not only the {_USUALLY} most confused"
        )
        self.every.setVisible(len(errors) > _USUALLY)
        self.matrix.title = (
            f"Confusions of model {self._found.model.number}, on {self._found.documents:,} held-out documents"
        )
        self.matrix.key = [(None, "Among the other labels, only errors are counted.")] * (len(errors) > len(chosen))
        scale = ColourScale("Cases", float(counts.max(initial=1)), BLUE, strongest=0.75)
        self.matrix.show_cells(names, names, counts, scale, as_counts=True)

    def _open(self, cell: int) -> None:
        places = divmod(cell, len(self.matrix.columns))
        given, suggested = (self.matrix.columns[each] for each in places)
        label_ids = [label_id for place, label_id in enumerate(self._label_ids) if place in places]
        self._opened(self._cells.get(cell, []), f"Your label: {given}. The model's: {suggested}", label_ids)
