"""Statistics of the corpus, and one summary vector and one TF-IDF vector for each text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from rubricator.core.analysis.function_words import function_words
from rubricator.core.inference.splitter import Ids, Splitter
from rubricator.core.inference.tokens import WORD, EncodedText, group_by_length, head_inputs
from rubricator.trainer.clause_attention import ViewVectors
from rubricator.trainer.layers import CorpusStatistics, TokenReader, mean_state
from rubricator.trainer.smoothing import Smoother
from rubricator.trainer.taught_words import TaughtWords

BATCH_TOKENS = 2048
_NEVER = 1e9
_UNSEEN_TEXTS = 8  # the centre of a handful of texts is mostly those texts, so it is shrunk as if there were more


def corpus_statistics(
    vectors: Tensor, token_ids: Sequence[Ids], is_common: Tensor, splitter: Splitter, languages: Sequence[str]
) -> CorpusStatistics:
    """`vectors` are the unit vectors of some of the corpus's texts, and `token_ids` the tokens of some.

    A token that is not common looks as if no text had it.
    """
    frequency = np.zeros(splitter.vocabulary_size)
    for ids in token_ids:
        frequency[ids] += 1  # once, however often it occurs
    frequency *= is_common.numpy()
    rarity = torch.from_numpy(np.log((len(token_ids) + 1) / (frequency + 0.5))).float().clamp(min=0.02)
    return CorpusStatistics(centre_of(vectors), rarity, _fillers(splitter, languages))


def centre_of(vectors: Tensor) -> Tensor:
    return vectors.sum(0) / (len(vectors) + _UNSEEN_TEXTS)


def _fillers(splitter: Splitter, languages: Sequence[str]) -> Tensor:
    """Only contractions count among the function words of several pieces. Their "won" and "t" are words too."""
    words = [form for word in function_words(languages) for form in (word, word.capitalize(), word.replace("'", "’"))]
    written = [before + word for word in words for before in ("", " ")]
    fewest_pieces = torch.full([splitter.vocabulary_size], _NEVER)
    for word, ids in zip(written, splitter.token_ids(written), strict=True):
        if len(ids) == 1 or not word.strip().isalpha():
            fewest_pieces[ids] = fewest_pieces[ids].clamp(max=min(len(ids), 2))
    return fewest_pieces


def batches(texts: Sequence[EncodedText], rows: Tensor) -> list[Tensor]:
    """Those rows in groups of similar length."""
    return [rows[group] for group in group_by_length([len(texts[row]) for row in rows.tolist()], BATCH_TOKENS)]


def inputs(texts: Sequence[EncodedText], rows: Tensor, device: torch.device | None = None) -> tuple[Tensor, ...]:
    return tuple(
        torch.from_numpy(array).to(device) for array in head_inputs([texts[row] for row in rows.tolist()]).values()
    )


@dataclass(frozen=True)
class Features:
    summaries: Tensor  # [texts, width]
    smoothed: Tensor  # [texts, width]
    phrases: Tensor  # [texts, features of the taught words]
    tf_idf: Tensor  # sparse [texts, vocabulary]
    views: tuple[ViewVectors, ...] = ()
    context: Tensor | None = None  # [texts, features of the context]

    def __getitem__(self, rows: Tensor) -> "Features":
        tf_idf = self.tf_idf.index_select(0, rows).coalesce()
        return Features(
            self.summaries[rows],
            self.smoothed[rows],
            self.phrases[rows],
            tf_idf,
            tuple(view[rows] for view in self.views),
            None if self.context is None else self.context[rows],
        )

    def without_tokens(self) -> "Features":
        return replace(self, tf_idf=torch.zeros_like(self.tf_idf).coalesce())


def summarise(texts: Sequence[EncodedText], reader: TokenReader) -> Tensor:
    vectors = np.array([text.vector for text in texts], np.float32).reshape(-1, len(reader.centre))
    return normalize(reader.offset(torch.from_numpy(vectors)), dim=-1)


def pool(
    texts: Sequence[EncodedText], reader: TokenReader, smoother: Smoother, taught: TaughtWords | None, is_common: Tensor
) -> Features:
    """Through a head's own layers, so that weights fitted on these mean the same inside it."""
    summaries = torch.zeros(len(texts), len(reader.centre))
    phrases = torch.zeros(len(texts), 3 * len(taught.signs) if taught else 0)
    places, weights = [torch.zeros(2, 0, dtype=torch.long)], [torch.zeros(0)]
    for rows in batches(texts, torch.arange(len(texts))):
        states, ids, kinds, repeats, pieces, *_ = inputs(texts, rows)
        tf_idf, words = reader.tf_idf(ids, kinds, repeats), kinds == WORD
        summaries[rows] = normalize(reader.offset(mean_state(states, kinds)), dim=-1)
        if taught:
            phrases[rows] = taught.features(taught(ids, pieces * words), summaries[rows], tf_idf)
        listed = words & is_common[ids]
        places.append(torch.stack([rows[:, None].expand_as(ids)[listed], ids[listed]]))
        weights.append(tf_idf[listed])
    shape = (len(texts), len(reader.rarity))
    sparse = torch.sparse_coo_tensor(torch.cat(places, 1), torch.cat(weights), shape, check_invariants=False)
    return Features(
        summaries, torch.cat([smoother(some) for some in summaries.split(4096)]), phrases, sparse.coalesce()
    )
