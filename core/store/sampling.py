"""Fair samples of the documents, at a cost that does not grow with their number."""

import random

from sqlalchemy import ColumnElement, Connection, Table, func, select, tuple_

from rubricator.core.domain.documents import State
from rubricator.core.store.counters import read_counters
from rubricator.core.store.id_arrays import FEW, among, id_array
from rubricator.core.store.rows import PRESENT, PRESENT_BY_ID, unindexed
from rubricator.core.store.schema import documents

SHUFFLED = (documents.c.text_hash, documents.c.id)  # an order that is as good as random, and always the same
_HASHES = 2**64
_MARGIN = 3


def draw(connection: Connection, count: int, state: State | None, chance: random.Random) -> list[int]:
    """At most that many, in random order."""
    population, in_state = _population(connection, state)
    if population <= max(FEW, 2 * count):
        ids = sorted(id_array(connection, select(documents.c.id).where(PRESENT, *in_state)).tolist())
        return chance.sample(ids, min(count, len(ids)))
    last = connection.scalar(select(func.max(documents.c.id))) or 0
    tried = chance.sample(range(1, last + 1), min(last, 2 * (count + 20) * last // population))
    passing = select(documents.c.id).where(among(documents.c.id, tried), PRESENT_BY_ID, *map(unindexed, in_state))
    hits = set(id_array(connection, passing).tolist())
    return [each for each in tried if each in hits][:count]


def shuffled_head(connection: Connection, count: int, state: State | None, having: Table | None = None) -> list[int]:
    """The first documents of the shuffled order. With `having`, only those that have a row in that table."""
    (population, in_state), (total, _) = _population(connection, state), _population(connection, None)
    query = select(documents.c.id).order_by(*SHUFFLED).limit(count)
    query = query if having is None else query.join(having)
    share = _MARGIN * count / max(population, FEW // 2)  # hashes are spread evenly, so the head lies below a bound
    if population <= max(FEW, share * total):
        return list(connection.scalars(query.where(PRESENT, *in_state)))
    near = documents.c.text_hash < min(int(share * _HASHES), _HASHES - 1) - _HASHES // 2
    return list(connection.scalars(query.where(PRESENT_BY_ID, near, *in_state)))


def shuffled_after(connection: Connection, after: int, limit: int, condition: ColumnElement[bool]) -> list[int]:
    """The next documents that meet the condition, going on from the document `after`."""
    query = select(documents.c.id).where(PRESENT_BY_ID, condition).order_by(*SHUFFLED).limit(limit)
    last = connection.execute(select(*SHUFFLED).where(documents.c.id == after)).first()
    return list(connection.scalars(query.where(tuple_(*SHUFFLED) > tuple(last)) if last else query))


def _population(connection: Connection, state: State | None) -> tuple[int, list[ColumnElement[bool]]]:
    tallies = read_counters(connection)
    return (tallies[state], [documents.c.state == state]) if state else (sum(tallies[each] for each in State), [])
