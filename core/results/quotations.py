"""A few typical documents for each label, with what identifies a person masked."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rubricator.core.analysis.similarity import unit
from rubricator.core.domain.documents import Document
from rubricator.core.estimation.unfamiliar import shuffled
from rubricator.core.privacy.masker import Masker, masked
from rubricator.core.project import Project
from rubricator.core.redaction.masked_cells import CellMasker
from rubricator.core.results.column_kinds import ColumnKinds
from rubricator.core.results.counts import Results
from rubricator.core.results.tables import ResultTable
from rubricator.core.store.id_arrays import Ids
from rubricator.core.util.progress import Progress, Step, silent

_SHOWN = 3  # for each label, and as many again to swap them for
_LOOKED_AT, _MASKED = 120, 9  # of a label's documents
_CHARACTERS, _LONGEST_DETAIL = 600, 300
_READABLE = (60, 300)  # characters
# What is taken from a document's likeness to its label's others, which is a cosine.
_FOR_LENGTH, _FOR_FURTHER_LABEL = 0.25, 0.05


@dataclass(frozen=True)
class Quotation:
    label_id: int
    path: str
    question: str
    external_id: str  # for the person who chooses; the report leaves it out
    text: str
    by_people: bool  # or else the model gave it that label
    has_details: bool
    cells: tuple[tuple[str, str], ...]  # the columns that were picked, with their masked values

    @property
    def source(self) -> str:
        parts = [f"{name}: {value}" for name, value in self.cells if value]
        return " · ".join([*parts, *["labelled by the model"] * (not self.by_people)])


def propose_quotations(
    project: Project,
    results: Results,
    masker: Masker,
    columns: Sequence[str] = (),
    without: Collection[str] = (),
    progress: Progress = silent,
) -> list[list[Quotation]]:
    """Each list is one place for a quotation, with its first choice first. No text is in two of them.

    The largest label comes first. `without` holds the ids of documents that are not to be quoted.
    """
    tree, labels = results.tree, list(results.tree)
    question, cells = project.questions.current().name, CellMasker(project, masker)
    columns = [name for name in columns if name in project.documents.indexed_columns()]
    categories = set(ColumnKinds.of(project, progress).categories if columns else ())

    def cell(document: Document, name: str) -> str:
        if name in categories and not masker.masks_whole(name):  # as a cross-table's heading has it
            return masker.mask_category(_cell_text(document.meta.get(name)))
        return _cell_text(cells.cell(name, document.meta.get(name), document.meta))

    ranked, refused = dict[int, list[Quotation]](), set[str]()
    for done, (at, documents, by_people) in enumerate(_most_typical(project, results)):
        progress(Step("Choosing quotations", done, len(results.largest_leaves)))
        refused |= {_masked_opening(each, masker)[0] for each in documents if each.external_id in without}
        ranked[at] = []
        for each in documents[: _MASKED + len(without)]:
            text, has_details = _masked_opening(each, masker)
            own = tuple((name, cell(each, name)) for name in columns)
            found = (each.external_id, text, each.id in by_people, has_details, own)
            ranked[at].append(Quotation(labels[at].id, tree.path(labels[at].id), question, *found))
        ranked[at].sort(key=lambda each: (not each.by_people, each.has_details))  # masking can miss a name
    taken, used = {at: list[Quotation]() for at in ranked}, set(map(_key, refused))
    for _ in range(2 * _SHOWN):
        for at in reversed(ranked):  # a rare label has the fewest to choose from
            if chosen := next((each for each in ranked[at] if _key(each.text) not in used), None):
                used.add(_key(chosen.text))
                taken[at].append(chosen)
    return [own[place::_SHOWN] for own in taken.values() for place in range(min(_SHOWN, len(own)))]


def quotations_table(quotations: Sequence[Quotation]) -> ResultTable:
    columns = [name for name, _ in quotations[0].cells] if quotations else []
    rows = [
        [each.path, each.text, *(value for _, value in each.cells), "people" if each.by_people else "the model"]
        for each in quotations
    ]
    return ResultTable("Quotations", ["Label", "Quotation", *columns, "Labelled by"], rows)


def _most_typical(project: Project, results: Results) -> Iterator[tuple[int, list[Document], set[int]]]:
    """For each leaf, its place, its documents in order, and those of them that people gave it to."""
    given, guessed = results.by_people.tocsc(), results.by_machine.tocsc()
    carried = np.diff((results.by_people + results.by_machine).indptr)
    is_covered, encoded = np.isin(np.arange(len(carried)), results.ids), project.vectors.sample(500)
    encoder = project.vectors.encoder_of(encoded[0]) if encoded else None
    usual = project.vectors.many(encoded, encoder).values()
    centre = sum(usual) / (len(usual) + 1)

    def some(ids: Ids, most: int) -> list[int]:
        return list(shuffled(ids[is_covered[ids]].astype(np.int64), most).tolist())

    for at in results.largest_leaves:
        by_people = some(given[:, [at]].indices, _LOOKED_AT)
        ids = list({*by_people, *some(guessed[:, [at]].indices, _LOOKED_AT // 2)})
        vectors = {each: unit(vector - centre) for each, vector in project.vectors.many(ids, encoder).items()}
        typical = unit(np.sum(list(vectors.values()), 0)) if vectors else np.zeros(0)
        ranks = {}
        for each in (documents := project.documents.many(ids)):
            length = max(1, len(each.text))
            awkward = abs(np.log(length / np.clip(length, *_READABLE)))
            likeness = float(vectors[each.id] @ typical) if each.id in vectors else 0
            fit = likeness - _FOR_LENGTH * awkward - _FOR_FURTHER_LABEL * carried[each.id]
            ranks[each.id] = (each.id not in by_people, -fit, each.id)
        first_with_text: dict[str, Document] = {}
        for each in sorted(documents, key=lambda each: ranks[each.id]):
            first_with_text.setdefault(_key(each.text), each)
        copies = [each for each in documents if first_with_text[_key(each.text)] is not each]
        yield at, [*first_with_text.values(), *copies], set(by_people)


def _key(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold())) or text


def _cell_text(value: object) -> str:
    """A date is given without the midnight that a workbook adds to it."""
    written = "" if value is None else str(value)
    return " ".join(written.removesuffix("T00:00:00").removesuffix(" 00:00:00").split())[: _READABLE[1]]


def _masked_opening(document: Document, masker: Masker) -> tuple[str, bool]:
    """With whether it had details. It is cut only after it is searched, so that no half of an address is left."""
    found = masker.details(document.text[: _CHARACTERS + _LONGEST_DETAIL], document.meta)
    details = [each for each in found if each.start < _CHARACTERS]
    end = max([_CHARACTERS, *(each.end for each in details)])
    text = masked(document.text[:end], details) + "…" * (len(document.text) > end)
    return text, bool(details)
