"""A job encoded by a pretrained encoder, and the parts of a head that come from it. Quick and deep share this."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from rubricator.core.domain.rare_words import common_among
from rubricator.core.inference.splitter import Ids, Splitter
from rubricator.core.inference.tokens import EncodedText
from rubricator.core.inference.view_encoder import ViewEncoder
from rubricator.core.util.progress import Step
from rubricator.trainer.clause_attention import ViewScores
from rubricator.trainer.context import ContextReader
from rubricator.trainer.features import corpus_statistics, pool, summarise
from rubricator.trainer.glen import Glen
from rubricator.trainer.head import Attention, Head
from rubricator.trainer.layers import TokenReader
from rubricator.trainer.lguided import LguidedLearn
from rubricator.trainer.linear import LinearWeights
from rubricator.trainer.linear_fit import LinearProblem, Offset
from rubricator.trainer.prototypes import fit_of, label_vectors, prototypes
from rubricator.trainer.recipe import TrainContext
from rubricator.trainer.smoothing import SmoothedCorpus, Smoother, smooth_corpus
from rubricator.trainer.statements import encode_statements
from rubricator.trainer.targets import make_targets
from rubricator.trainer.taught_words import inherited_words, taught_words
from rubricator.trainer.view_spaces import view_spaces

_SAMPLE_TOKENS = 24_000  # a few seconds of encoding, paid once, if the project has encoded less than that
_FEWEST_SAMPLED = 300


class EncodedDataset:
    def __init__(self, context: TrainContext, encoder: ViewEncoder, *, smooths: bool = True) -> None:
        self._context, self._encoder, cache = context, encoder, encoder.cache
        job, progress, splitter = context.job, context.progress, cache.encoder.splitter
        encode = functools.partial(cache.encode, progress=progress)
        token_ids, vectors = _tokenized(splitter, tuple(job.corpus)), job.corpus_vectors
        self._lengths = [len(ids) for ids in token_ids]
        self._sample_size = _sample_size(self._lengths)
        if len(vectors) < self._sample_size:
            vectors = np.array([text.vector for text in encode(job.corpus[: self._sample_size])])
        vectors = vectors.astype(np.float32).reshape(-1, cache.encoder.width)
        self.examples = encoder.encode(context.texts, [each.context for each in job.examples], progress)
        documents = zip(
            [*context.texts, *job.corpus],
            [*(each.ids.tolist() for each in self.examples), *(each.tolist() for each in token_ids)],
            strict=True,
        )
        self.is_common = torch.zeros(splitter.vocabulary_size, dtype=torch.bool)  # for each token
        self.is_common[list(common_among(documents))] = True
        self.reader = TokenReader(
            corpus_statistics(torch.from_numpy(vectors), token_ids, self.is_common, splitter, job.languages)
        )
        progress(Step("Learning from the unlabelled documents"))
        corpus = normalize(self.reader.offset(torch.from_numpy(vectors)), dim=-1)
        self._corpus = SmoothedCorpus(corpus, corpus[:0], corpus[:0])
        if smooths:
            self._corpus = _smoothed(corpus.numpy().tobytes(), corpus.shape[1], len(context.outputs))
        self._smoother, self._unlabelled = Smoother(self._corpus), corpus

        def summaries_of(texts: Sequence[str]) -> Tensor:
            return summarise(encode(texts), self.reader)

        words = inherited_words(job.words, context.tree, context.outputs)
        self._taught = taught_words(words, splitter, summaries_of)
        self.features = pool(self.examples, self.reader, self._smoother, self._taught, self.is_common)
        sample = self._encode_corpus(range(max(self._sample_size, 1))) if encoder.views else []
        self._spaces = view_spaces(
            context, encoder, self.examples, sample, words, self._taught.phrases if self._taught else ()
        )
        self.features = replace(self.features, views=tuple(space.examples for space in self._spaces))
        self.labels_a_text = self._spaces[0].labels_a_text() if self._spaces else 1.0
        self._context_reader = None
        if encoder.with_context:
            contexts = torch.from_numpy(
                np.array([each.context for each in self.examples], np.float32).reshape(-1, cache.encoder.width)
            )
            self._context_reader = ContextReader(contexts)
            self.features = replace(self.features, context=self._context_reader(contexts, self.features.summaries))
        self._statements = encode_statements(context.tree, context.outputs, words, encode)
        of_seeds = make_targets(context.tree, context.outputs, job.seeds, job.single_label).yes
        seeds = of_seeds.T @ summaries_of([seed.text for seed in job.seeds])
        self._names = label_vectors(self._statements.pooled(), seeds)
        self.fit_of_names = fit_of(self._names, corpus)

    def smoothed_corpus(self) -> Tensor:
        smoothed: Tensor = self._smoother(self._unlabelled)
        return smoothed

    def corpus_sample(self) -> tuple[list[EncodedText], Tensor]:
        """Some of the corpus's texts, and their smoothed summaries."""
        encoded = self._encode_corpus(range(max(self._sample_size, _FEWEST_SAMPLED)))
        return encoded, self._smoother(summarise(encoded, self.reader))

    def unlabelled_sample(self, most: int) -> list[EncodedText]:
        """Texts of the corpus that are no examples."""
        corpus, learned = self._context.job.corpus, set(self._context.texts)
        places = [place for place, text in enumerate(corpus) if text not in learned][:most]
        places = places[: _sample_size([self._lengths[each] for each in places])]
        return self._encode_corpus(places)

    def prototypes(self, rows: Tensor) -> Tensor:
        yes = self._context.targets.yes[rows]
        return prototypes(self._names, self._corpus.documents, self.features.smoothed[rows], yes)

    def problem(
        self, rows: Tensor, start: Tensor, offset: Offset | None = None, *, with_tokens: bool = True
    ) -> LinearProblem:
        features = self.features[rows] if with_tokens else self.features[rows].without_tokens()
        targets = self._context.targets[rows]
        views = [space.start(rows, targets.yes) for space in self._spaces]
        return LinearProblem(start, features, targets, self._taught, self._context.device, offset, views)

    def attention(self, start: Tensor) -> Attention:
        start, base_logit = normalize(start, dim=-1), self._context.targets.base_logit()
        if self._context.job.head == "glen":
            return Glen(self._statements, start, base_logit)
        return LguidedLearn(start, base_logit)

    def head(self, linear: LinearWeights, attention: Attention, attention_weight: float) -> Head:
        centres, by_clause = [space.centre for space in self._spaces], not self._context.job.single_label
        views = ViewScores(centres, linear.views, by_clause=by_clause) if linear.views else None
        return Head(
            self.reader, self._smoother, self._taught, linear, attention, attention_weight, views, self._context_reader
        )

    def _encode_corpus(self, places: Iterable[int]) -> list[EncodedText]:
        job = self._context.job
        places = [each for each in places if each < len(job.corpus)]
        contexts = [job.corpus_contexts[each] for each in places if job.corpus_contexts]
        return self._encoder.encode([job.corpus[each] for each in places], contexts, self._context.progress)


@functools.lru_cache(maxsize=1)
def _tokenized(splitter: Splitter, corpus: tuple[str, ...]) -> list[Ids]:
    """One retrain after another has the same sample of the corpus."""
    return [np.array(ids, np.int64) for ids in splitter.token_ids(corpus)]


@functools.lru_cache(maxsize=1)
def _smoothed(vectors: bytes, width: int, labels: int) -> SmoothedCorpus:
    return smooth_corpus(torch.tensor(np.frombuffer(vectors, np.float32).reshape(-1, width)), labels)


def _sample_size(lengths: Sequence[int]) -> int:
    """How many of the corpus's texts are worth encoding."""
    return sum(total <= _SAMPLE_TOKENS for total in accumulate(length + 2 for length in lengths))
