"""Finding the rows of a file that were erased from the project before."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from rubricator.core.domain.row_links import RowLinks
from rubricator.core.formats.record import Record, RowKind
from rubricator.core.formats.source import Part
from rubricator.core.formats.source_layout import respelt
from rubricator.core.linkage.compared_rows import FileRow
from rubricator.core.linkage.evidence import NEARLY_ALL
from rubricator.core.privacy.row_keys import RowContent
from rubricator.core.store.erased_keys import ErasedKeys, KeyStrength
from rubricator.core.store.imports import Import
from rubricator.core.store.rows import is_long
from rubricator.core.util.progress import Progress, Step

_ROWS_A_STEP = 2000


@dataclass
class ErasedInFile:
    """A stock answer may be anybody's, so each erased row accounts for one row of the file at most."""

    keys: ErasedKeys
    proved: set[int] = field(default_factory=set)  # places in the file
    empty: set[int] = field(default_factory=set)  # this and the next are places among the rows that are not proved
    alike: dict[int, list[int]] = field(default_factory=dict)  # each with the digests that it shares with erased rows
    others: int = 0  # rows that are none of these
    accounted_for: set[int] = field(default_factory=set)  # the ids of erased rows

    @classmethod
    def find(
        cls,
        keys: ErasedKeys,
        part: Part,
        rows: Iterable[FileRow],
        count: int,
        further: Sequence[Sequence[str]],
        progress: Progress,
    ) -> Self:
        """`further` are the columns of each later question that has its own."""
        found, proving = cls(keys), set[int]()
        for place, row in enumerate(rows):
            if not place % _ROWS_A_STEP:
                progress(Step(f"Looking for erased rows in {part.name}", place, count))
            if not isinstance(row, Record) and row.kind is RowKind.EMPTY:
                found.empty.add(place - len(found.proved))
                continue
            content = _content(part, row)
            digests = keys.digests(content)
            proofs = keys.digests(content, KeyStrength.PROOF) if digests else []
            if proofs := proofs or _proofs_in_other_answers(keys, content, further):
                found.proved.add(place)
                proving.update(proofs)
            elif digests:
                found.alike[place - len(found.proved)] = digests
            else:
                found.others += 1
        found.accounted_for = {key.row_id for digest in proving for key in keys.by_digest[digest]}
        return found

    def unproved(self, links: RowLinks, imports: Collection[Import], *, is_said_new: bool) -> set[int]:
        """The further places, once the proved rows are left out and the rest are linked to those `imports`."""
        repeated = set() if is_said_new else self._repeated_imports(links, imports)
        free, places = defaultdict[int, list[int]](list), set[int]()
        for digest in {digest for digests in self.alike.values() for digest in digests}:
            keys = self.keys.by_digest[digest]
            free[digest] = [key.row_id for key in keys if key.strength and key.import_id in repeated]
        for place in (place for place in self.alike if not links.earlier[place]):
            for waiting in map(free.__getitem__, self.alike[place]):
                while waiting and waiting[-1] in self.accounted_for:
                    waiting.pop()
                if waiting:
                    self.accounted_for.add(waiting.pop())
                    places.add(place)
                    break
        return places

    def _repeated_imports(self, links: RowLinks, imports: Collection[Import]) -> set[int]:
        """One that was erased whole cannot be linked to. The file must then have nearly all of its rows."""
        linked = {
            one.id for one in imports if ((one.first_row <= links.earlier) & (links.earlier <= one.last_row)).any()
        }
        import_of = {key.row_id: key.import_id for key in self.keys.all()}
        digests = {digest for each in self.alike.values() for digest in each}
        seen = {key.row_id for digest in digests for key in self.keys.by_digest[digest] if key.strength}
        erased, in_file = Counter(import_of.values()), Counter(import_of[each] for each in seen | self.accounted_for)
        proved = {import_of[each] for each in self.accounted_for}
        return linked | {
            each
            for each in erased.keys() - {one.id for one in imports}
            if in_file[each] >= NEARLY_ALL * erased[each]
            and (linked or each in proved or (not self.others and len(self.alike) == erased[each]))
        }


def _proofs_in_other_answers(keys: ErasedKeys, content: RowContent, further: Sequence[Sequence[str]]) -> list[int]:
    """For a row whose answer to the first question is missing, or too short to tell whose it is."""
    proofs = list[int]()
    for columns in () if is_long(content.text) else further:
        cells = respelt(content.cells, columns)
        if is_long(text := "\n".join(cells.get(name, "") for name in columns)):
            proofs += keys.digests(RowContent("", text, {}), KeyStrength.PROOF)
    return proofs


def _content(part: Part, row: FileRow) -> RowContent:
    if isinstance(row, Record):
        return RowContent.of_document(row.id, row.text, row.meta)
    return RowContent.of_bare_row(part.layout, row.cells)
