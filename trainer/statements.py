"""Each label as the encoded statement `category = label`, which is all that a model knows before any example."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence

from rubricator.core.domain.labels import LabelTree
from rubricator.core.inference.tokens import EncodedText
from rubricator.core.inference.zero_shot import statement_parts
from rubricator.core.training.job import TaughtWord

_NOTHING_FITS = "none of these"
_EVIDENCE_WEIGHT = 3.0  # at most, beside 1 for the name; three taught words have half of it


@dataclass(frozen=True)
class Statements:
    states: Tensor  # [labels, tokens, width]
    focus: Tensor  # [labels, tokens]: the logits from which self-attention starts
    category: Tensor  # [labels]: which top-level category each is under

    def pooled(self) -> Tensor:
        return normalize((self.focus.softmax(-1)[:, None, :] @ self.states)[:, 0], dim=-1)


def encode_statements(
    tree: LabelTree,
    outputs: Sequence[int | None],
    words: Sequence[Sequence[TaughtWord]],
    encode: Callable[[Sequence[str]], list[EncodedText]],
) -> Statements:
    """`words` are each output's. The parts are encoded one by one, so that the category cannot drown the label."""
    parts = [statement_parts(tree, label_id) if label_id else [(_NOTHING_FITS, 1.0)] for label_id in outputs]
    for own, statement in zip(words, parts, strict=True):
        if evidence := [word.phrase for word in own if word.is_evidence]:
            statement.append((", ".join(evidence), _EVIDENCE_WEIGHT * len(evidence) / (len(evidence) + 3)))
    texts = sorted({text for statement in parts for text, _ in statement})
    encoded = {text: torch.from_numpy(each.states) for text, each in zip(texts, encode(texts), strict=True)}
    scaled = {text: states / states.mean(0).norm() for text, states in encoded.items()}
    states = [torch.cat([scaled[text] for text, _ in statement]) for statement in parts]
    focus = [
        torch.cat([torch.full([len(scaled[text])], weight / len(scaled[text])) for text, weight in statement]).log()
        for statement in parts
    ]
    return Statements(
        pad_sequence(states, batch_first=True),
        pad_sequence(focus, batch_first=True, padding_value=-1e9),
        torch.tensor(categories_of(tree, outputs)),
    )


def categories_of(tree: LabelTree, outputs: Sequence[int | None]) -> list[int]:
    """For each output, the number of the top-level category that it is under."""
    roots = [_category(tree, label_id) for label_id in outputs]
    numbers = {root: number for number, root in enumerate(dict.fromkeys(roots))}
    return [numbers[root] for root in roots]


def _category(tree: LabelTree, label_id: int | None) -> int | None:
    """Labels that stand alone at the top level share one category."""
    if label_id is None or (tree.is_leaf(label_id) and tree[label_id].parent_id is None):
        return None
    return [*tree.ancestors(label_id), label_id][0]
