"""Which page of the workbench is in front."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from PySide6.QtCore import QObject, Signal

from rubricator.core.evaluation.explaining import ModelChoice

BLIND_INSIGHT = "agreement"  # the one view that is not about the model


class Page(StrEnum):
    DISCOVER = "discover"
    REVIEW = "review"
    FINISH = "finish"
    RESULTS = "results"
    BATCH = "batch"
    BROWSE = "browse"
    LABELS = "labels"
    INSIGHT = "insight"


JOB_PAGES = (Page.DISCOVER, Page.REVIEW, Page.FINISH, Page.RESULTS)  # in the order of a first job
MODEL_PAGES = (Page.DISCOVER, Page.BATCH, Page.FINISH, Page.RESULTS)  # which blind mode closes


@dataclass(frozen=True, eq=False)
class Explained:
    """The document that a person asked about, and the models whose suggestions they were looking at."""

    document_id: int
    models: tuple[ModelChoice, ...] = ()
    label_ids: Collection[int] = ()  # whose errors they were looking at


class Navigation(QObject):
    changed = Signal()
    field_wanted = Signal()  # the page's search field is to take the keyboard

    def __init__(self, saved: dict[str, Any], parent: QObject) -> None:
        super().__init__(parent)
        self.page = Page(saved.get("page") or Page.REVIEW)
        self.history_is_open: bool = saved.get("history", False)
        self.guideline_is_open: bool = saved.get("guideline", True)
        self.shows_other_answers: bool = saved.get("other_answers", True)
        self.insight = "document"  # the view on that page
        self.explained: Explained | None = None  # with none, Insight explains the document that is open in Review

    def as_json(self) -> dict[str, Any]:
        panels = {"history": self.history_is_open, "guideline": self.guideline_is_open}
        return panels | {"page": self.page, "other_answers": self.shows_other_answers}

    def show(self, page: Page) -> None:
        self.page = page
        if page is Page.REVIEW:
            self.explained = None
        self.changed.emit()

    def explain(self, explained: Explained | None) -> None:
        self.explained = explained
        self.show_insight("document")

    def show_insight(self, view: str) -> None:
        self.insight = view
        self.show(Page.INSIGHT)

    def shows_insight(self, view: str) -> bool:
        return self.page is Page.INSIGHT and self.insight == view

    def search_on(self, page: Page) -> None:
        self.show(page)
        self.field_wanted.emit()

    def toggle_history(self) -> None:
        self.history_is_open = not self.history_is_open
        self.changed.emit()

    def toggle_other_answers(self) -> None:
        self.shows_other_answers = not self.shows_other_answers
        self.changed.emit()

    def toggle_guideline(self) -> None:
        self.guideline_is_open = not self.guideline_is_open
        self.changed.emit()
