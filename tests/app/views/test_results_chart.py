import pyqtgraph
import pytest
from corpus import add

from rubricator.app.views.results.chart import ResultsChart
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.results.counts import count_results
from rubricator.core.results.tables import Figure


@pytest.mark.parametrize("breakdown", [Breakdown(), Breakdown("day"), Breakdown("day", "month")])
def test_an_interval_that_allows_every_document_is_drawn_whole(qtbot, themed, project, breakdown):
    add(project, [{"text": f"text {at}", "day": "2026-01-15", "label": "Praise" * (at < 3)} for at in range(40)])
    qtbot.addWidget(chart := ResultsChart(print))
    chart.show_results(count_results(project, breakdown), Figure.ESTIMATE, [])
    whiskers = [each.opts for each in chart.getPlotItem().items if isinstance(each, pyqtgraph.ErrorBarItem)]
    lengths = {float(one) for each in whiskers for one in (each["right"] if each.get("top") is None else each["top"])}
    assert lengths == {37} and max(end for _, end in chart.viewRange()) >= 40
