"""Which of my labels are wrong?"""

from rubricator.app.session.session import Session
from rubricator.app.views.insight.view import InsightView, table
from rubricator.app.views.table_export import Number, add_row
from rubricator.app.widgets.common import STRETCH, button, column, one_line, plain_label, plain_tooltip, row
from rubricator.app.wording.phrases import count_of, label_names
from rubricator.core.domain.documents import Origin
from rubricator.core.evaluation.suspects import Suspect, find_suspects
from rubricator.core.review.queues import Queue, QueueKind

_SHOWN = 300


class MistakesView(InsightView):
    def __init__(self, session: Session) -> None:
        about = (
            "Cross-validation finds answers that are likelier wrong than right, and near-copies with different "
            "answers. An answer that you confirm here is not listed again."
        )
        super().__init__(session, "Possible mistakes", about)
        self.suspects: list[Suspect] | None = None
        self.look, self.review = button("Look for mistakes"), button("Review them", "primary")
        self.table = table(
            session, "Possible mistakes", {"Chance it is wrong": 140, "Given": 200, "Perhaps": 270, "Text": 200}
        )
        self.summary = plain_label(look="muted")
        self.lay_out(column(self.table, row(self.summary, STRETCH, self.look, self.review)))
        self.look.clicked.connect(lambda: self.run(session.insight_runner.with_trainer(find_suspects), self._found))
        self.review.clicked.connect(lambda: self._review(0))
        self.table.itemActivated.connect(lambda item: self._review(self.table.indexOfTopLevelItem(item)))

    def refresh(self) -> None:
        self.table.clear()
        self.review.setEnabled(False)
        if self.suspects is None:
            self.summary.setText("Press “Look for mistakes”. You can go on working while the search runs.")
            return
        tree = self.session.tree
        documents = {
            each.id: each for each in self.session.project.documents.many([each.document_id for each in self.suspects])
        }
        self.suspects = [
            each
            for each in self.suspects
            if (document := documents.get(each.document_id))
            and document.review
            and document.review.origin is not Origin.CHECKED
        ]
        for each in self.suspects:
            perhaps = self._change(each) + (", as its near-copy" if each.twin_id else "")
            text = documents[each.document_id].text
            item = add_row(
                self.table,
                Number.share(each.score),
                label_names(tree, each.given) or "No label",
                perhaps,
                one_line(text),
            )
            item.setToolTip(3, plain_tooltip(text))
        self.summary.setText(
            f"{count_of(len(self.suspects), 'answer')} to check, worst first."
            if self.suspects
            else "No answer looks wrong."
        )
        self.review.setEnabled(bool(self.suspects))

    def _change(self, suspect: Suspect) -> str:
        tree, given, suggested = self.session.tree, set(suspect.given), set(suspect.suggested)
        if not given & suggested:
            return label_names(tree, suspect.suggested) or "No label"
        changes = {"Without": given - suggested, "Also": suggested - given}
        return "; ".join(f"{how} {label_names(tree, sorted(ids))}" for how, ids in changes.items() if ids)

    def _found(self, suspects: list[Suspect]) -> None:
        self.suspects = suspects[:_SHOWN]
        self.refresh()

    def _review(self, first: int) -> None:
        chosen = (self.suspects or [])[first:]
        rivals = tuple(
            next((each for each in suspect.suggested if each not in suspect.given), None) for suspect in chosen
        )
        self.session.work_through(
            Queue(QueueKind.SUSPECTS, ids=tuple(each.document_id for each in chosen), rivals=rivals)
        )
