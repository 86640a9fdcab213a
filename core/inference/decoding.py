"""From a graph's scores to a suggestion in the terms of the model's own tree."""

import numpy as np

from rubricator.core.analysis.thresholding import suggest_outputs
from rubricator.core.domain.label_remapping import LabelRemapper
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.suggestion import Suggestion, any_of
from rubricator.core.inference.manifest import Manifest
from rubricator.core.inference.tokens import Floats


class Decoder:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self.tree = LabelTree(manifest.labels)
        self.outputs_under: dict[int, list[int]] = {label.id: [] for label in self.tree}
        for output, label_id in enumerate(manifest.outputs):
            for each in self.tree.with_ancestors([label_id] if label_id else []):
                self.outputs_under[each].append(output)

    def remapper(self, tree: LabelTree) -> LabelRemapper:
        return LabelRemapper({label.id: label.parent_id for label in self.tree}, tree, self._manifest.single_label)

    def suggestion(self, output_scores: Floats) -> Suggestion:
        manifest, listed = self._manifest, output_scores.tolist()
        scores = {
            label_id: listed[under[0]]
            if len(under) == 1
            else any_of([listed[each] for each in under], manifest.single_label)
            for label_id, under in self.outputs_under.items()
        }
        threshold = np.inf if manifest.single_label else manifest.threshold
        chosen = np.flatnonzero(suggest_outputs(output_scores, threshold, manifest.at_least_one))
        labels = self.tree.most_specific(label_id for output in chosen if (label_id := manifest.outputs[output]))
        return Suggestion.ranked(manifest.id, scores, labels)
