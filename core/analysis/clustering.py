"""Clustering document embeddings: smooth them over their nearest neighbours, cluster finely, and merge upwards."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricator.core.analysis.similarity import Vectors, unit

Assignment = NDArray[np.intp]  # each row's cluster, counted from 0

_NEIGHBOURS = 14
_ROWS_A_NEIGHBOUR = 25  # a small corpus has fewer true neighbours
_NEIGHBOURS_SHARE = 0.85
_ROUNDS = 10
_ROWS_A_STEP = 500
_FINER = 4  # fine clusters for each one wanted
_FEWEST_FINE, _MOST_EXTRA_FINE = 100, 600


def neighbour_graph(
    vectors: Vectors, stepped: Callable[[int], object] = lambda _: None, sources: Assignment | None = None
) -> Any:
    """A sparse matrix whose rows average over each document's nearest neighbours. It needs two documents or more.

    Rows with the same source are no neighbours.
    """
    from scipy import sparse

    rows = len(vectors)
    count = min(max(rows // _ROWS_A_NEIGHBOUR, 2), _NEIGHBOURS, rows - 1)
    sources = np.arange(rows) if sources is None else sources
    columns, weights = [], []
    for start in range(0, rows, _ROWS_A_STEP):
        stepped(start)
        cosines = vectors[start : start + _ROWS_A_STEP] @ vectors.T
        cosines[sources[start : start + _ROWS_A_STEP, None] == sources] = -1
        columns.append(np.argpartition(cosines, -count)[:, -count:].copy())
        weights.append(np.take_along_axis(cosines, columns[-1], 1).clip(1e-3) ** 3)
    starts = np.arange(rows + 1) * count
    graph = sparse.csr_array((np.concatenate(weights).ravel(), np.concatenate(columns).ravel(), starts), (rows, rows))
    graph += graph.T
    return sparse.diags_array(1 / graph.sum(1)) @ graph


def smoothed(values: Vectors, graph: Any) -> Vectors:
    mixed = values
    for _ in range(_ROUNDS):
        mixed = (1 - _NEIGHBOURS_SHARE) * values + _NEIGHBOURS_SHARE * (graph @ mixed)
    return np.asarray(mixed, np.float32)


def cluster(vectors: Vectors, count: int) -> Assignment:
    """Into `count` clusters, none of them empty. The rows must differ, and there must be at least that many."""
    from sklearn.cluster import KMeans

    fine_count = min(max(_FINER * count, _FEWEST_FINE), count + _MOST_EXTRA_FINE, len(vectors))
    with warnings.catch_warnings(action="ignore"):  # that rows are nearly equal, which the last line allows for
        fine = KMeans(fine_count, init="random", n_init=1, max_iter=15, random_state=0).fit_predict(vectors)
        fine = np.unique(fine, return_inverse=True)[1] if len(set(fine)) >= count else np.arange(len(vectors))
        merged = merge_clusters(centroids(vectors, fine), np.bincount(fine), count)[fine]
        refined = KMeans(count, init=centroids(vectors, merged), n_init=1, max_iter=20).fit_predict(vectors)
    return np.asarray(refined if len(set(refined)) == count else merged, np.intp)


def merge_clusters(centres: Vectors, sizes: NDArray[Any], count: int) -> Assignment:
    """Ward's method, from clusters of given sizes. scipy's starts only from single points."""
    means, weights, merged = centres.astype(float), sizes.astype(float), np.arange(len(centres))
    lengths = (means**2).sum(1)
    costs = (lengths[:, None] + lengths - 2 * means @ means.T) / (1 / weights[:, None] + 1 / weights)
    np.fill_diagonal(costs, np.inf)
    for _ in range(len(centres) - count):
        kept, gone = divmod(int(costs.argmin()), len(costs))
        together = weights[kept] + weights[gone]
        with_kept, with_gone = (weights + weights[kept]) * costs[kept], (weights + weights[gone]) * costs[gone]
        costs[kept] = costs[:, kept] = (with_kept + with_gone - weights * costs[kept, gone]) / (weights + together)
        costs[gone] = costs[:, gone] = np.inf
        weights[kept], merged[merged == gone] = together, kept
    return np.unique(merged, return_inverse=True)[1]


def group_clusters(centres: Vectors, count: int) -> Assignment:
    """Into at most `count` groups, each of two clusters or more."""
    centres = unit(centres)
    groups = merge_clusters(centres, np.ones(len(centres)), count)
    for lone in np.flatnonzero(np.bincount(groups)[groups] == 1):
        if np.count_nonzero(groups == groups[lone]) == 1:
            groups[lone] = groups[np.where(groups == groups[lone], -np.inf, centres @ centres[lone]).argmax()]
    return np.unique(groups, return_inverse=True)[1]


def centroids(vectors: Vectors, clusters: Assignment) -> Vectors:
    return np.array([vectors[clusters == each].mean(0) for each in range(clusters.max() + 1)])
