"""Carrying what a model says from the tree that it learned to the tree as it is today."""

import math
from collections import defaultdict
from collections.abc import Mapping

from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.suggestion import Suggestion, any_of


class LabelRemapper:
    """A merged label's score goes to its replacement, and a moved label counts towards its new ancestors."""

    def __init__(self, parents: Mapping[int, int | None], tree: LabelTree, single_label: bool) -> None:
        """`parents` is the shape of the model's tree."""
        self._tree, self._single_label = tree, single_label
        self.changes_nothing = all(each in tree and tree[each].parent_id == above for each, above in parents.items())
        self._children: dict[int | None, list[int]] = defaultdict(list)
        self._replaced_by = {each: replacement for each in parents if (replacement := tree.replacement(each))}
        self._sources: dict[int, list[int]] = defaultdict(list)  # the model's labels that count towards each label
        for each, above in parents.items():
            self._children[above].append(each)
        for each, replacement in self._replaced_by.items():
            for label_id in tree.with_ancestors([replacement]):
                self._sources[label_id].append(each)

    def suggestion(self, made: Suggestion) -> Suggestion:
        if self.changes_nothing:
            return made
        own = {each: self._own_score(each, made.scores) for each in self._replaced_by}
        scores = {
            label_id: any_of([own[each] for each in sources], self._single_label)
            for label_id, sources in self._sources.items()
        }
        labels = self._tree.most_specific(self._tree.replacements(made.labels))
        if self._single_label and labels:
            gathered: dict[int, float] = defaultdict(float)
            for each, score in own.items():
                gathered[self._replaced_by[each]] += score
            labels = frozenset([max(gathered, key=gathered.__getitem__)])
        return Suggestion.ranked(made.model_id, scores, labels)

    def outputs_under(self, made: Mapping[int, list[int]]) -> dict[int, list[int]]:
        """The same for the graph's outputs, from which a label's evidence comes."""
        own = {
            each: set(made[each]).difference(*(made[child] for child in self._children[each]))
            for each in self._replaced_by
        }
        return {
            label_id: sorted(output for each in sources for output in own[each])
            for label_id, sources in self._sources.items()
        }

    def _own_score(self, label_id: int, scores: Mapping[int, float]) -> float:
        """The part of a score that the label's children do not explain: that of stopping at it."""
        below = [scores[child] for child in self._children[label_id]]
        if self._single_label or not below:
            return max(0.0, scores[label_id] - sum(below))
        none_below = math.prod(1 - score for score in below)
        return max(0.0, 1 - (1 - scores[label_id]) / none_below) if none_below > 1e-4 else 0.0
