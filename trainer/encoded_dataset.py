"""A job encoded by a pretrained encoder, and the head that starts from it. The quick and deep recipes share this."""

import functools
from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np
from torch import Tensor

from rubricator.core.inference.splitter import Ids, Splitter
from rubricator.core.inference.state_cache import StateCache
from rubricator.trainer.calibration import calibrated_loss
from rubricator.trainer.features import corpus_statistics, pool
from rubricator.trainer.glen import Glen
from rubricator.trainer.head_init import fit_head_init, init_logits, label_vectors
from rubricator.trainer.layers import HeadInit
from rubricator.trainer.lguided import LguidedLearn
from rubricator.trainer.recipe import TrainContext
from rubricator.trainer.statements import encode_statements
from rubricator.trainer.targets import make_targets

_SAMPLE_TOKENS = 24_000  # about four seconds of encoding on two cores, paid once
_TOKEN_FREEDOMS = (1.0, 3.0)


class EncodedDataset:
    def __init__(self, context: TrainContext, cache: StateCache) -> None:
        self._context = context
        self._token_freedom = 1.0
        job, progress, encoder = context.job, context.progress, cache.encoder
        token_ids = _tokenized(encoder.splitter, tuple(job.corpus))
        size = _sample_size([len(ids) for ids in token_ids])
        encoded = cache.encode(job.corpus[:size] + context.texts, progress)
        self.examples = encoded[size:]
        self._statements = encode_statements(context.tree, context.outputs, lambda texts: cache.encode(texts, progress))
        self._corpus = corpus_statistics(encoded[:size], token_ids, encoder.splitter.vocabulary_size, encoder.width)
        self._sample = pool(encoded[:size], self._corpus).summaries
        self.features = pool(self.examples, self._corpus)
        seeds = pool(cache.encode([seed.text for seed in job.seeds], progress), self._corpus).summaries
        self._seeds = make_targets(context.tree, context.outputs, job.seeds, job.single_label).yes.T @ seeds

    def fit_init(self, rows: Tensor, on_loss: Callable[[float], None], *, with_tokens: bool = True) -> HeadInit:
        features = self.features[rows] if with_tokens else self.features[rows].without_tokens()
        names, targets = label_vectors(self._statements.pooled(), self._seeds), self._context.targets[rows]
        return fit_head_init(names, self._sample, features, targets, self._context.device, on_loss, self._token_freedom)

    def weigh_tokens(self, rows: Tensor, held_out: Tensor, on_loss: Callable[[float], None]) -> None:
        """Some corpora turn on rare words, and others are misled by them. Held-out examples say which this is."""
        answers, errors = self._context.targets[held_out], {}
        for freedom in _TOKEN_FREEDOMS:
            self._token_freedom = freedom
            errors[freedom] = calibrated_loss(
                init_logits(self.fit_init(rows, on_loss), self.features[held_out]), answers
            )
        self._token_freedom = min(errors, key=errors.__getitem__)

    def head(self, init: HeadInit) -> Glen | LguidedLearn:
        if self._context.job.head == "glen":
            return Glen(self._corpus, self._statements, init)
        return LguidedLearn(self._corpus, init)


@functools.lru_cache(maxsize=1)
def _tokenized(splitter: Splitter, corpus: tuple[str, ...]) -> list[Ids]:
    """One retrain after another has the same sample of the corpus."""
    return [np.array(ids, np.int64) for ids in splitter.token_ids(corpus)]


def _sample_size(lengths: Sequence[int]) -> int:
    """How many of the corpus's texts are worth encoding."""
    return sum(total <= _SAMPLE_TOKENS for total in accumulate(length + 2 for length in lengths))
