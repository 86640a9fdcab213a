from pathlib import Path

import pytest
from corpus import add, messages
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QLabel

from rubricator.app.dialogs.guide import DOCS, GuideDialog
from rubricator.app.dialogs.picker import Picker
from rubricator.core.training.retrain import retrain

TERMS = {
    "text classification": "Review",
    "hierarchical": "Labels",
    "taxonomy": "Import labels…",
    "active learning": "Queue: Most useful first",
    "zero-shot": "Retrain",
    "few-shot": "Retrain",
    "fine-tuning": "Retrain with the deep recipe",
    "embedding": "Choose the encoder…",
    "cross-validation": "Insight: Quality",
    "inter-annotator agreement": "See the agreement",
}


def test_the_palette_finds_commands_by_the_terms_of_the_field(person, project, trainer):
    add(project, messages(5, labelled=False))
    retrain(project, trainer)
    person.start(project.folder)
    person.wait(lambda: person.session.training.can_train)
    person.keys("Ctrl+K")
    palette = person.dialog(Picker)
    for term, command in TERMS.items():
        palette.field.setText(term)
        assert command in [each.name for each in palette.found.choices[:5]], term
    palette.reject()


@pytest.mark.parametrize("term", TERMS)
def test_the_readme_uses_the_same_terms(term):
    assert term in " ".join((Path(__file__).parents[3] / "README.md").read_text(encoding="utf-8").lower().split())


def test_the_guide_follows_a_link_to_a_heading_of_another_page(person):
    person.start()
    person.command("user guide")
    guide = person.dialog(GuideDialog)
    assert guide.contents.count() == len(list(DOCS.glob("*.md")))
    guide.page.anchorClicked.emit(QUrl("safety.md#backups"))
    assert guide.page.textCursor().block().text() == "Backups"


def test_help_opens_the_log_s_folder_and_credits_the_papers(person, log, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url) or True)
    person.start()
    person.command("log folder")
    assert opened == [QUrl.fromLocalFile(log.parent)]
    person.command("about")
    assert "Label-guided Learning for Text Classification" in person.answer_question(Qt.Key.Key_Return)


def test_the_sheet_of_shortcuts_has_no_heading_without_keys(person):
    person.start()
    person.keys("F1")
    shown = {label.text() for label in person.window.findChild(QDialog, "shortcuts").findChildren(QLabel)}
    assert "File" in shown and "Team" not in shown
