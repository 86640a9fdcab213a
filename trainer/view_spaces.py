"""A job's labels, examples and unlabelled texts in one view."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from rubricator.core.inference.tokens import EncodedText
from rubricator.core.inference.view_encoder import ViewEncoder
from rubricator.core.inference.views import MIDDLE, SECOND
from rubricator.core.training.job import TaughtWord
from rubricator.trainer.clause_attention import ViewVectors
from rubricator.trainer.linear_fit import ViewStart
from rubricator.trainer.prototypes import label_vectors, prototypes
from rubricator.trainer.recipe import TrainContext
from rubricator.trainer.statements import encode_statements
from rubricator.trainer.targets import make_targets


@dataclass(frozen=True)
class ViewSpace:
    centre: Tensor  # [D]
    names: Tensor  # [L, D]
    corpus: ViewVectors
    examples: ViewVectors
    phrases: Tensor  # [taught phrases, D]

    def start(self, rows: Tensor, yes: Tensor) -> ViewStart:
        return ViewStart(prototypes(self.names, self.corpus.whole, self.examples.whole[rows], yes), self.phrases)

    def labels_a_text(self) -> float:
        """How many different labels the names give to the clauses of an unlabelled text, on average."""
        pairs = self.corpus.owners * len(self.names) + (self.corpus.clauses @ self.names.T).argmax(1)
        return max(1.0, len(pairs.unique()) / max(1, len(self.corpus.whole)))


def view_spaces(
    context: TrainContext,
    encoder: ViewEncoder,
    examples: Sequence[EncodedText],
    corpus: Sequence[EncodedText],
    words: Sequence[Sequence[TaughtWord]],
    phrases: Sequence[str],
) -> list[ViewSpace]:
    job, spaces, end = context.job, [], 0
    of_seeds = make_targets(context.tree, context.outputs, job.seeds, job.single_label).yes
    for view, cache in zip(encoder.views, encoder.caches, strict=True):
        columns = slice(end, end := end + cache.encoder.width)
        of_corpus, of_examples = (in_view(texts, columns) for texts in (corpus, examples))
        centre = shrunk_centre(of_corpus or of_examples, cache.encoder.width)
        encode = partial(cache.encode, progress=context.progress)
        seeds = of_seeds.T @ _summaries(encode([seed.text for seed in job.seeds]), centre)
        names = encode_statements(context.tree, context.outputs, words, encode).pooled()
        # In these views all texts resemble one another, so only what sets a name apart counts.
        names = names - names.mean(0) * (view.kind in (MIDDLE, SECOND) and len(names) > 1)
        spaces.append(
            ViewSpace(
                centre,
                label_vectors(names, seeds),
                ViewVectors.of(of_corpus, centre),
                ViewVectors.of(of_examples, centre),
                _summaries(encode(phrases), centre),
            )
        )
    return spaces


def in_view(texts: Sequence[EncodedText], columns: slice = slice(None)) -> list[Tensor]:
    return [torch.from_numpy(text.views[:, columns]) for text in texts if text.views is not None]


def shrunk_centre(texts: Sequence[Tensor], width: int) -> Tensor:
    """Far less shrunk than the first encoder's, since nearly all of a vector in these views is the centre."""
    return sum((text[0] for text in texts), torch.zeros(width)) / (len(texts) + 0.5)


def _summaries(texts: Sequence[EncodedText], centre: Tensor) -> Tensor:
    vectors = np.array([text.vector for text in texts], np.float32).reshape(-1, len(centre))
    return normalize(torch.from_numpy(vectors) - centre, dim=-1)
