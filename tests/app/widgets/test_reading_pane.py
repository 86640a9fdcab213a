import re

from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtGui import QColor

from rubricator.app.widgets.reading_pane import ReadingPane
from rubricator.app.widgets.shading import Shade, attention_shades
from rubricator.core.inference.evidence import WordWeight

PIECES = [
    "😀",
    "👩‍👩‍👧",
    "\r\n",
    "\r",
    "\n",
    "\ufeff",
    "\u2029",
    "\x00",
    "\ufdd0",
    "中文",
    "𠮷",
    "<b>",
    "&amp;",
    "\t",
    "שלום",
]


@given(st.lists(st.sampled_from([*PIECES, " word "]), max_size=12))
def test_shading_stays_on_its_word_whatever_comes_before(qapp, pieces):
    text = "".join(pieces) + " word"
    pane = ReadingPane()
    pane.show_text(text)
    words = [WordWeight(*found.span(), 1.0) for found in re.finditer("word", text)][-3:]
    pane.shade(attention_shades(text, words, QColor("red")))
    count, shaded = min(3, text.count("word")), [each.cursor.selectedText() for each in pane.extraSelections()]
    assert shaded[:count] == ["word"] * count
    assert all(clause.count("word") > 1 for clause in shaded[count:])


def test_heavier_words_are_darker_light_ones_are_bare_and_markup_is_text(qapp):
    pane = ReadingPane()
    pane.show_text("<b>a b c d")
    words = [WordWeight(3 + 2 * n, 4 + 2 * n, weight) for n, weight in enumerate([0.6, 0.3, 0.06, 0.04])]
    pane.shade(attention_shades(pane.toPlainText(), words, QColor("red")))
    darker, lighter = (each.format.background().color().alpha() for each in pane.extraSelections())
    assert darker > lighter > 0
    assert pane.toPlainText() == "<b>a b c d"


def test_a_long_text_comes_in_pieces_and_is_shaded_to_its_end(qtbot):
    text = "😀 some words\n" * 2000 + "last"
    pane = ReadingPane()
    pane.show_text(text)
    pane.shade([Shade(len(text) - 4, len(text), QColor("red"), 1.0), Shade(2, 6, QColor("red"), 1.0)])
    assert [each.cursor.selectedText() for each in pane.extraSelections()] == ["some"]
    qtbot.waitUntil(lambda: pane.toPlainText() == text)
    assert [each.cursor.selectedText() for each in pane.extraSelections()] == ["last", "some"]
