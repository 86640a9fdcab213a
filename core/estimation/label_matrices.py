"""Documents and their labels as sparse matrices, with a row for each document id and the labels in the tree's order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricator.core.domain.labels import LabelTree
from rubricator.core.estimation.grouping import Groups
from rubricator.core.store.arrays import Pairs
from rubricator.core.store.id_arrays import Ids

Counts = NDArray[np.float64]  # [groups, labels]


def label_columns(label_ids: Ids, tree: LabelTree) -> Ids:
    """Each label's place in the tree's order, or its replacement's, or -1."""
    column = {label.id: place for place, label in enumerate(tree)}
    places = [column.get(tree.replacement(each) or 0, -1) for each in range(label_ids.max(initial=0) + 1)]
    return np.array(places, np.int64)[label_ids]


def label_matrix(pairs: Pairs, rows: int, tree: LabelTree) -> Any:
    columns = label_columns(pairs.labels, tree)
    return sparse_ones(pairs.documents[columns >= 0], columns[columns >= 0], (rows, len(tree)))


def lineage(tree: LabelTree) -> Any:
    """[labels, labels]: 1 where the column is the row's label, or one of its ancestors."""
    links = np.array([(label.id, each) for label in tree for each in tree.with_ancestors([label.id])], np.int64)
    below, above = (label_columns(each, tree) for each in links.reshape(-1, 2).T)
    return sparse_ones(below, above, (len(tree), len(tree)))


def count_in_groups(carried: Any, groups: Groups, tree: LabelTree) -> Counts:
    """A parent counts each document under it once."""
    marked = (carried @ lineage(tree)).tocoo()
    cells = np.bincount(groups.of[marked.row] * len(tree) + marked.col, minlength=len(groups.names) * len(tree))
    return cells.reshape(len(groups.names), len(tree)).astype(float)


def group_sizes(groups: Groups, ids: Ids) -> Ids:
    return np.bincount(groups.of[ids[ids < len(groups.of)]], minlength=len(groups.names))


def stand_ins(groups: Groups, sampled: Ids, population: Ids) -> Any:
    """[groups, sampled]: how many of the group's documents in the `population` each sampled one stands for."""
    weights = group_sizes(groups, population) / group_sizes(groups, sampled).clip(1)
    members = sparse_ones(groups.of[sampled], np.arange(len(sampled)), (len(groups.names), len(sampled)))
    return members.multiply(weights[:, None]).tocsr()


def group_totals(groups: Groups, sampled: Ids, population: Ids, values: NDArray[Any]) -> tuple[Counts, Counts]:
    """The sums of [sampled, labels] values over each group's population, and their variance from sampling."""
    members, values = stand_ins(groups, sampled, population), values.astype(float)
    size, seen = (group_sizes(groups, each)[:, None] for each in (population, sampled))
    total, squares = (np.where(seen > 0, members @ each, size * each.mean(0)) for each in (values, values**2))
    spread = np.maximum(squares / size.clip(1) - (total / size.clip(1)) ** 2, values.var(0))
    return total, size * (size - seen).clip(0) * spread / seen.clip(0.25)


def sparse_ones(rows: Ids, columns: Ids, shape: tuple[int, int]) -> Any:
    from scipy.sparse import csr_array

    return csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape)
