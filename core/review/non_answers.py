"""Proposing the texts that are no answers, and setting them aside or bringing them back."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from rubricator.core.domain.copies import folded
from rubricator.core.domain.non_answers import LONGEST, is_non_answer
from rubricator.core.project import Project
from rubricator.core.store.stock_texts import stock_texts
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, silent

MOST_OTHERS = 100  # frequent texts that are listed, though they look like answers
# A setting: the newest document at each decision, with the journal entry that it stands and falls with.
_DECIDED = "non_answers_decided"


@dataclass
class StockText:
    """The documents that have one text, in any context and whatever its case or final punctuation."""

    text: str  # its commonest spelling
    present: list[int] = field(default_factory=list)
    set_aside: list[int] = field(default_factory=list)
    reviewed: int = 0  # by people
    is_proposed: bool = False

    @property
    def count(self) -> int:
        return len(self.present) + len(self.set_aside)

    @property
    def is_ticked(self) -> bool:
        return self.is_proposed or bool(self.set_aside)

    def summary(self) -> dict[str, Any]:
        counts = {"documents": self.count, "set_aside": len(self.set_aside), "reviewed": self.reviewed}
        return {"text": self.text, **counts, "proposed": self.is_proposed}


@dataclass(frozen=True)
class NonAnswers:
    texts: list[StockText]  # the ticked ones first, and then the commonest
    last_id: int  # the newest document that was looked at

    @property
    def proposed(self) -> list[StockText]:
        return [each for each in self.texts if each.is_proposed]

    @property
    def listed(self) -> list[StockText]:
        return self.texts[: sum(each.is_ticked for each in self.texts) + MOST_OTHERS]

    def named(self, text: str) -> StockText:
        for each in self.texts:
            if folded(each.text) == folded(text):
                return each
        raise RubricatorError(
            f"'{text}' is not a text that several documents have, nor one that looks like a non-answer."
        )


def find_non_answers(project: Project, progress: Progress = silent) -> NonAnswers:
    """A text is proposed if it is set aside elsewhere, or if it looks like a non-answer and nobody has kept it."""
    decided, last_id, found = _decided_up_to(project), project.documents.last_id(), dict[str, StockText]()
    spellings = stock_texts(project.database, LONGEST, lambda text: is_non_answer(folded(text)), progress)
    for text, ids, is_set_aside, reviewed in sorted(spellings, key=lambda each: -len(each.ids)):
        stock = found.setdefault(folded(text), StockText(text.strip()))
        (stock.set_aside if is_set_aside else stock.present).extend(ids)
        stock.reviewed += reviewed
    for key, each in found.items():
        each.is_proposed = bool(
            each.present and (each.set_aside or (min(each.present) > decided and is_non_answer(key)))
        )
    return NonAnswers(sorted(found.values(), key=lambda each: (not each.is_ticked, -each.count, each.text)), last_id)


def new_non_answers(project: Project, progress: Progress = silent) -> list[StockText]:
    """The proposal, unless no document has come since a person decided on it, or since there was none to make."""
    if project.documents.last_id() <= _decided_up_to(project):
        return []
    if not (found := find_non_answers(project, progress)).proposed:
        with suppress(RubricatorError):  # it only spares the next search
            _note_decided(project, found.last_id, 0)
    return found.proposed


def set_aside(
    project: Project, found: NonAnswers, ticked: Collection[StockText], progress: Progress = silent
) -> tuple[int, int]:
    """One edit, after which only those texts are set aside. Returns how many documents went, and how many came back."""
    chosen = {each.text for each in ticked}
    going = [one for each in ticked for one in each.present]
    coming = [one for each in found.texts if each.text not in chosen for one in each.set_aside]
    project.bulk.set_aside(going, coming, progress)
    _note_decided(project, found.last_id, project.documents.last_entry_id() if going or coming else 0)
    return len(going), len(coming)


def _note_decided(project: Project, last_id: int, entry_id: int) -> None:
    project.remember(_DECIDED, [*_decisions(project)[-9:], [last_id, entry_id]])


def _decided_up_to(project: Project) -> int:
    return max((last_id for last_id, _ in _decisions(project)), default=0)


def _decisions(project: Project) -> list[list[int]]:
    """Those before the first that was undone."""
    noted: list[list[int]] = project.setting(_DECIDED) or []
    in_effect = {0, *project.journal.in_effect([entry_id for _, entry_id in noted])}
    return list(takewhile(lambda each: each[1] in in_effect, noted))
