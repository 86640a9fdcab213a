"""The matching documents as a table. It holds ids, and loads a page of rows when one is painted."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor

from rubricator.app.session.session import Session
from rubricator.app.settings.theme import theme
from rubricator.app.widgets.common import icon, one_line, plain_tooltip
from rubricator.app.widgets.painting import Index
from rubricator.app.wording.phrases import decided_names, label_names, state_name, value_text
from rubricator.core.domain.deciders import LabelSource
from rubricator.core.domain.documents import Document
from rubricator.core.domain.filters import Order
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.evaluation.explaining import GivenLabels

# Each with what it sorts by, and its width.
OWN_COLUMNS = {
    "Id": (Order.FILE, 84),
    "Text": (Order.TEXT, 360),
    "State": (Order.STATE, 140),
    "Labels": (Order.LABELS, 170),
    "Suggestion": (Order.SUGGESTION, 170),
    "Confidence": (Order.CONFIDENCE, 100),
}
_ID, TEXT, _STATE, _LABELS, _SUGGESTION, _CONFIDENCE = range(6)
_PAGE = 40
_PAGES_KEPT = 16
_SEARCHED = 20_000  # characters, for a snippet that shows the match
_Role = Qt.ItemDataRole
Cells = dict[tuple[int, int], Any]  # by column and role


class DocumentRows(QAbstractTableModel):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.ids: list[int] = []
        self.headings = list(OWN_COLUMNS)
        self._pages: dict[int, dict[int, Cells]] = {}
        self._icons = {name: icon(name) for name in ("flag", "note")}

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.ids)

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        wanted = role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        if wanted and section == _SUGGESTION and (held_out := self._session.browser.held_out):
            return held_out.heading
        return one_line(self.headings[section], 60) if wanted else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        place = index.row()
        page = place // _PAGE
        if page not in self._pages:
            if len(self._pages) >= _PAGES_KEPT:
                del self._pages[next(iter(self._pages))]
            self._pages[page] = self._load(self.ids[page * _PAGE : (page + 1) * _PAGE])
        return self._pages[page][self.ids[place]].get((index.column(), role))

    def reset(self) -> None:
        self.beginResetModel()
        browser = self._session.browser
        self.ids, self.headings, self._pages = browser.ids, [*OWN_COLUMNS, *browser.columns], {}
        self.endResetModel()

    def forget(self, document_ids: list[int] | None) -> bool:
        """Returns whether any of them was loaded."""
        stale = [page for page, rows in self._pages.items() if document_ids is None or rows.keys() & document_ids]
        for page in stale:
            del self._pages[page]
        return bool(stale)

    def _load(self, ids: list[int]) -> dict[int, Cells]:
        project, model = self._session.project, self._session.model
        suggestions, copies = self._session.suggester.stored(ids), project.copies.sizes(ids)
        if model and not self._session.is_blind:
            self._session.scoring.inference.prefer(
                [each for each in ids if each not in suggestions or suggestions[each].model_id != model.id]
            )
        held_out = self._session.browser.held_out
        loaded, shown = project.documents.many(ids), held_out.by_document if held_out else suggestions
        return {each: {} for each in ids} | {
            document.id: self._cells(document, shown.get(document.id), copies.get(document.id, 1) - 1)
            for document in loaded
        }

    def _cells(self, document: Document, suggestion: Suggestion | None, copies: int) -> Cells:
        tree, colours = self._session.tree, theme()
        status = self._session.status_of(document)
        confidence = suggestion.confidence if suggestion else None
        texts = [
            one_line(document.external_id),
            self._snippet(document.text),
            state_name(document, status) + (f" · ×{copies + 1:,}" if copies else ""),
            decided_names(document, status, tree, is_blind=self._session.is_blind),
            self._suggested(document, suggestion) if suggestion else "",
            "" if confidence is None else f"{confidence:.0%}",
            *(one_line(value_text(document.meta.get(name))) for name in self.headings[len(OWN_COLUMNS) :]),
        ]
        marks = [document.flagged and "Flagged", document.note, copies and f"{copies + 1:,} documents have this text"]
        tips = {
            TEXT: document.text,
            _STATE: "\n".join(mark for mark in marks if isinstance(mark, str) and mark),
            _LABELS: "\n".join(tree.path(each) for each in sorted(document.labels) if each in tree),
            _SUGGESTION: "\n".join(
                tree.path(each) for each in (suggestion.labels if suggestion else ()) if each in tree
            ),
        }
        cells: Cells = {(place, _Role.DisplayRole): text for place, text in enumerate(texts)}
        cells |= {(place, _Role.ToolTipRole): plain_tooltip(tip) for place, tip in tips.items()}
        cells |= {(place, _Role.ForegroundRole): QColor(colours.muted) for place in (_ID, _SUGGESTION, _CONFIDENCE)}
        cells[_STATE, _Role.ForegroundRole] = QColor(
            colours.warning
            if document.disputed
            else colours.good
            if status.source is LabelSource.PERSON
            else colours.muted
        )
        cells[_STATE, _Role.DecorationRole] = self._icons.get("flag" if document.flagged else document.note and "note")
        cells[_CONFIDENCE, _Role.TextAlignmentRole] = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return cells

    def _suggested(self, document: Document, suggestion: Suggestion) -> str:
        """Among several labels, a held-out error would hide behind the right ones, so it stands alone."""
        session, tree = self._session, self._session.tree
        answer = GivenLabels.on(document, tree) if session.browser.held_out and not session.single_label else None
        errors = {"adds": answer.wrongly_suggested(suggestion), "misses": answer.missed(suggestion)} if answer else {}
        said = "; ".join(f"{how} {label_names(tree, ids)}" for how, ids in errors.items() if ids)
        return said[:1].upper() + said[1:] or label_names(tree, suggestion.labels) or "No label"

    def _snippet(self, text: str) -> str:
        """It starts near the first word searched for, if that would be out of sight."""
        sought = next(iter(self._session.browser.filter.search.replace('"', " ").lower().split()), "")
        found = text[:_SEARCHED].lower().find(sought)
        if found < (45 if sought.isascii() else 20):
            return one_line(text)
        return "…" + one_line(text[text.find(" ", found - 25, found) + 1 or found - 10 :])
