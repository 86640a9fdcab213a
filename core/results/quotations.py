"""The documents that a report may quote, with what identifies a person masked."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from rubricator.core.domain.documents import Document
from rubricator.core.domain.filters import Filter, Order
from rubricator.core.privacy.masker import Masker, masked
from rubricator.core.project import Project
from rubricator.core.util.progress import Progress, Step, silent

_LABELS, _CHOICES, _LOOKED_AT = 30, 6, 60
_CHARACTERS, _LONGEST_DETAIL = 1200, 300


@dataclass(frozen=True)
class Quotation:
    label_id: int
    path: str
    question: str
    external_id: str  # for the person who chooses; the report leaves it out
    text: str
    is_labelled: bool  # by people, and not only suggested
    has_details: bool


def propose_quotations(
    project: Project, masker: Masker, progress: Progress = silent, without: Collection[str] = ()
) -> list[list[Quotation]]:
    """A few for each of the commonest labels. Those with nothing to mask come first, since masking can miss a name.

    `without` holds the ids of documents that are not to be quoted.
    """
    if not project.models.active():
        return []
    tree, counts = project.tree(), (project.documents.count_by_label(), project.documents.count_machine_labels())
    leaves = (label.id for label in tree if tree.is_leaf(label.id))
    commonest = sorted(leaves, key=lambda label_id: -sum(each.get(label_id, 0) for each in counts))[:_LABELS]

    question = project.questions.current().name

    def choices(label_id: int) -> Iterator[Quotation]:
        given = project.documents.matching(Filter(label=label_id, people_only=True))
        ids = given or project.documents.matching(Filter(suggested=label_id, order=Order.CONFIDENCE, descending=True))
        found = {each.id: each for each in project.documents.many(ids[:_LOOKED_AT])}
        refused = {each.text for each in found.values() if each.external_id in without}
        first_with_text: dict[str, Document] = {}
        for document in (found[each] for each in ids[:_LOOKED_AT] if each in found):
            if document.text not in refused:
                first_with_text.setdefault(document.text, document)
        chosen = list(first_with_text.values())[:_CHOICES]
        for each in chosen:
            text, has_details = _masked_opening(each, masker)
            yield Quotation(label_id, tree.path(label_id), question, each.external_id, text, bool(given), has_details)

    proposed = []
    for done, label_id in enumerate(commonest):
        progress(Step("Choosing quotations", done, len(commonest)))
        proposed.append(sorted(choices(label_id), key=lambda each: each.has_details))
    return list(filter(None, proposed))


def _masked_opening(document: Document, masker: Masker) -> tuple[str, bool]:
    """With whether it had details. It is cut only after it is searched, so that no half of an address is left."""
    found = masker.details(document.text[: _CHARACTERS + _LONGEST_DETAIL], document.meta)
    details = [each for each in found if each.start < _CHARACTERS]
    end = max([_CHARACTERS, *(each.end for each in details)])
    text = masked(document.text[:end], details) + "…" * (len(document.text) > end)
    return text, bool(details)
