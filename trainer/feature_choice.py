"""Which views a quick model reads, and whether it reads the context. Each costs time, so it must show a gain.

The trial is a ridge regression on a sample of the examples, whose leave-one-out scores have a closed form.

Shapes: N examples, M clauses, L labels.
"""

import functools
import zlib
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor

from rubricator.core.domain.tone import share_about_tone
from rubricator.core.inference.encoder import Encoder
from rubricator.core.inference.state_cache import StateCache
from rubricator.core.inference.view_encoder import Memory, ViewEncoder, encoder_for
from rubricator.core.inference.views import APART, MIDDLE, POOLED, SECOND, View
from rubricator.core.training.second_encoder import second_for
from rubricator.core.util.errors import EncoderUnavailable
from rubricator.trainer.clause_attention import ViewVectors, attended
from rubricator.trainer.context import ContextReader
from rubricator.trainer.linear_fit import NAME_SCALE
from rubricator.trainer.prototypes import label_vectors
from rubricator.trainer.recipe import TrainContext
from rubricator.trainer.statements import encode_statements
from rubricator.trainer.view_spaces import in_view, shrunk_centre

_MOST_EXAMPLES, _MOST_CHARACTERS, _FEWEST_EXAMPLES = 600, 120_000, 20
_RIDGE = 1.0
_SHARPNESS = 10.0  # logits for a ridge score of 1
# Gains are shares of the answers' variance that are explained.
_WORTH_ENCODING = 0.025  # for a view that encodes each text again
_EXPECTED_FROM_NAMES = 0.1  # of a view that the labels' names call for
_PRIOR_EXAMPLES = 50  # how many examples that expectation, or that of no gain, counts for
_CLAUSES_FIT = 1.45  # how many times nearer to a name a text's best clause is, where texts have several themes


def choose_features(context: TrainContext, cache: StateCache) -> ViewEncoder:
    """A base model's graph needs what it was trained with."""
    job, trial = context.job, _Trial(context, cache)
    views = job.base.views if job.base and job.base.views else _choose_views(context, cache, trial)
    is_inherited = bool(job.base and job.base.context_columns)
    with_context = is_inherited or bool(job.context_columns and trial.gain_from_context() > 0)
    return ViewEncoder(
        cache, views, by_clause=not job.single_label, with_context=with_context, memory=_memory(cache.encoder)
    )


def _choose_views(context: TrainContext, cache: StateCache, trial: "_Trial") -> list[View]:
    """A costly view is tried only if the names call for it, or a cheap one of its kind has gained."""
    views, pooled, apart, middle = [], View(POOLED), View(APART), View(MIDDLE)
    if not context.job.single_label:
        is_called_for, pooling_gains = _clauses_fit_names(context, cache), trial.gain([None], [pooled]) > 0
        if (is_called_for or pooling_gains) and trial.is_worth_it([pooled], [apart], is_called_for):
            views.append(apart)
        elif is_called_for or pooling_gains:
            views.append(pooled)
    is_about_tone = share_about_tone(context.tree) > 0 and not context.job.options.names_only  # which must not wait
    if not (is_about_tone or trial.has_examples):
        return views
    read: list[View | None] = [*views] or [None]
    has_middle = _opens(middle, cache)
    middle_gains = has_middle and trial.is_worth_it(read, [*read, middle], is_about_tone)
    files = second_for(context.job) if is_about_tone or middle_gains or not has_middle else None
    second = files and View(SECOND, files.fingerprint(), files.revision)
    if second and _opens(second, cache) and trial.is_worth_it(read, [*read, second], is_about_tone):
        is_both = middle_gains and trial.is_worth_it([*read, second], [*read, second, middle], False)
        return [*views, middle, second] if is_both else [*views, second]
    return [*views, middle] if middle_gains else views


@functools.lru_cache(maxsize=1)
def _memory(_encoder: Encoder) -> Memory:
    """One retrain after another reads nearly the same texts."""
    return {}


def _opens(view: View, cache: StateCache) -> bool:
    try:
        return bool(encoder_for(view, cache.encoder))
    except EncoderUnavailable:
        return False


