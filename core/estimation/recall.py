"""How much of each label the project would have found, if the model finished it now."""

from dataclasses import dataclass

import numpy as np

from rubricator.core.analysis.intervals import Estimate, Z
from rubricator.core.estimation.label_matrices import lineage
from rubricator.core.estimation.unlabelled_sample import UnlabelledSample

MOSTLY_MISSED = 0.5  # a recall
_FEWEST_DOCUMENTS = 5  # of a label, for its recall to be named
_FEWEST_MISSED = 5  # for it to hold up a goal
_CAUTION = 1.0  # deviations by which the missed documents are taken to be more, for that


@dataclass(frozen=True)
class LabelRecall:
    path: str
    recall: Estimate
    may_be_mostly_missed: bool

    def summary(self) -> dict[str, str | float]:
        figures = {"recall": self.recall.value, "low": self.recall.low, "high": self.recall.high}
        return {"label": self.path} | {name: round(value, 4) for name, value in figures.items()}


def weakest_labels(sample: UnlabelledSample) -> list[LabelRecall]:
    """The leaves that the model has learned, the weakest first. People's answers count as found."""
    tree, chances, given = sample.tree, sample.chances().astype(float), sample.with_ancestors(sample.final)
    by_people = (sample.mix.by_people @ lineage(tree) > 0).sum(0)
    hits, missed = (sample.weight * (chances * each).sum(0) for each in (given, ~given))
    doubt = sample.weight * (chances * (1 - chances)).sum(0)
    variance = sample.label_bias(by_people) + sample.by_part.variance.sum(0) / (doubt**2).clip(1e-9)
    deviation = np.sqrt(variance + sample.weight / (missed + 1))

    of_hits = sample.weight * (chances * (1 - chances) * given).sum(0)
    of_hits = np.sqrt(sample.weight * of_hits + variance * of_hits**2)

    def off_by(deviations: float) -> np.ndarray:
        more = ((missed + 1) * np.exp(deviations * deviation) - 1).clip(0, sample.weight * (~given).sum(0))
        found = by_people + (hits - deviations * of_hits).clip(0, sample.weight * given.sum(0))
        return np.asarray(found / (found + more).clip(1e-9))

    value, low, high, cautious = map(off_by, (0, Z, -Z, _CAUTION))
    is_risky = (cautious < MOSTLY_MISSED) & (missed >= _FEWEST_MISSED)
    found = [
        LabelRecall(
            tree.path(label.id), Estimate(*(float(each[at]) for each in (value, low, high))), bool(is_risky[at])
        )
        for at, label in enumerate(tree)
        if tree.is_leaf(label.id) and by_people[at] + hits[at] + missed[at] >= _FEWEST_DOCUMENTS
    ]
    return sorted(found, key=lambda each: (not each.may_be_mostly_missed, each.recall.value))
