"""Which answers, flags and notes were withdrawn, so that a merge can tell what is gone from what is news.

A contribution is one answer, one flagging, or one part of a note, and is known by the time when it was made. An edit
that withdraws it leaves a record, which counts how often that edit was done and taken back. A merge keeps the higher
count of each record. So no clocks are compared, and neither the order of merges nor their repetition plays a part.
"""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

from rubricator.core.domain.documents import Review

_BETWEEN_PARTS = re.compile(r"(?<!\S)\|(?!\S)")


class ContributionKind(StrEnum):
    ANSWER = "answer"
    FLAG = "flag"
    NOTE = "note"
    SENTIMENT = "sentiment"  # all that one annotator gave in a document


OF_ANNOTATORS = (ContributionKind.ANSWER, ContributionKind.SENTIMENT)  # they are recorded only once withdrawn


class Item(NamedTuple):
    """What is contributed. Several people may contribute the same flag or note, and it stays while one of them does."""

    kind: str
    key: str  # the annotator, or the digest of a note's part


FLAG = Item(ContributionKind.FLAG, "")


@dataclass(frozen=True)
class Contribution:
    """What one edit did to a contribution."""

    kind: str
    key: str
    made_at: str  # empty for a mark from an earlier format
    edited_at: str  # the same as `made_at` for the edit that made it
    turns: int = 0  # how often that edit has withdrawn or restored it
    displaced: dict[str, Any] | None = None  # the answer itself, while one from another copy has its annotator's place

    @property
    def item(self) -> Item:
        return Item(self.kind, self.key)

    @property
    def identity(self) -> tuple[str, str, str, str]:
        return self.kind, self.key, self.made_at, self.edited_at

    @property
    def withdraws(self) -> bool:
        return self.turns % 2 == 1


class Ledger:
    """The records of one document. An answer that was never withdrawn or displaced needs none."""

    def __init__(self, recorded: Iterable[Contribution] = ()) -> None:
        self.recorded = {each.identity: each for each in recorded}
        self._at_first = dict(self.recorded)

    def get(self, item: Item, made_at: str, edited_at: str) -> Contribution:
        return self.recorded.get((*item, made_at, edited_at)) or Contribution(*item, made_at, edited_at)

    def of_answer(self, review: Review) -> Contribution:
        return self.get(Item(ContributionKind.ANSWER, review.annotator), review.made_at, review.made_at)

    def withdrawals(self, item: Item) -> list[Contribution]:
        return [each for each in self.recorded.values() if each.item == item and each.withdraws]

    def is_withdrawn(self, made: Contribution) -> bool:
        return any(each.made_at == made.made_at for each in self.withdrawals(made.item))

    def in_force(self, item: Item) -> list[Contribution]:
        return [each for each in self._made(item) if not self.is_withdrawn(each)]

    def put(self, contribution: Contribution) -> None:
        self.recorded[contribution.identity] = contribution

    def turn(self, contribution: Contribution) -> None:
        self.put(replace(contribution, turns=contribution.turns + 1))

    def assume(self, marks: Iterable[Item]) -> None:
        """Marks from an earlier format have no record, and all copies take them to have been made at no time."""
        for item in marks:
            if not self._made(item):
                self.put(assumed := self.get(item, "", ""))
                self._at_first[assumed.identity] = assumed

    def learn(self, told: Iterable[Contribution]) -> None:
        for each in told:
            if (known := self.recorded.get(each.identity)) is None or each.turns > known.turns:
                self.put(each)
        for each in [each for each in self.recorded.values() if each.displaced and self.is_withdrawn(each)]:
            self.put(replace(each, displaced=None))

    def altered(self) -> list[Contribution]:
        """With all else that is known of the same items, which may only have been assumed so far."""
        items = {each.item for identity, each in self.recorded.items() if self._at_first.get(identity) != each}
        return [each for each in self.recorded.values() if each.item in items]

    def _made(self, item: Item) -> list[Contribution]:
        return [each for each in self.recorded.values() if each.item == item and each.edited_at == each.made_at]


def marks_of(flagged: bool, note: str) -> dict[Item, str]:
    """The flag and each part of the note, with its text. A digest names a part, so that a deleted note stays unread."""
    parts = filter(None, map(str.strip, _BETWEEN_PARTS.split(note)))
    found = {Item(ContributionKind.NOTE, hashlib.sha256(part.encode()).hexdigest()[:16]): part for part in parts}
    return found | ({FLAG: ""} if flagged else {})


def combined_marks(
    ledger: Ledger, own: tuple[bool, str], other: tuple[bool, str], told: Iterable[Contribution]
) -> tuple[bool, str]:
    """The flag and the note after a merge. The ledger learns what the other copy `told` of its marks."""
    ours, theirs, their_ledger = marks_of(*own), marks_of(*other), Ledger(told)
    ledger.assume(ours)
    their_ledger.assume(theirs)
    ledger.learn(their_ledger.recorded.values())
    kept = {item: text for item, text in (ours | theirs).items() if ledger.in_force(item)}
    parts = [item for item in kept if item != FLAG]
    for marks, (_, note) in ((ours, own), (theirs, other)):
        if marks.keys() - {FLAG} == set(parts):  # as it was written
            return FLAG in kept, note
    parts.sort(key=lambda item: min(each.made_at for each in ledger.in_force(item)))
    return FLAG in kept, " | ".join(kept[item] for item in parts)