def _clauses_fit_names(context: TrainContext, cache: StateCache) -> bool:
    """Whether the names are much nearer to the texts' best clauses than to the whole texts."""
    texts = context.job.corpus[: _count_within(context.job.corpus[:100], _MOST_CHARACTERS // 4)]
    encoded = in_view(
        ViewEncoder(cache, [View(APART)], by_clause=True, memory=_memory(cache.encoder)).encode(
            texts, (), context.progress
        )
    )
    vectors = ViewVectors.of(encoded, shrunk_centre(encoded, cache.encoder.width))
    names = encode_statements(context.tree, context.outputs, [[]] * len(context.outputs), cache.encode).pooled()
    names = NAME_SCALE * label_vectors(names, 0 * names)
    return bool(vectors.scores(names).amax(1).mean() > _CLAUSES_FIT * (vectors.whole @ names.T).amax(1).mean())


def _count_within(texts: Sequence[str], characters: int) -> int:
    return sum(total <= characters for total in accumulate(map(len, texts)))


class _Trial:
    def __init__(self, context: TrainContext, cache: StateCache) -> None:
        self._context, self._cache, examples = context, cache, context.job.examples
        # In the order of their hashes, one retrain's sample is mostly the last one's, which is encoded already.
        counted = context.copies.counted(torch.arange(len(examples))).tolist()
        rows = sorted(counted, key=lambda row: zlib.crc32(examples[row].text.encode()))[:_MOST_EXAMPLES]
        self._rows = rows[: _count_within([examples[row].text for row in rows], _MOST_CHARACTERS)]
        self._targets = context.targets[torch.tensor(self._rows, dtype=torch.long)]
        self._texts = [examples[row].text for row in self._rows]
        self.has_examples = len(self._rows) >= _FEWEST_EXAMPLES
        self._scores: dict[View | None, Tensor] = {}

    def is_worth_it(self, before: Sequence[View | None], after: Sequence[View | None], is_called_for: bool) -> bool:
        examples, expected = len(self._rows), _EXPECTED_FROM_NAMES * is_called_for
        return (
            examples * self.gain(before, after) + _PRIOR_EXAMPLES * expected
            > (examples + _PRIOR_EXAMPLES) * _WORTH_ENCODING
        )

    def gain(self, before: Sequence[View | None], after: Sequence[View | None]) -> float:
        """From the mean of some views' scores to that of others. None is the first encoder's summary of the text."""
        if not self.has_examples:
            return 0.0
        return self._gain(*(torch.stack([*map(self._scores_in, views)]).mean(0) for views in (before, after)))

    def gain_from_context(self) -> float:
        if not self.has_examples:
            return 0.0
        contexts = [self._context.job.examples[row].context for row in self._rows]
        encoded = ViewEncoder(self._cache, with_context=True).encode(self._texts, contexts, self._context.progress)
        vectors, own = torch.from_numpy(np.array([text.context for text in encoded])), self._vectors(None)
        joined = torch.cat([own.whole, ContextReader(vectors)(vectors, own.whole)], dim=1)
        return self._gain(self._scores_in(None), self._left_out(ViewVectors(joined, joined[:0], own.owners)))

    def _vectors(self, view: View | None) -> ViewVectors:
        by_clause = view is not None and not self._context.job.single_label
        encoder = ViewEncoder(
            self._cache, [view or View(POOLED)], by_clause=by_clause, memory=_memory(self._cache.encoder)
        )
        texts = in_view(encoder.encode(self._texts, (), self._context.progress))
        return ViewVectors.of(texts, shrunk_centre(texts, texts[0].shape[1]))

    def _scores_in(self, view: View | None) -> Tensor:
        if view not in self._scores:
            self._scores[view] = self._left_out(self._vectors(view))
        return self._scores[view]

    def _left_out(self, vectors: ViewVectors) -> Tensor:
        """[N, L]: each example's scores from a fit to all the others."""
        whole, yes = vectors.whole, self._targets.yes
        inverse: Tensor = torch.linalg.inv(whole @ whole.T + 1 + _RIDGE * torch.eye(len(whole)))  # the 1 is for a bias
        dual = inverse @ yes
        residuals = dual / inverse.diagonal()[:, None]
        if not len(vectors.clauses):
            return yes - residuals
        products = vectors.clauses @ whole.T + 1
        clauses = (
            products @ dual - (products * inverse[vectors.owners]).sum(1, keepdim=True) * residuals[vectors.owners]
        )
        return attended(_SHARPNESS * (yes - residuals), _SHARPNESS * clauses, vectors.owners) / _SHARPNESS

    def _gain(self, before: Tensor, after: Tensor) -> float:
        return (self._error(before) - self._error(after)) / self._error(0 * before)

    def _error(self, scores: Tensor) -> float:
        """Under the slope that suits these scores best."""
        known, yes = self._targets.known, self._targets.yes
        scores, wanted = ((each - (each * known).sum(0) / known.sum(0).clamp(min=1)) * known for each in (scores, yes))
        slope = ((scores * wanted).sum() / scores.square().sum().clamp(min=1e-9)).clamp(min=0)
        return float((wanted - slope * scores).square().sum()) + 1e-9
