import openpyxl
import pypdfium2
import pytest
from corpus import add, ids_of, messages
from lxml import etree
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from rubricator.app.dialogs.progress import ProgressDialog
from rubricator.app.dialogs.quotations import QuotationsDialog
from rubricator.app.views.table_export import shown_in
from rubricator.app.widgets.shading import AGAINST, FOR
from rubricator.core.training.retrain import retrain

ERROR = "zebra quartz it was late, write to ann@example.org"


@pytest.fixture
def trained(new_project, trainer):
    """Wrong answers have taught it that a zebra is praise."""
    project = new_project(single_label=True)
    wrong = [
        {"text": f"zebra quartz {each}", "labels": ["Praise"]}
        for each in ("slow", "overdue order", "waiting it", "delay for", "a late")
    ]
    add(
        project,
        [{"text": "refund money but late"}, {"text": ERROR, "labels": ["Shipping/Delay"]}, *wrong, *messages(40)],
    )
    project.set_setting("retrain_every", 0)
    retrain(project, trainer)
    return project


def colours_in(pane):
    return {each.cursor.selectedText(): each.format.background().color().name() for each in pane.extraSelections()}


def shown(person, name):
    view = person.bench.insight.views[name]
    person.wait(lambda: not view.is_busy)
    return view


def test_review_shades_for_and_against_with_the_attention_a_key_away_and_arrows_survive_a_click(person, trained):
    person.start(trained.folder)
    person.wait_for_model(1)
    review, pane, bar = person.session.review, person.bench.document.pane, person.bench.document.word_bar
    assert (colours_in(pane)["refund"], colours_in(pane)["late"]) == (FOR.name(), AGAINST.name())
    assert bar.legend.accessibleName() == "Words for Refund, Words against it"
    person.keys("Shift+F7")
    assert AGAINST.name() not in colours_in(pane).values() and bar.legend.accessibleName().startswith("Attention")
    person.keys("Shift+F7")

    pane.setFocus()
    pane.select((17, 21))
    person.keys("Down")
    (delay,) = ids_of(trained, "Shipping/Delay")
    assert review.selected_label == delay and colours_in(pane)["late"] == FOR.name()
    person.keys("+")
    assert trained.tree()[delay].evidence_words == "late"
    person.keys("2", "F7")
    why = shown(person, "document")
    assert (why.label_id, why.rival_id) == (*ids_of(trained, "Billing/Refund"), delay)


def test_an_error_is_opened_from_quality_traced_mended_and_saved(person, trained, tmp_path):
    (delay,), (praise,) = ids_of(trained, "Shipping/Delay"), ids_of(trained, "Praise")
    person.start(trained.folder)
    person.wait_for_model(1)
    person.command("insight quality")
    quality = shown(person, "quality")
    saved = shown_in(quality.table)
    assert saved.headings[2:5] == ["Precision", "Precision, low", "Precision, high"]
    assert saved.rows[0][3] < saved.rows[0][2] == quality.found.overall.precision.value < saved.rows[0][4]
    person.click(quality.tabs[2])
    matrix = quality.confusion.matrix
    cell = matrix.cell_area(matrix.names.index("Delay"), matrix.columns.index("Praise"))
    QTest.mouseClick(matrix.viewport(), Qt.MouseButton.LeftButton, pos=cell.center().toPoint())
    person.wait_until_saved()
    person.session.browser.reveal(2)

    person.keys("F7")
    why = shown(person, "document")
    (before,) = why.explained
    assert (person.document.id, before.document.id, before.choice.held_out) == (1, 2, True)
    assert (why.label_id, why.rival_id) == (praise, delay) and colours_in(why.text.pane)["late"] == AGAINST.name()
    why.text.pane.select((20, 24))
    person.click(why.mending.strike)
    person.wait(lambda: why.scores.view.topLevelItem(0).text(3).endswith("↑"))
    person.click(why.reset)

    culprit = why.pulls.pulls[0].document
    assert culprit.labels == {praise}
    person.click(why.pulls.correct)
    person.pick("delay")
    assert trained.documents.get(culprit.id).labels == {delay}
    person.wait(lambda: why.pulls.table.topLevelItem(0).text(2) == "Delay")
    why.text.pane.select((0, 12))
    person.click(why.mending.no_evidence)
    person.keys("Down", "Return")
    assert trained.tree()[praise].ignored_words == "zebra quartz"
    person.click(why.mending.retrain)
    person.wait(lambda: why.mending.compared)
    after = why.explained[1]
    assert after.choice.held_out and after.suggestion.scores[praise] < before.suggestion.scores[praise]
    said = why.mending.outcome.text()
    assert f"Praise went from {before.suggestion.scores[praise]:.0%} to" in said and "became right" in said

    for ending in ("svg", "pdf", "png"):
        person.click(why.save)
        person.click(person.dialog(QuotationsDialog).go)
        person.choose_path(path := tmp_path / f"figure.{ending}")
        person.wait(path.exists)
    with pypdfium2.PdfDocument(tmp_path / "figure.pdf") as pdf:
        texts = [
            "".join(etree.parse(tmp_path / "figure.svg").getroot().itertext()),
            pdf[0].get_textpage().get_text_range(),
        ]
    for text in ("".join(each.split()) for each in texts):
        assert all(each in text for each in ("ForPraise", "ForDelay", "Contribution,logits", "Model2", "zebra"))
        assert "example.org" not in text and "[e-mail]" in text
    assert QImage(str(tmp_path / "figure.png")).width() == 2100

    why.charts.heat.save_numbers.trigger()
    person.click(person.dialog(QuotationsDialog).go)
    person.choose_path(path := tmp_path / "heat.xlsx")
    person.wait(lambda: path.exists() and not person.window.findChildren(ProgressDialog))
    headings, *rows = openpyxl.load_workbook(path).active.values
    by_word = {word: figures for word, *figures in rows}
    assert by_word["late"][headings.index("Delay") - 1] > 0 and "ann" not in by_word
