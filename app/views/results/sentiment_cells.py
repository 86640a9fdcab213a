"""The table of sentiments that is chosen, and what each of its cells counts."""

from dataclasses import dataclass

from rubricator.app.views.results.controls import APART, NET
from rubricator.core.domain.sentiment import SENTIMENTS, Sentiment
from rubricator.core.results import sentiments
from rubricator.core.results.counts import LabelledBy
from rubricator.core.results.sentiments import SentimentResults
from rubricator.core.results.tables import ResultTable

_WHOSE = (LabelledBy.PEOPLE, LabelledBy.MACHINE)


@dataclass(frozen=True)
class SentimentCells:
    found: SentimentResults
    figure: str

    def table(self) -> ResultTable:
        tables = {NET: sentiments.net_table, APART: sentiments.sentiment_table}
        return tables.get(self.figure, sentiments.summary_table)(self.found)

    def cell(self, row: int, column: int) -> tuple[int, int | None, Sentiment | None, LabelledBy]:
        """A label's place in the tree, a group, a sentiment, and whose sentiments it counts."""
        results = self.found.results
        if self.figure == NET:
            return row, column - 1 if column else None, None, LabelledBy.ANY
        after_label = column - 1 - bool(results.breakdown.heading)
        if self.figure == APART:
            row, kind = divmod(row, len(SENTIMENTS))
            sentiment, whose = SENTIMENTS[kind], dict(enumerate(_WHOSE, 1)).get(after_label, LabelledBy.ANY)
            return row % len(results.tree), row // len(results.tree), sentiment, whose
        group, place = divmod(row, len(results.tree))
        return place, group, dict(enumerate(SENTIMENTS)).get(after_label), LabelledBy.ANY

    def tip(self, row: int, column: int) -> str:
        place, group, sentiment, _ = self.cell(row, column)
        if group is None or self.figure == APART:
            return ""
        if sentiment:
            low, high = (each[group, place, SENTIMENTS.index(sentiment)] for each in (self.found.low, self.found.high))
            return f"The truth is probably {low:,.0f} to {high:,.0f} documents."
        net = " ".join(sentiments.net_text(self.found, group, place)).strip()
        return f"Net sentiment, in points: {net}" if net and self.figure == NET else ""
