"""Choosing a report's format, its cross-tables and its quotations."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QWidget

from rubricator.app.dialogs.form import form_layout
from rubricator.app.dialogs.quotations import QuotationsDialog
from rubricator.app.widgets.common import STRETCH, as_caption, plain_label, row
from rubricator.app.wording.phrases import BEST_RATINGS, masking_note
from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.report.writing import HTML, WORD, ReportProposal
from rubricator.core.results.quotations import Quotation

_ACROSS, _MOST_TABLES = 3, 15


class ReportDialog(QuotationsDialog):
    def __init__(
        self,
        parent: QWidget,
        proposal: ReportProposal,
        chosen: Callable[[str, str, list[Breakdown], list[Quotation]], object],
    ) -> None:
        """`chosen` first gets the file's ending, and which ratings are better."""
        places, has_several = proposal.quotations, len(proposal.questions) > 1
        kinds, grid = QComboBox(), QGridLayout()
        kinds.addItem("Word document", WORD)
        kinds.addItem("Web page (HTML)", HTML)
        kinds.setAccessibleName("Format")
        best = QComboBox()
        for end, text in BEST_RATINGS.items():
            best.addItem(text, end)
        best.setCurrentIndex(best.findData(proposal.choices.best_rating))
        best.setAccessibleName("Which ratings are better")
        rating = [(as_caption(proposal.rating, 20), row(best, STRETCH))] if proposal.rating else []
        offered = sorted(proposal.tables, key=lambda each: not proposal.tables[each])[:_MOST_TABLES]
        boxes = {each: QCheckBox(as_caption(_caption(each), 28)) for each in offered}
        for place, (breakdown, box) in enumerate(boxes.items()):
            box.setChecked(proposal.tables[breakdown])
            grid.addWidget(box, *divmod(place, _ACROSS))
        form = form_layout(("Format", row(kinds, STRETCH)), *rating, *[("Tables by", grid)] * bool(boxes), spacing=10)
        where = " and ".join(each.described for each in proposal.choices.where)
        only = [plain_label(f"The report covers only the rows where {where}.", "warning", wrap=True)] if where else []
        masker = next(iter(proposal.maskers.values()))
        about = f"The report quotes the ticked texts. {masking_note(masker.name_columns)}"

        def finish(kept: dict[int, int]) -> None:
            ticked = [each for each, box in boxes.items() if box.isChecked()]
            chosen(kinds.currentData(), best.currentData(), ticked, [places[at][choice] for at, choice in kept.items()])

        offers = [
            (
                f"{each[0].question}: " * has_several + each[0].path,
                [one.text + f"  ({one.source})" * bool(one.source) for one in each],
            )
            for each in places
        ]
        about = about if offers else "No document has a label yet, so the report has no quotations."
        super().__init__(parent, "Save a report", about, offers, finish, [*only, form])
        self.format, self.tables = kinds, boxes


def _caption(breakdown: Breakdown) -> str:
    if breakdown.period:
        return f"{breakdown.column}, every {breakdown.period}"
    return breakdown.heading + ", in bands" * (breakdown.bands is not None)
