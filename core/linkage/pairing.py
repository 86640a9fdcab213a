"""Pairing each row of a file with the earlier row that it repeats, once the file is known to repeat some."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from rubricator.core.linkage.evidence import MOST, NEARLY_ALL
from rubricator.core.linkage.fingerprints import (
    Fingerprints,
    Hashes,
    Mask,
    equal_pairs,
    keys_of_documents,
    mixed,
    occurring_once,
    unique_pairs,
)
from rubricator.core.store.id_arrays import Ids

UNPAIRED = -1


class Pairing:
    """The surest rules go first. Equal stock answers are told apart by where they stand between sure pairs."""

    def __init__(self, file: Fingerprints, earlier: Fingerprints, waiting: Mask) -> None:
        """Only the file's rows that are `waiting` are paired."""
        self._file, self._earlier = file, earlier
        self._open, self._free = waiting.copy(), np.ones(len(earlier), bool)
        self.partner = np.full(len(file), UNPAIRED)  # for each row of the file, its place among the earlier rows
        self.is_doubtful = np.zeros(len(file), bool)  # pairs that would change a row with no proof that it is the same

    def by_key(self, keyed: Mask, *, keys_are_ids: bool) -> None:
        """`keyed` are the earlier rows whose keys mean the same as the file's."""
        file, earlier = self._file, self._earlier
        has_key, keyed = file.key != 0, keyed & (earlier.key != 0)
        for parts in (("content", "labels"), ("content",)):
            here, there = (mixed(side.key, *(getattr(side, part) for part in parts)) for side in (file, earlier))
            self._pair_equal(here, there, has_key, earlier.key != 0)
        # Months that were each numbered from 1 may stand in one file, and then a key alone proves nothing.
        firsts = keys_of_documents(file)
        is_sure = np.isin(file.key, firsts[occurring_once(firsts)])
        self._pair_equal(mixed(file.key, file.text), mixed(earlier.key, earlier.text), is_sure, keyed)
        here, there = unique_pairs(file.key * (self._open & is_sure), earlier.key * (self._free & keyed))
        same = file.dates[here] == earlier.dates[there]  # or else the id has been used again
        self._pair(here[same], there[same])
        if keys_are_ids and keyed.all():
            self._open &= ~has_key

    def by_long_texts(self, long_in_file: Mask, long_elsewhere: Mask) -> None:
        """Those of the first question, and then those of later ones, which are among a row's cells."""
        file, earlier = self._file, self._earlier
        for sides in ((file.text * long_in_file, earlier.text), (file.content * long_elsewhere, earlier.content)):
            here, there = unique_pairs(*sides)
            waiting = self._open[here] & self._free[there]
            self._pair(here[waiting], there[waiting])

    def by_place_and_content(self, searched: Mask) -> None:
        """`searched` are the earlier rows that an equal row may be paired with, wherever it stands in the file."""
        self._leave_out_unsteady_columns()
        file, earlier = self._file, self._earlier
        if self.keeps_order:
            # Older formats kept no blank rows, so the rows with a text are also counted off by themselves.
            for here, there in ((np.ones(len(file)), np.ones(len(earlier))), (file.text, earlier.text)):
                self._fill_gaps(np.flatnonzero(here), np.flatnonzero(there))
        everywhere = np.ones(len(file), bool)
        self._pair_equal(mixed(file.content, file.labels), mixed(earlier.content, earlier.labels), everywhere, searched)
        self._pair_equal(file.content, earlier.content, everywhere, searched)
        self._pair_the_rest()

    @property
    def keeps_order(self) -> bool:
        steps = np.diff(self.partner[self.partner != UNPAIRED])
        return not len(steps) or (steps > 0).mean() >= NEARLY_ALL

    def _leave_out_unsteady_columns(self) -> None:
        """A column that differs in most sure pairs, such as the time of the export, says nothing of the other rows."""
        here = np.flatnonzero(self.partner != UNPAIRED)
        file, earlier, there = self._file, self._earlier, self.partner[here]
        if len(here) > 2 and (file.cells[here] == earlier.cells[there]).mean() < MOST:
            dates_hold = (file.dates[here] == earlier.dates[there]).mean() >= MOST
            self._file, self._earlier = (replace(each, cells=each.dates * dates_hold) for each in (file, earlier))

    def _fill_gaps(self, here: Ids, there: Ids) -> None:
        """Among those rows of each side. The tables' starts and ends count as sure pairs."""
        place_there = np.full(len(self._earlier) + 1, UNPAIRED)
        place_there[there] = np.arange(len(there))
        partners = place_there[self.partner[here]]
        sure = np.flatnonzero(partners != UNPAIRED)
        starts, ends = np.r_[-1, sure, len(here)], np.r_[-1, partners[sure], len(there)]
        for gap in np.flatnonzero(np.diff(starts) > 1).tolist():
            (first, last), (first_there, last_there) = (next(pairwise(each[gap : gap + 2])) for each in (starts, ends))
            rows = here[first + 1 : last]
            if last - first == last_there - first_there:
                self._pair_in_step(rows, there[first_there + 1 : last_there], is_sure=bool(len(sure)))
            elif len(sure):
                if gap:
                    self._pair_run(rows, there[first_there + 1 :])
                if gap < len(sure):
                    self._pair_run(rows[::-1], there[:last_there][::-1])

    def _pair_in_step(self, here: Ids, there: Ids, *, is_sure: bool) -> None:
        """Two stretches of one length between sure pairs are the same rows, even where a cell was corrected."""
        file, earlier = self._file, self._earlier
        same_text, same_cells = file.text[here] == earlier.text[there], file.cells[here] == earlier.cells[there]
        if (~same_text).sum() > max(2, MOST * len(here)):
            return
        waiting = self._open[here] & self._free[there] & (same_text | same_cells & is_sure)
        self._pair(here[waiting], there[waiting])

    def _pair_run(self, here: Ids, there: Ids) -> None:
        """Onwards from a sure pair, for as long as the rows are equal."""
        here, there = here[: len(there)], there[: len(here)]
        equal = (self._file.content[here] == self._earlier.content[there]) & self._open[here] & self._free[there]
        length = len(equal) if equal.all() else equal.argmin()
        self._pair(here[:length], there[:length])

    def _pair_the_rest(self) -> None:
        """Earlier rows that are left, and whose texts the file has with other cells, may be corrected or gone."""
        here, there = np.flatnonzero(self._open), np.flatnonzero(self._free)
        if not len(there) or len(there) > (1 - NEARLY_ALL) * len(self._earlier) + 1:
            return
        texts = (mixed(side.text, side.dates) for side in (self._file[here], self._earlier[there]))
        found_here, found_there = equal_pairs(*texts)
        if len(found_there) == len(there):
            self.is_doubtful[here[found_here]] = True
            self._pair(here[found_here], there[found_there])

    def _pair_equal(self, file: Hashes, earlier: Hashes, among_file: Mask, among_earlier: Mask) -> None:
        here, there = np.flatnonzero(self._open & among_file), np.flatnonzero(self._free & among_earlier)
        found_here, found_there = equal_pairs(file[here], earlier[there])
        self._pair(here[found_here], there[found_there])

    def _pair(self, here: Ids, there: Ids) -> None:
        self.partner[here], self._open[here], self._free[there] = there, False, False
