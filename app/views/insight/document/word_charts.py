"""A document's strongest words as ranked bars, and as a heat map against its likeliest labels."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtWidgets import QStackedLayout, QWidget

from rubricator.app.session.session import Session
from rubricator.app.views.figure_masking import mask_when_saved
from rubricator.app.views.figures.colour_scale import ColourScale
from rubricator.app.views.figures.heat_map import HeatMap
from rubricator.app.views.figures.plots import BLUE, Bars
from rubricator.app.views.insight.document.shadings import Mode, Shading
from rubricator.app.widgets.common import STRETCH, column, row, tab_buttons
from rubricator.core.domain.words import Span
from rubricator.core.evaluation.explaining import Explanation

_BARS_EACH_WAY, _ROWS = 5, 14
_NO_WORDS = "The model has no figure for any word of this document."


class WordCharts(QWidget):
    def __init__(self, session: Session, chosen: Callable[[Span], object]) -> None:
        """`chosen` gets the word whose bar or cell is clicked."""
        super().__init__()
        self._session, self._document_id = session, 0
        self._bar_spans: list[Span] = []
        self._row_spans: list[Span] = []
        self.bars = Bars(session.project, "Strongest words", lambda at: chosen(self._bar_spans[at]), empty=_NO_WORDS)
        self.heat = HeatMap(
            session.project,
            "Words against labels",
            lambda cell: chosen(self._row_spans[cell // len(self.heat.columns)]),
            "Label",
            "Word",
            empty=_NO_WORDS,
        )
        charts = QStackedLayout()
        for chart in (self.bars, self.heat):
            charts.addWidget(chart)
            mask_when_saved(chart, session, lambda _: [self._document_id])
        self.tabs = tab_buttons(self, ["Strongest words", "Heat map"], charts.setCurrentIndex)
        self.setLayout(column(row(*self.tabs, STRETCH, spacing=2), charts, spacing=2))

    def show_words(self, explained: Explanation, mode: Mode, shading: Shading, label_ids: Sequence[int]) -> None:
        self._document_id = explained.document.id
        self._show_bars(explained.document.text, shading)
        self._show_heat(explained, mode, shading.scale, label_ids)

    def _show_bars(self, text: str, shading: Shading) -> None:
        words, scale = shading.words[0], shading.scale
        against = [word for word in words if word.weight < 0][-_BARS_EACH_WAY:]
        shown = [word for word in words if word.weight > 0][: 2 * _BARS_EACH_WAY - len(against)] + against
        self._bar_spans = [(word.start, word.end) for word in shown]
        self.bars.title_axes(scale.title, "Word")
        self.bars.title, self.bars.key = shading.title, shading.legend if scale.negative else ()
        self.bars.show_bars(
            [text[slice(*span)] for span in self._bar_spans],
            [word.weight for word in shown],
            [f"{scale.title}: {word.weight:.3f}" for word in shown],
            [scale.negative if word.weight < 0 and scale.negative else scale.colour for word in shown],
            rows=8,
            name_length=18,
        )

    def _show_heat(self, explained: Explanation, mode: Mode, scale: ColourScale, label_ids: Sequence[int]) -> None:
        by_label = [{(word.start, word.end): word.weight for word in mode.words(explained, each)} for each in label_ids]
        strongest: defaultdict[Span, float] = defaultdict(float)
        for span, weight in (pair for own in by_label for pair in own.items() if pair[1]):
            strongest[span] = max(strongest[span], abs(weight))
        self._row_spans = sorted(sorted(strongest, key=lambda span: -strongest[span])[:_ROWS])
        self.heat.title = f"{mode}: the strongest words, by label"
        colour = scale.colour if scale.negative else BLUE
        self.heat.show_cells(
            [explained.document.text[slice(*span)] for span in self._row_spans],
            [self._session.tree[each].name for each in label_ids],
            np.array([[own.get(span, 0) for own in by_label] for span in self._row_spans]),
            ColourScale(scale.title, max(strongest.values(), default=1), colour, scale.negative),
        )
