"""Comparing one table of a file with the imports before it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from rubricator.core.domain.row_links import RowLinks, TreatAs, UnclearFile
from rubricator.core.formats.headings import listed
from rubricator.core.formats.source import Part
from rubricator.core.linkage.compared_rows import EarlierRows, FileRow, FileRows
from rubricator.core.linkage.evidence import BEYOND_CHANCE, FileComparison, FileRelation
from rubricator.core.linkage.fingerprints import Fingerprints, SharedColumns, mixed
from rubricator.core.linkage.identical_rows import pair_by_labels
from rubricator.core.linkage.pairing import UNPAIRED, Pairing
from rubricator.core.project import Project
from rubricator.core.store.imports import Import
from rubricator.core.util.progress import Progress

_HASHES = ("text", "key", "dates", "cells", "labels")


class Linker:
    """For the tables of one import, each of which is stored before the next is compared."""

    def __init__(self, project: Project, treat_as: TreatAs | None, progress: Progress) -> None:
        self._project, self._treat_as, self._progress = project, treat_as, progress
        self._imports = project.imports.with_rows()
        self._before = {each.id for each in self._imports}

    def link(self, part: Part, rows: Callable[[], Iterable[FileRow]], count: int) -> RowLinks:
        """Raises UnclearFile where only the person can tell. `rows` gives the table's `count` rows from the start."""
        self._imports += self._project.imports.with_rows(after=self._imports[-1].id if self._imports else 0)
        links, imports = RowLinks.none(count), self._imports
        links.was_compared = bool(imports)
        if imports and count and self._treat_as is not TreatAs.NEW:
            file = FileRows(self._project, part, rows, count, self._progress)
            groups: dict[SharedColumns, list[Import]] = defaultdict(list)
            for each in sorted(file.candidates(imports), key=lambda each: each.name != part.name):
                groups[file.shared_with(each)].append(each)
            for columns, alike in groups.items():
                if not links.earlier.all():
                    self._link_group(file, columns, alike, links)
            links.copied_texts = int((file.is_known_long_text & (links.earlier == 0)).sum())
        return links

    def _link_group(self, file: FileRows, columns: SharedColumns, imports: list[Import], links: RowLinks) -> None:
        prints = file.fingerprints(columns)
        related = self._related(file, prints, columns, imports, is_update=bool(links.earlier_names))
        if not related:
            return
        order = np.argsort(np.concatenate([each.positions for each in related]))

        def joined(values: Iterable[Any]) -> Any:
            return np.concatenate(
                [np.broadcast_to(value, len(each.ids)) for value, each in zip(values, related, strict=True)]
            )[order]

        ids = joined(each.ids for each in related)
        earlier = Fingerprints(*(joined(getattr(each.prints, name) for each in related) for name in _HASHES))
        pairing = Pairing(prints, earlier, links.earlier == 0)
        keyed = joined(each.finding is FileRelation.REPEATS_BY_KEY for each in related)
        if keyed.any():
            pairing.by_key(keyed, keys_are_ids=file.part.has_own_ids and file.is_id(columns.key))
        pairing.by_long_texts(file.is_long, file.long_elsewhere(columns))
        pairing.by_place_and_content(joined(each.finding is not FileRelation.OVERLAPS for each in related))

        here = np.flatnonzero(pairing.partner != UNPAIRED)
        there = pairing.partner[here]
        rewritten = (prints.text[here] != earlier.text[there]) & (earlier.text[there] != 0)
        other_texts = file.unlike_texts(here[rewritten], ids[there[rewritten]])
        names = [each.source.name for each in related if np.isin(each.ids, ids[there]).any()]
        if (doubtful := np.union1d(other_texts, np.flatnonzero(pairing.is_doubtful))).size and not self._treat_as:
            raise UnclearFile(
                f"{file.part.name} repeats rows of {listed(names)}. It differs in {len(doubtful):,} of them, "
                f"such as its row {file.number_of(doubtful[0]):,}, and nothing shows whether those are corrections or "
                "other people's rows."
            )
        differs = np.zeros(len(here), bool)
        for name in _HASHES:
            differs |= getattr(prints, name)[here] != getattr(earlier, name)[there]
        links.earlier[here], links.is_other_text[other_texts] = ids[there], True
        if file.is_given_back:
            pair_by_labels(
                self._project, file.each_row(), mixed(prints.content, prints.key, prints.dates), links.earlier
            )
        links.may_differ[here] = differs | joined(file.may_add_cells_to(each.source) for each in related)[there]
        links.earlier_names += names
        links.left_out += len(ids) - len(here) if len(here) else 0
        links.keeps_order &= pairing.keeps_order

    def _related(
        self, file: FileRows, prints: Fingerprints, columns: SharedColumns, imports: list[Import], *, is_update: bool
    ) -> list[EarlierRows]:
        """The imports whose rows the file repeats."""
        judged = []
        for each in imports:
            rows = file.earlier_rows(each, columns)
            compared = FileComparison(
                prints,
                rows.prints,
                file.is_long,
                rows.is_long,
                file.long_elsewhere(columns),
                has_dates=bool(columns.dates),
                has_own_ids=file.has_own_ids(columns),
                is_numbered=file.is_numbered(columns),
                has_answers=file.has_answers,
                long_texts_are_known=file.long_texts_are_known,
            )
            # Nobody names one file twice, so two files of one import need more in common than stock answers.
            may_repeat = each.id in self._before or file.is_known_long_text.any() or columns.dates or columns.key
            rows = replace(rows, finding=compared.finding() if may_repeat and len(rows.ids) else FileRelation.UNRELATED)
            if compared.is_identical and rows.finding.is_repeat:
                return [rows]
            judged.append((rows, compared))
        repeated = [0] * is_update + [rows.source.id for rows, _ in judged if rows.finding.is_repeat]
        is_update, related, unclear = bool(repeated), [], []
        for rows, compared in judged:
            if rows.finding.is_repeat:
                related.append(rows)
            # An export that repeats one import goes on through the later ones, but need not reach further back.
            elif is_update and (
                (min(repeated) < rows.source.id and compared.has_only_stock_rows_of_the_file)
                or compared.share_proved_elsewhere >= BEYOND_CHANCE
            ):
                related.append(replace(rows, finding=FileRelation.REPEATS))
            elif rows.finding is FileRelation.UNCLEAR:
                unclear.append((rows, compared))
        if self._treat_as is not TreatAs.UPDATE and unclear:
            raise UnclearFile(
                f"{file.part.name} is much like {listed([rows.source.name for rows, _ in unclear])}, "
                "but no ids, timestamps or long texts show whether the same people answered."
            )
        if self._treat_as is TreatAs.UPDATE and judged and not (is_update or unclear):
            unclear = [max(reversed(judged), key=lambda pair: pair[1].resemblance)]
        return related + [replace(rows, finding=compared.finding_if_told()) for rows, compared in unclear]
