from colleagues import answer, label, paths
from corpus import add, messages
from PySide6.QtCore import Qt

from rubricator.app.dialogs.merge import MergeReportDialog
from rubricator.app.dialogs.name import NameDialog
from rubricator.app.dialogs.shares import HandOutDialog, JoinDialog, TakeBackDialog
from rubricator.core.domain.filters import Filter, Order
from rubricator.core.review.queues import Queue, QueueKind
from rubricator.core.team.sharing import hand_back, hand_out, open_share
from rubricator.core.training.retrain import retrain


def test_shares_go_out_come_back_and_a_disagreement_is_settled(person, new_project, offline, own_home, tmp_path):
    lead = new_project(encoder="makers/absent")
    add(lead, messages(3, labelled=False))
    person.start(lead.folder)
    person.command("Hand out shares")
    dialog = person.dialog(HandOutDialog)
    person.click(dialog.go)
    person.wait(lambda: "Name at least one colleague" in dialog.problem.text())
    dialog.people.setText("first, second")
    dialog.overlap.setValue(100)
    dialog.blind.setChecked(True)
    person.click(dialog.go)
    assert "for second.rubricator: 3 documents, 3 in common" in person.answer_question(Qt.Key.Key_Return)
    first, second = sorted((own_home / "Documents").rglob("*.rubricator"))
    with open_share(second, tmp_path / "second") as project:
        project.sign_as("<b>second</b>")
        answer(project, 1, "Shipping/Delay")
        answer(project, 2, "Billing/Refund")
        project.labels.remove(label(project, "Praise"))
        hand_back(project, tmp_path / "2.rubricator")

    person.press(Qt.Key.Key_W, Qt.KeyboardModifier.ControlModifier)
    person.drop(first)
    dialog = person.dialog(JoinDialog)
    assert dialog.about.text() == "3 documents of project 0, for first to label blind."
    person.click(dialog.go)
    person.wait(lambda: person.bench and person.document and person.session.queue.is_settled)
    assert person.bench.status.blind.isVisible() and person.bench.queue.chooser.text() == "Random order"
    person.keys(*["1", "Return"] * 3)
    person.wait(lambda: "Hand back" in person.bench.queue.left.text())
    person.command("Hand back")
    person.choose_path(tmp_path / "1.rubricator")
    assert "Wrote 3 documents" in person.answer_question(Qt.Key.Key_Return)

    person.window.manager.open_project(lead.folder)
    person.wait(lambda: person.session.project.folder == lead.folder)
    person.command("Your name")
    person.dialog(NameDialog)
    person.pick("lead")
    person.command("Merge returned shares")
    person.choose_path(tmp_path / "1.rubricator")
    assert person.dialog(MergeReportDialog).summary.text() == "Merged 3 answers (3 by first)."
    person.keys("Return")
    person.drop(tmp_path / "2.rubricator")
    person.answer_question(Qt.Key.Key_M)
    report = person.dialog(MergeReportDialog)
    assert (
        "removed or merged Praise" in report.notes.toPlainText() and "disagree on 1 document" in report.summary.text()
    )
    person.click(report.dismiss)
    person.command("See the agreement")
    view = person.bench.insight.views["agreement"]
    person.wait(view.settle.isVisible)
    assert [view.pairs.topLevelItem(0).text(n) for n in range(4)] == ["<b>second</b> and first", "0.00", "2", "1"]
    person.click(view.settle)
    panel = person.bench.document.dispute
    person.wait(lambda: panel.isVisible() and person.session.queue.is_settled)
    assert [[each.text() for each in row] for row in panel.rows] == [
        ["1", "<b>second</b>", "Shipping/Delay"],
        ["2", "first", "Billing/Refund"],
    ]
    person.keys("4")
    assert set(person.ticked()) == {"Shipping/Delay", "Billing/Refund"}
    person.keys("2")
    settled = lead.documents.get(1)
    assert (settled.review.annotator, paths(lead, settled.labels)) == ("lead (settling)", {"Billing/Refund"})
    assert not settled.disputed and not panel.isVisible()
    person.keys("Ctrl+Z")
    assert panel.isVisible()


def test_the_queue_leaves_what_is_handed_out_and_serves_it_once_it_is_taken_back(
    person, new_project, offline, tmp_path
):
    lead = new_project(encoder="makers/absent")
    add(lead, messages(6, labelled=False))
    person.start(lead.folder)
    left = person.bench.queue.left
    person.wait(lambda: left.text() == "6 to go")
    hand_out(lead, ["first", "second"], tmp_path, overlap=0)
    person.wait(lambda: "Colleagues still have 6 unanswered documents" in left.text())
    person.command("Take back documents")
    dialog = person.dialog(TakeBackDialog)
    dialog.colleague.setCurrentIndex(2)
    assert dialog.colleague.currentText() == "second: 3 unanswered documents"
    person.click(dialog.go)
    person.wait(lambda: left.text() == "3 to go, and 3 with colleagues")
    assert lead.handed_out.by_colleague() == {"first": 3}
    assert lead.handed_out.without([person.document.id])


def test_blind_mode_shows_nothing_that_the_model_says(person, project, trainer):
    add(project, messages(10, labelled=False))
    retrain(project, trainer)
    person.start(project.folder, QueueKind.CONFIDENT)
    person.wait_for_model(1)
    session, bench = person.session, person.bench
    person.wait(lambda: session.scoring.scored == 10)
    session.browser.use(Filter(order=Order.CONFIDENCE, least_confidence=0.01))
    assert person.ticked() and person.shaded()

    person.command("Blind mode")
    assert not person.ticked() and not person.shaded() and session.review.answer.suggestion is None
    assert list(bench.labels.shortlist.items_by_id) == [
        each.id for each in session.tree if session.tree.is_leaf(each.id)
    ]
    assert session.queue.spec == Queue() and session.browser.filter == Filter()
    person.wait(lambda: bench.queue.rows.ids)
    assert not any(bench.queue.rows.row(place).caption for place in range(len(bench.queue.rows.ids)))
    person.keys("Ctrl+2")
    assert set(person.table("Suggestion") + person.table("Confidence")) == {""}
    assert bench.browse.table.isColumnHidden(4) and not bench.browse.filters.least.isVisible()
    closed = ("bulk_accept", "like", "queue_confident", "queue_label", "insight_document", "insight_map", "report")
    assert not any(person.window.named_actions[name].isEnabled() for name in closed)
    person.keys("Ctrl+4")
    assert list(bench.insight.views) == ["agreement"] and bench.insight.contents.item(1).isHidden()
    person.keys("Ctrl+1", "1", "Return")
    assert project.journal.next_undo().document_id and not project.documents.first_shown(10) and project.is_blind

    person.command("Blind mode")
    person.wait(person.shaded)
    assert not bench.browse.table.isColumnHidden(4)
