from corpus import add

from rubricator.app.dialogs.context import ContextDialog
from rubricator.app.dialogs.non_answers import NonAnswersDialog

IMPROVE, GOOD = "How could we <b>improve</b>? " * 12 + "Say why.", "What was good?"


def test_context_copies_and_non_answers_by_keyboard(person, new_project, offline):
    project = new_project(encoder="makers/absent")
    answers = [("Nothing", IMPROVE), ("n/a", GOOD), ("nothing.", IMPROVE), ("Nothing", GOOD), ("Nothing", GOOD)]
    add(project, [{"text": text, "Question": asked} for text, asked in [*answers, ("n/a", GOOD), ("-", GOOD)]])
    person.start(project.folder)
    strip, view, header = person.bench.next_step, person.bench.document, person.bench.header
    person.wait(lambda: strip.reason.text().startswith("3 documents seem to be non-answers: “n/a” (2), “-” (1)."))
    person.keys("Ctrl+Shift+A")
    dialog = person.dialog(NonAnswersDialog)
    person.keys("Down", "Space")
    assert dialog.outcome.text() == "Saving sets aside 2 documents."
    person.keys("Return")
    assert header.done.text() == "0 of 5 reviewed" and "non-answers" not in strip.title.text()

    assert view.copies.text() == "Your answer covers all 4 rows with this text."
    person.keys("Ctrl+Shift+X")
    person.dialog(ContextDialog)
    person.keys("Space", "Return")
    assert view.context.isVisible() and view.context.label.text() == IMPROVE
    assert view.copies.text() == "Your answer covers the 2 rows with this text and context."
    person.pick("Praise")
    person.keys("Return")
    assert (header.done.text()[:6], person.document.id, view.context.label.text()) == ("2 of 5", 4, GOOD)
    person.keys("Alt+Return")
    assert (header.done.text()[:6], person.document.id) == ("3 of 5", 5)
    assert view.copies.text() == "Your answer covers 1 of the 2 rows with this text and context."
    person.keys("Ctrl+Z", "Ctrl+Z")
    assert (header.done.text()[:6], person.document.id) == ("0 of 5", 1)
