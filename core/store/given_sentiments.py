"""Which of people's sentiments counts for each label of each document."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Select, bindparam, case, false, func, select, union_all

from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.sentiment import SENTIMENTS
from rubricator.core.domain.sentiment_answers import inheritor
from rubricator.core.store.id_arrays import Ids, parse_ids
from rubricator.core.store.pair_keys import key_column, parted, places_in
from rubricator.core.store.rows import read_tree
from rubricator.core.store.schema import documents, sentiments


def read_given(
    connection: Connection, keys: Ids, document_ids: Sequence[int] | None
) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
    """For those ordered keys, a place in SENTIMENTS or -1, and whether the pair was drawn at random.

    The latest that was given here to the document or to a copy counts, or else the latest that was merged.
    """
    wanted = {} if document_ids is None else {"ids": json.dumps(list(map(int, document_ids)))}
    rest, was_drawn = np.divmod(parse_ids(connection.scalar(_best_first(bool(wanted)), wanted)), 2)
    pairs, values = np.divmod(rest, len(SENTIMENTS))
    said, first = np.unique(pairs, return_index=True)
    values, were_drawn = values[first], np.isin(said, pairs[was_drawn > 0])
    given, drawn = np.full(len(keys), -1, np.int8), np.zeros(len(keys), np.bool_)
    places, found = places_in(keys, said)
    given[places], drawn[places] = values[found], were_drawn[found]
    for source, place in () if found.all() else _inherited(said, np.flatnonzero(~found), keys, read_tree(connection)):
        if given[place] < 0:
            given[place], drawn[place] = values[source], were_drawn[source]
    return given, drawn


@cache  # building it takes longer than running it, and Review does so at every key
def _best_first(of_some: bool) -> Select[Any]:
    """Each candidate as one number: its pair, its sentiment, and whether it was drawn."""
    row, copy = sentiments.c, documents.alias()
    value = case({each: place for place, each in enumerate(SENTIMENTS)}, value=row.sentiment).label("value")
    rank = func.printf("%012d %s %s", row.entry_id, row.made_at, row.annotator)
    own = select(
        key_column(row.document_id, row.label_id).label("pair"), value, rank.label("rank"), row.drawn_at_random
    )
    of_texts = select(documents.c.copy_key, row.label_id, value, func.max(rank).label("rank"))
    of_texts, copies = of_texts.join_from(sentiments, documents).where(~row.imported), []
    if of_some:
        ids = select(func.json_each(bindparam("ids")).table_valued("value").c.value)
        own, copies = own.where(row.document_id.in_(ids)), [copy.c.id.in_(ids)]
        of_texts = of_texts.where(documents.c.copy_key.in_(select(copy.c.copy_key).where(*copies).correlate(None)))
    latest = of_texts.group_by(documents.c.copy_key, row.label_id).subquery()
    followed = select(key_column(copy.c.id, latest.c.label_id), latest.c.value, latest.c.rank, false())
    followed = followed.join_from(latest, copy, copy.c.copy_key == latest.c.copy_key).where(*copies)
    every = union_all(own, followed).subquery()
    packed = (every.c.pair * len(SENTIMENTS) + every.c.value) * 2 + every.c.drawn_at_random
    return select(func.group_concat(select(packed).order_by(every.c.rank.desc()).subquery().c[0]))


def _inherited(said: Ids, unused: Ids, keys: Ids, tree: LabelTree) -> list[tuple[int, int]]:
    """Places in `said`, each with the place in `keys` of the sub-label that it now speaks for."""
    (owners, labels), found = parted(keys), []
    unused = unused[np.isin(parted(said[unused])[1], [label.id for label in tree if not tree.is_leaf(label.id)])]
    for source, document_id, label_id in zip(
        unused.tolist(), *(each.tolist() for each in parted(said[unused])), strict=True
    ):
        start, end = np.searchsorted(owners, [document_id, document_id + 1])
        own = labels[start:end].tolist()
        if heir := inheritor(label_id, [each for each in own if each in tree], tree):
            found.append((len(tree.ancestors(label_id)), source, int(start) + own.index(heir)))
    return [(source, place) for _, source, place in sorted(found, reverse=True)]  # the nearest ancestor first
