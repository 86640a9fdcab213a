"""Relevance feedback: ranking documents by the answers so far, once by their words and once by their meaning.

Words do better on abstracts, and embeddings on short comments. The two rankings therefore take turns, and the one that
ranks held-out relevant documents higher gets more of the turns.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.similarity import Vectors

Rows = NDArray[np.int64]

# For each kind of feature, an SVM's C and how much all relevant examples weigh beside all others.
_ON_WORDS, _ON_MEANING = (0.11, 10.0), (0.5, 1.0)
_PRESUMED_IRRELEVANT = 200  # unread documents, as in Cormack and Grossman's continuous active learning
_MOST_OF_A_KIND = 3000  # relevant examples, and irrelevant ones
_FOLDS, _LEAST_TURNS = 3, 0.02
_COLUMNS = 2**20


def word_features(texts: Iterable[str]) -> Any:
    """Sparse TF-IDF of words and pairs of words. Those that only one text has tell nothing."""
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

    reader = HashingVectorizer(
        n_features=_COLUMNS, ngram_range=(1, 2), alternate_sign=False, norm=None, dtype=np.float32
    )
    counts = reader.transform(texts)
    is_kept = np.bincount(counts.indices, minlength=_COLUMNS) > 1
    is_kept[0] = True  # an SVM needs a column
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, is_kept])


def likeliest_first(
    words: Any, meaning: Vectors, relevant: Rows, irrelevant: Rows, unread: Rows, on_fit: Callable[[], object]
) -> Rows:
    """Orders the `unread` rows. There must be a relevant one. A row of `meaning` is zero if it is not encoded yet."""
    chance = np.random.default_rng(len(unread))
    relevant, irrelevant = (chance.permutation(each)[:_MOST_OF_A_KIND] for each in (relevant, irrelevant))

    def scores(yes: Rows, no: Rows) -> list[NDArray[np.float64]]:
        on_fit()
        no = np.append(no, chance.choice(unread, min(_PRESUMED_IRRELEVANT, len(unread)), replace=False))
        return [_svm_scores(words, yes, no, *_ON_WORDS), _svm_scores(meaning, yes, no, *_ON_MEANING)]

    passed = np.full(2, 0.1)  # for each ranking, the shares of the others that it puts above held-out relevant ones
    for fold in range(_FOLDS if len(relevant) >= _FOLDS else 0):
        yes, no = relevant[fold::_FOLDS], irrelevant[fold::_FOLDS]
        others = np.append(unread, no.repeat(_FOLDS))
        for place, found in enumerate(scores(np.setdiff1d(relevant, yes), np.setdiff1d(irrelevant, no))):
            passed[place] += (1 - np.sort(found[others]).searchsorted(found[yes]) / len(others)).sum()
    turns = (passed**-2 / (passed**-2).sum()).clip(_LEAST_TURNS)
    places = np.array(
        [(-found[unread]).argsort(kind="stable").argsort() + 1.0 for found in scores(relevant, irrelevant)]
    )
    places[1, ~meaning[unread].any(1)] = np.inf
    return np.asarray(unread[(places / turns[:, None]).min(0).argsort(kind="stable")])


def _svm_scores(features: Any, yes: Rows, no: Rows, cost: float, ratio: float) -> NDArray[np.float64]:
    from sklearn.svm import LinearSVC

    is_yes = np.arange(len(yes) + len(no)) < len(yes)
    weights = np.where(is_yes, ratio / len(yes), 1 / len(no))
    svm = LinearSVC(C=cost, dual=True, tol=0.01, max_iter=100_000, random_state=0)
    svm.fit(features[np.append(yes, no)], is_yes, weights / weights.mean())
    return np.asarray(features @ svm.coef_[0].astype(np.float32), np.float64)
