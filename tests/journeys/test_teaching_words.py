from corpus import add, ids_of, messages
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

from rubricator.app.dialogs.label import LabelDialog

TEXT = "😀 the zebra quartz order was great, zebra"


def point_in(pane, offset):
    cursor = QTextCursor(pane.document())
    cursor.setPosition(pane.display.position(offset))
    return pane.cursorRect(cursor).center() + QPoint(1, 0)


def marked(pane, is_marked):
    return [each.cursor.selectedText() for each in pane.extraSelections() if is_marked(each.format)]


def test_marking_words_moves_the_shading_and_can_be_taken_back(person, project):
    add(project, [{"text": TEXT}, *messages(20, labelled=False)])
    project.set_setting("retrain_every", 0)
    person.start(project.folder)
    person.wait_for_model(1)
    person.keys("Shift+F7")
    pane, bar, (praise,) = person.bench.document.pane, person.bench.document.word_bar, ids_of(project, "Praise")
    assert person.shaded()[0] == "great" and not {"the", "was"} & set(person.shaded())

    QTest.mouseClick(pane.viewport(), Qt.MouseButton.LeftButton, pos=point_in(pane, TEXT.index("bra")))
    assert bar.phrase.text() == "“zebra”"
    person.keys("+")
    person.wait(lambda: bar.words.text() == "Evidence: zebra.")
    assert marked(pane, lambda look: look.fontUnderline()) == ["zebra", "zebra"]

    QTest.mousePress(pane.viewport(), Qt.MouseButton.LeftButton, pos=point_in(pane, TEXT.index("as ")))
    QTest.mouseMove(pane.viewport(), end := point_in(pane, TEXT.index("eat")))
    QTest.mouseRelease(pane.viewport(), Qt.MouseButton.LeftButton, pos=end)
    person.click(bar.no_evidence)
    person.wait(lambda: marked(pane, lambda look: look.fontStrikeOut()) == ["was great"])
    person.keys("Ctrl+R")
    person.wait_for_model(2)
    person.wait(lambda: person.shaded()[0] == "zebra")
    assert "great" not in person.shaded()

    person.keys("Ctrl+Z")
    person.wait(lambda: bar.words.text() == "Evidence: zebra.")
    person.keys("F2")
    dialog = person.dialog(LabelDialog)
    assert dialog.evidence.text() == "zebra"
    dialog.evidence.setText("well done; quartz")
    person.click(dialog.go)
    person.wait(lambda: project.tree()[praise].evidence_words == "well done\nquartz")
