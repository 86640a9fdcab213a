"""How well a document fits each label's name. It stands in for a model that has not yet learned a new label."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from rubricator.core.analysis.similarity import Vectors, unit
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.suggestion import Suggestion, any_of
from rubricator.core.domain.tone import examples_of_tone
from rubricator.core.inference.tokens import EncodedText

_CATEGORY_WEIGHT = 0.3  # beside 1 for the label's own words
_DESCRIPTION_WEIGHT = 3.0
_DESCRIPTION_CHARACTERS = 400
_EXAMPLES_WEIGHT = 2.0
NAME_CENTRING = 0.7
_SHARPNESS = 20.0
_SURE_ENOUGH = 0.5


def as_words(name: str) -> str:
    """`card_arrival` and `CardArrival` as `card arrival`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_|(?<=\w)[.\-](?=[^\W\d])", " ", name)
    return " ".join(spaced.split()) or name


def statement_parts(tree: LabelTree, label_id: int) -> list[tuple[str, float]]:
    """The texts that say what a label means, each with its weight."""
    label, ancestors = tree[label_id], tree.ancestors(label_id)
    parts = [(as_words(tree[each].name), _CATEGORY_WEIGHT / len(ancestors)) for each in ancestors]
    parts.append((as_words(label.name), 1.0))
    if label.description:
        parts.append((label.description[:_DESCRIPTION_CHARACTERS], _DESCRIPTION_WEIGHT))
    examples = examples_of_tone(as_words(label.name))
    return parts + [(example, _EXAMPLES_WEIGHT / len(examples)) for example in examples]


class NameMatcher:
    def __init__(self, tree: LabelTree, encoder: str, encode: Callable[[Sequence[str]], list[EncodedText]]) -> None:
        self.encoder = encoder  # its fingerprint
        self.newest_id = tree.newest_id
        self.leaves = [label.id for label in tree if tree.is_leaf(label.id)]
        statements = [statement_parts(tree, label_id) for label_id in self.leaves]
        texts = sorted({text for parts in statements for text, _ in parts})
        vectors = {text: encoded.vector for text, encoded in zip(texts, encode(texts), strict=True)}
        names = unit(np.array([sum(weight * vectors[text] for text, weight in parts) for parts in statements]))
        self._names = unit(names - NAME_CENTRING * names.mean(0))

    def chances(self, documents: Vectors) -> Vectors:
        """[documents, leaves], summing to one for each document."""
        odds = np.exp(_SHARPNESS * documents @ self._names.T)
        chances: Vectors = odds / odds.sum(-1, keepdims=True)
        return chances

    def extend(self, made: Suggestion, document: Vectors, tree: LabelTree, single_label: bool) -> Suggestion:
        """Adds the leaves that the suggestion has no score for."""
        chances = zip(self.leaves, self.chances(document).tolist(), strict=True)
        new = {each: chance for each, chance in chances if each in tree and each not in made.scores}
        if not new:
            return made
        left = 1 - sum(new.values()) if single_label else 1
        scores = {each: score * left for each, score in made.scores.items()}
        for label_id, chance in new.items():
            for each in tree.with_ancestors([label_id]):
                scores[each] = any_of([scores.get(each, 0), chance], single_label)
        sure = [each for each, chance in new.items() if chance > _SURE_ENOUGH]
        labels = sure if single_label and sure else [*made.labels, *sure]
        return Suggestion.ranked(made.model_id, scores, tree.most_specific(labels))
