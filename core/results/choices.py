"""What a person picked in Results, which a report follows too."""

from dataclasses import dataclass

from rubricator.core.domain.filters import ColumnFilter
from rubricator.core.project import Project
from rubricator.core.store.setting_names import BEST_RATING, QUOTED_COLUMNS, RATING


@dataclass(frozen=True)
class ResultChoices:
    where: tuple[ColumnFilter, ...] = ()  # every figure covers only the documents that pass them all
    periods: tuple[str, str] | None = None  # the names of the two to compare
    rating: str | None = None  # a column, or "" for none; None leaves it to the headings
    best_rating: str = ""  # "higher" or "lower", if the person said which ratings are better
    quoted_columns: tuple[str, ...] = ()  # shown beside each quotation

    @classmethod
    def remembered(cls, project: Project) -> "ResultChoices":
        """A filter and the periods are not kept, so that next month's figures never leave rows out unnoticed."""
        return cls(
            rating=project.setting(RATING),
            best_rating=project.setting(BEST_RATING) or "",
            quoted_columns=tuple(project.setting(QUOTED_COLUMNS) or ()),
        )
