"""Telling identical rows apart, in a table that was given back and then sorted, by the labels that they were given."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from rubricator.core.domain.deciders import BY_PEOPLE
from rubricator.core.formats.record import Record
from rubricator.core.linkage.compared_rows import FileRow
from rubricator.core.linkage.fingerprints import Hashes, occurring_once
from rubricator.core.project import Project
from rubricator.core.store.exported_labels import digest_of_labels, read_exported
from rubricator.core.store.id_arrays import Ids

_Shown = tuple[int, bool] | None  # the labels' digest and whether they are people's, unless the row has no source


def pair_by_labels(project: Project, rows: Iterable[FileRow], content: Hashes, earlier: Ids) -> None:
    """Exchanges entries of `earlier` among rows of equal `content`, so that each row meets its own labels again."""
    is_repeated = (earlier != 0) & ~occurring_once(content)
    groups: dict[int, dict[int, _Shown]] = defaultdict(dict)
    for place, row in enumerate(rows if is_repeated.any() else ()):
        if is_repeated[place] and isinstance(row, Record) and (said := row.assigned) and not row.shared_as:
            labels = (digest_of_labels(said.labels), said.source in BY_PEOPLE)
            groups[content[place]][place] = labels if said.source else None
    for shown in groups.values():
        row_ids = earlier[list(shown)]
        document_of = {row.id: row.document_id or 0 for row in project.rows.many(row_ids)}
        with project.database.read() as connection:
            exported = read_exported(connection, list(document_of.values()))
        had: dict[int, set[_Shown]] = {
            row_id: {(each.digest, each.by_people) for each in exported[document_id].values()} or {None}
            for row_id, document_id in document_of.items()
        }
        astray = {place: int(earlier[place]) for place, said in shown.items() if said not in had[earlier[place]]}
        earlier[list(astray)] = np.array(_matched([shown[place] for place in astray], list(astray.values()), had))


def _matched(shown: list[_Shown], row_ids: list[int], had: dict[int, set[_Shown]]) -> list[int]:
    """A row for each. Those that match none were changed by a person, and take the rows that are left, in order."""
    offers: dict[_Shown, list[int]] = defaultdict(list)
    for row_id in reversed(row_ids):
        for each in had[row_id]:
            offers[each].append(row_id)
    free, found = dict.fromkeys(row_ids), list[int]()
    for each in shown:
        while offers[each] and offers[each][-1] not in free:
            offers[each].pop()
        found.append(offers[each].pop() if offers[each] else 0)
        free.pop(found[-1], None)
    left = iter(free)
    return [each or next(left) for each in found]
