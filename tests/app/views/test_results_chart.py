import pyqtgraph
import pytest
from corpus import add

from rubricator.app.settings.theme import label_colour
from rubricator.app.views.results.chart import ResultsChart
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.results.counts import count_results
from rubricator.core.results.tables import Figure


@pytest.mark.parametrize("breakdown", [Breakdown(), Breakdown("day"), Breakdown("day", "month")])
def test_an_interval_that_allows_every_document_is_drawn_whole(qtbot, themed, project, breakdown):
    add(project, [{"text": f"text {at}", "day": "2026-01-15", "label": "Praise" * (at < 3)} for at in range(40)])
    qtbot.addWidget(chart := ResultsChart(project, print))
    chart.show_results(count_results(project, breakdown), Figure.ESTIMATE, [])
    whiskers = [each.opts for each in chart.getPlotItem().items if isinstance(each, pyqtgraph.ErrorBarItem)]
    lengths = {float(one) for each in whiskers for one in (each["right"] if each.get("top") is None else each["top"])}
    assert lengths == {37} and max(end for _, end in chart.viewRange()) >= 40


def test_a_label_keeps_its_own_colour_in_any_place_and_the_chart_gives_its_numbers(qtbot, themed, project):
    add(project, [{"text": f"text {at}", "ward": "AB"[at % 2], "label": "Praise"} for at in range(10)])
    qtbot.addWidget(chart := ResultsChart(project, print))
    results, labels = count_results(project, Breakdown("ward")), list(project.tree())
    for places in ([6, 1], [1, 6]):
        chart.show_results(results, Figure.ESTIMATE, places)
        bars = [each for each in chart.getPlotItem().items if isinstance(each, pyqtgraph.BarGraphItem)]
        assert [each.opts["brush"].color() for each in bars] == [label_colour(labels[at]) for at in places]
    assert chart.table(str).rows[2:] == [["Praise", "A", 5, 5, 5], ["Praise", "B", 5, 5, 5]]
