"""What a project's columns seem to hold: categories to count by, numbers, ratings or dates."""

import re
from collections import Counter
from dataclasses import dataclass

from rubricator.core.estimation.grouping import Breakdown, DatedColumn, dated_columns, other_questions
from rubricator.core.project import Project
from rubricator.core.store.maintenance import update_cell_values
from rubricator.core.util.progress import Progress, silent
from rubricator.core.values.dates import Period
from rubricator.core.values.written_numbers import read_numbers

MOST_CATEGORIES = 12
_RATING = re.compile(
    r"rating|rate\b|score|\bstars?\b|nps|csat|satisf|recommend|likel|bewertung|zufrieden|sterne|[ée]toiles|puntuaci",
    re.IGNORECASE,
)
_MOSTLY = 0.7


@dataclass(frozen=True)
class ColumnKinds:
    """Judged by a sample of each column's values."""

    columns: tuple[str, ...] = ()
    dated: tuple[DatedColumn, ...] = ()
    questions: tuple[str, ...] = ()  # the others
    numbers: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()  # a few values recur in each

    @classmethod
    def of(cls, project: Project, progress: Progress = silent) -> "ColumnKinds":
        update_cell_values(project.database, progress)
        columns, dated = project.documents.indexed_columns(), dated_columns(project, progress)
        numbers, categories, dates = [], [], {each.name for each in dated if each.is_meant}
        for name in (each for each in columns if each not in dates):
            values = [each.strip().casefold() for each in project.arrays.some_values(name) if each.strip()]
            counts, read = Counter(values), read_numbers(values, name).values
            if len(counts) > 1 and (read == read).sum() >= _MOSTLY * len(values):
                numbers.append(name)
            if 1 < len(counts) <= min(MOST_CATEGORIES, len(values) // 2):
                categories.append(name)
        return cls(tuple(columns), tuple(dated), tuple(other_questions(project)), tuple(numbers), tuple(categories))

    @property
    def date_columns(self) -> list[str]:
        return [each.name for each in self.dated if each.is_meant]

    def rating(self, picked: str | None = None) -> str | None:
        """The column that was picked, or else one whose heading speaks of a rating. A short scale comes first."""
        if picked is not None and (not picked or picked in self.columns):
            return picked or None
        headed = [name for name in self.numbers if _RATING.search(name.replace("_", " "))]
        return min(headed, key=lambda name: name not in self.categories, default=None)

    def fitted(self, breakdown: Breakdown) -> Breakdown:
        """With a period that its column's dates can be counted by."""
        dated = next((each for each in self.dated if each.name == breakdown.column), None)
        return dated.fitting(Period(breakdown.period)) if dated and breakdown.period else breakdown

    def by_value(self, column: str) -> Breakdown:
        """In bands, if it holds many different numbers."""
        return Breakdown(column, bands=() if column in self.numbers and column not in self.categories else None)
