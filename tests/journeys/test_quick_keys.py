"""What a key shows is read and drawn before it is pressed."""

import threading
import traceback
from contextlib import contextmanager

from corpus import add, messages
from sqlalchemy import event
from sqlalchemy.engine import Engine

from rubricator.app.views.labels.row_picture import row_picture
from rubricator.core.store.sentiments import SENTIMENT_ON


@contextmanager
def reads():
    """For each statement, the app's function that ran it on the window's thread, or else None."""

    def note(*_):
        own = [each.name for each in traceback.extract_stack() if "app" in each.filename.replace("\\", "/").split("/")]
        found.append(own[-1] if threading.current_thread() is threading.main_thread() else None)

    found = []
    event.listen(Engine, "before_cursor_execute", note)
    try:
        yield found
    finally:
        event.remove(Engine, "before_cursor_execute", note)


def wait_until_prepared(person):
    session = person.session
    person.wait(lambda: session.review.can_confirm and not session._prepared._worker.unfinished)


def test_no_key_of_review_reads_on_the_windows_thread_or_shows_an_outdated_document(person, new_project, offline):
    project = new_project(encoder="makers/absent")
    rows = messages(7, labelled=False)
    add(project, [*rows, rows[2] | {"id": "a copy"}])
    project.set_setting(SENTIMENT_ON, True)
    person.start(project.folder)
    session, seen = person.session, []
    session.writes.submit(lambda _: session.project.mark(2, note="Written meanwhile"))
    person.wait_until_saved()
    with reads() as found:
        for key in ("1", "Alt+1", "Return", "Return", "Return", "Right", "Left", "Ctrl+Z", "Ctrl+Shift+Z", "Return"):
            wait_until_prepared(person)
            person.keys(key)
            seen.append((person.document.id, person.document.note))
    assert [each for each, _ in seen] == [1, 1, 2, 3, 4, 5, 4, 4, 4, 5] and seen[2][1] == "Written meanwhile"
    assert found and set(found) == {None}


def test_the_next_documents_text_and_rows_are_drawn_before_the_key(person, new_project):
    project = new_project()
    add(project, messages(6, labelled=False))
    person.start(project.folder)
    person.wait_for_model(1)
    review, pane, rows = person.session.review, person.bench.document.pane, person.bench.labels.shortlist
    person.wait(lambda: review.upcoming and review.upcoming[1] and not review._soon.isActive())
    prepared, drawn = pane._next.document, row_picture.cache_info().misses
    review.confirm()
    rows.viewport().repaint()
    assert pane.document() is prepared and pane.toPlainText() == person.document.text and person.shaded()
    assert row_picture.cache_info().misses == drawn
