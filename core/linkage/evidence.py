"""Whether a file repeats the rows of one earlier import.

Stock answers such as "good" recur in every month's file, and prove nothing. Distinct ids, timestamps and long texts do.
"""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from rubricator.core.linkage.fingerprints import (
    Fingerprints,
    Hashes,
    Mask,
    equal_pairs,
    keys_of_documents,
    occurring_once,
    unique_pairs,
)
from rubricator.core.store.id_arrays import Ids

NEARLY_ALL, MOST = 0.9, 0.5
_ENOUGH_LONG_TEXTS = 3
_ENOUGH_SHORT_TEXTS = 10
BEYOND_CHANCE = 0.2  # the share of long texts that may recur with no row being the same, as forms and templates do


class FileRelation(Enum):
    UNRELATED = auto()
    UNCLEAR = auto()
    OVERLAPS = auto()  # it has a stretch of the earlier rows, and equal stock answers elsewhere may be other people's
    REPEATS = auto()
    REPEATS_BY_KEY = auto()

    @property
    def is_repeat(self) -> bool:
        return self not in (FileRelation.UNRELATED, FileRelation.UNCLEAR)


@dataclass(frozen=True)
class FileComparison:
    file: Fingerprints
    earlier: Fingerprints
    long_in_file: Mask
    long_in_earlier: Mask
    long_elsewhere: Mask  # the file's rows with a long answer to a later question, which is among their cells
    has_dates: bool = False
    has_own_ids: bool = False  # on both sides, so that rows with other ids are other rows
    is_numbered: bool = False  # its keys count from 1, as every month's file may
    has_answers: bool = False  # the file brings labels, as one about known documents does
    long_texts_are_known: bool = False  # nearly all of the file's are in the project, in whichever imports

    def finding(self) -> FileRelation:
        by_key = self._by_key()
        if by_key is not FileRelation.UNRELATED:
            return by_key
        by_text = self._by_long_texts() if len(self.long_pairs[0]) else self._by_short_texts()
        if self.has_other_ids:
            is_doubled = self.has_dates and by_text is FileRelation.REPEATS and self.is_contained
            return FileRelation.UNCLEAR if is_doubled else FileRelation.UNRELATED
        if not by_text.is_repeat and self.share_proved_elsewhere > MOST and self.equal_rows >= _ENOUGH_LONG_TEXTS:
            return FileRelation.REPEATS if self.is_contained else FileRelation.OVERLAPS
        return by_text

    def finding_if_told(self) -> FileRelation:
        """Once the person has said that the file is an update. Keys are followed unless long texts contradict them."""
        here, there = self.long_pairs
        keys_hold = self.shares_keys and np.array_equal(self.file.key[here], self.earlier.key[there])
        return FileRelation.REPEATS_BY_KEY if keys_hold else FileRelation.REPEATS

    @property
    def resemblance(self) -> float:
        return float(np.isin(self.earlier.text, self.file.text).mean()) + self.shares_keys

    @property
    def has_only_stock_rows_of_the_file(self) -> bool:
        """As an import has that brought only a cumulative file's blanks. They prove nothing, yet must not double."""
        has_them = self.is_contained or (self.has_dates and self.equal_rows > 0)
        return has_them and not (self.long_in_earlier.any() or self.has_other_ids)

    @cached_property
    def share_proved_elsewhere(self) -> float:
        """Of the smaller table's rows, those with a long later answer that the other has cell for cell."""
        if self.has_other_ids or not self.long_elsewhere.any() or not len(self.earlier):
            return 0.0
        here, _ = unique_pairs(self.file.content * self.long_elsewhere, self.earlier.content)
        return len(here) / min(len(self.file), len(self.earlier))

    @cached_property
    def long_pairs(self) -> tuple[Ids, Ids]:
        return unique_pairs(self.file.text * self.long_in_file, self.earlier.text * self.long_in_earlier)

    @cached_property
    def equal_rows(self) -> int:
        return len(equal_pairs(self.file.content, self.earlier.content)[0])

    @cached_property
    def shares_keys(self) -> bool:
        return bool(np.isin(self.file.key, self.earlier.key[self.earlier.key != 0]).any())

    @property
    def has_other_ids(self) -> bool:
        return self.has_own_ids and not self.shares_keys

    @property
    def is_identical(self) -> bool:
        return np.array_equal(self.file.content, self.earlier.content)

    @property
    def is_contained(self) -> bool:
        """Nearly every earlier row is in the file, cell for cell."""
        return self.equal_rows >= NEARLY_ALL * len(self.earlier)

    def _by_key(self) -> FileRelation:
        """Two files may both number their rows from 1, so equal keys must have equal texts."""
        file, earlier = self.file, self.earlier
        here, there = unique_pairs(keys_of_documents(file), keys_of_documents(earlier))
        if not len(here):
            return FileRelation.UNRELATED
        has_text = (file.text[here] != 0) | (earlier.text[there] != 0)
        here, there = (here[has_text], there[has_text]) if has_text.any() else (here, there)
        same_text, same_cells = file.text[here] == earlier.text[there], file.cells[here] == earlier.cells[there]
        long = self.long_in_file[here] | self.long_in_earlier[there]
        if long.any():
            is_renumbered = np.isin(here[~same_text], self.long_pairs[0]).sum() > 0.01 * long.sum()
            if same_text[long].mean() >= MOST and not is_renumbered:
                return FileRelation.REPEATS_BY_KEY
            is_alike = not (is_renumbered or long.all()) and (same_text & same_cells)[~long].mean() >= NEARLY_ALL
            return FileRelation.UNCLEAR if is_alike and long.mean() < MOST else FileRelation.UNRELATED
        if self.has_dates and (file.dates[here] == earlier.dates[there]).mean() < MOST:
            return FileRelation.UNCLEAR if same_text.all() and len(here) > 1 else FileRelation.UNRELATED
        if self.is_numbered and not self.has_dates and same_cells.mean() <= MOST:
            if len(here) < _ENOUGH_SHORT_TEXTS:
                return FileRelation.UNCLEAR if same_text.all() else FileRelation.UNRELATED
            # Nearly everyone passed this question over, and the answers to others would be overwritten.
            is_uniform = np.unique(file.text[here], return_counts=True)[1].max() > MOST * len(here)
            if is_uniform and same_text.mean() >= NEARLY_ALL:
                return FileRelation.UNCLEAR
        if same_text.mean() >= NEARLY_ALL or (self.has_dates and same_text.mean() >= MOST):
            return FileRelation.REPEATS_BY_KEY
        return FileRelation.UNCLEAR if (same_text & same_cells).mean() > MOST else FileRelation.UNRELATED

    def _by_long_texts(self) -> FileRelation:
        file, earlier, (here, there) = self.file, self.earlier, self.long_pairs
        sides = ((file, self.long_in_file), (earlier, self.long_in_earlier))
        fewest = min(np.count_nonzero(occurring_once(side.text) & long) for side, long in sides)
        equal, is_redated = file.cells[here] == earlier.cells[there], file.dates[here] != earlier.dates[there]
        if len(here) >= 0.8 * fewest or self.long_texts_are_known:
            smaller = min(len(file), len(earlier))
            is_proved = len(here) >= _ENOUGH_LONG_TEXTS or (self.long_texts_are_known and self.has_answers)
            if is_redated.mean() <= MOST and (is_proved or self.equal_rows > MOST * smaller):
                return FileRelation.REPEATS
            if is_proved or len(equal_pairs(file.text, earlier.text)[0]) >= NEARLY_ALL * smaller:
                return FileRelation.UNCLEAR
        if not equal.any():
            return FileRelation.UNRELATED
        in_step = np.unique((there - here)[equal], return_counts=True)[1].max()
        is_stretch = in_step > max(1, MOST * equal.sum()) or self._joins_on(here[equal][0], there[equal][0])
        is_many = equal.sum() >= max(_ENOUGH_LONG_TEXTS, BEYOND_CHANCE * fewest)
        if self.has_dates and (is_stretch or is_many):
            return FileRelation.REPEATS
        return FileRelation.OVERLAPS if is_stretch else FileRelation.UNCLEAR if is_many else FileRelation.UNRELATED

    def _joins_on(self, here: int, there: int) -> bool:
        """Laid so that those two rows meet, one table begins with the rows that the other ends with."""
        before, after = min(here, there), min(len(self.file) - here, len(self.earlier) - there)
        overlap = self.file.content[here - before : here + after], self.earlier.content[there - before : there + after]
        return (self.has_dates or before + after > 1) and np.array_equal(*overlap)

    def _by_short_texts(self) -> FileRelation:
        file, earlier = self.file.content, self.earlier.content
        if self.is_identical:
            return FileRelation.REPEATS
        smaller, larger = sorted((file, earlier), key=len)
        share, long_texts = self.equal_rows / len(smaller), (self.long_in_file.sum(), self.long_in_earlier.sum())
        if all(long_texts) and not (self.is_contained and self.equal_rows == len(earlier)):
            if self.equal_rows == len(file):  # its long texts are ones that recur in it
                return FileRelation.REPEATS if self.has_dates else FileRelation.UNCLEAR
            may_be_corrected = self.has_dates and share > MOST and min(long_texts) < _ENOUGH_LONG_TEXTS
            return FileRelation.UNCLEAR if may_be_corrected else FileRelation.UNRELATED
        if (
            self.has_answers
            and share >= MOST
            and all(occurring_once(each.text).all() for each in (self.file, self.earlier))
        ):
            return FileRelation.REPEATS  # labels for known texts, none of which is a stock answer
        if share >= NEARLY_ALL:
            rare = smaller[occurring_once(smaller)]
            has_rare_rows = np.isin(rare, larger[occurring_once(larger)]).sum() >= max(
                _ENOUGH_SHORT_TEXTS, 0.8 * len(rare)
            )
            is_stretch = _is_stretch_of(larger, smaller)
            is_varied = np.count_nonzero(np.diff(smaller)) >= _ENOUGH_SHORT_TEXTS
            if self.has_dates or has_rare_rows or (is_stretch and is_varied):
                return FileRelation.REPEATS
            return FileRelation.UNCLEAR if is_stretch or self.is_contained else FileRelation.UNRELATED
        if np.array_equal(self.file.text, self.earlier.text) and np.array_equal(self.file.dates, self.earlier.dates):
            return FileRelation.REPEATS if (file == earlier).mean() >= MOST or self.has_dates else FileRelation.UNCLEAR
        return FileRelation.UNCLEAR if self.has_dates and share >= BEYOND_CHANCE else FileRelation.UNRELATED


def _is_stretch_of(whole: Hashes, part: Hashes) -> bool:
    return part.tobytes() in whole.tobytes()
