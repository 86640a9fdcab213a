"""Who decided each label of a document: a person who read it, a person in bulk, a model, or nobody yet.

People's decisions come first. A model decides only the labels that they left open.
"""

from dataclasses import replace
from enum import IntFlag, StrEnum, auto

from rubricator.core.domain.documents import MachineAnswer, Origin, Review, State
from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.suggestion import Suggestion

_NOBODY = Review("", State.REVIEWED, Origin.APP, 0)


class Status(IntFlag):
    """What the deciders of a document's labels come to. The store keeps it, so the values must stay."""

    READ = 1  # a person who read it decided some label
    BULK = 2  # a person decided some label in bulk
    MACHINE = 4  # a model decided some label
    UNFINISHED = 8  # people left some label open
    OPEN = 16  # and no model has decided it
    UNKNOWN = 32  # people's answer is silent on some label, even if it leaves no room for that one
    PERSONS_LABEL = 64
    MACHINE_LABEL = 128
    COPY = 256  # what was read was another document with the same text

    @property
    def source(self) -> "LabelSource | None":
        by_machine = Status.MACHINE_LABEL in self or (Status.MACHINE in self and Status.OPEN not in self)
        if not self & (Status.READ | Status.BULK):
            return LabelSource.MACHINE if by_machine else None
        place = 2 if by_machine else 1 if Status.UNFINISHED in self else 0
        return (IN_BULK if Status.BULK in self else _READ)[place]

    @property
    def no_label_fits(self) -> bool:
        return not self & (Status.OPEN | Status.PERSONS_LABEL | Status.MACHINE_LABEL)


UNTOUCHED = Status.UNFINISHED | Status.OPEN


class LabelSource(StrEnum):
    """Whose a document's labels are, in the words of the table that is given back."""

    PERSON = auto()
    PARTIAL = "person, partly reviewed"
    BOTH = "person and machine"
    BULK = "person, in bulk"
    BULK_PARTIAL = "person, in bulk, partly decided"
    BULK_BOTH = "person, in bulk, and machine"
    MACHINE = auto()
    SUGGESTION = auto()  # no decision; only a table shows it


_READ = (LabelSource.PERSON, LabelSource.PARTIAL, LabelSource.BOTH)
IN_BULK = (LabelSource.BULK, LabelSource.BULK_PARTIAL, LabelSource.BULK_BOTH)
BY_PEOPLE, PARTLY_DECIDED, MIXED = zip(_READ, IN_BULK, strict=True)


def status_of(review: Review | None, machine: MachineAnswer | None, tree: LabelTree, single_label: bool) -> Status:
    status, answer = Status(0), _answer(review)
    if answer:
        explicit, has_implicit = answer.yes | answer.no, bool(answer.newest_label_id) or not (answer.yes or answer.no)
        status |= Status.READ * bool(explicit - answer.in_bulk or (has_implicit and not answer.is_bulk))
        status |= Status.BULK * bool(answer.in_bulk or (has_implicit and answer.is_bulk))
        status |= Status.UNKNOWN * bool(answer.unknown_labels(tree)) | Status.PERSONS_LABEL * bool(answer.yes)
        status |= Status.COPY * (answer.origin is Origin.COPY)
        if not open_labels(answer, tree, single_label):
            return status
    if not machine:
        return status | UNTOUCHED
    is_open = bool(open_labels(with_machine(review, machine), tree, single_label))
    by_machine = Status.MACHINE | Status.MACHINE_LABEL * bool(machine.labels)
    return status | Status.UNFINISHED | by_machine | Status.OPEN * is_open


def open_labels(review: Review | None, tree: LabelTree, single_label: bool) -> frozenset[int]:
    """Those that can still be given without overruling the review. One label leaves room only for those under it."""
    answer = _answer(review) or _NOBODY
    if not (unknown := answer.unknown_labels(tree)):
        return unknown
    if single_label and answer.yes:
        unknown &= frozenset[int]().union(*map(tree.branch, tree.most_specific(answer.yes)))
    return unknown & tree.with_ancestors(filter(tree.is_leaf, unknown))


def bulk_labels(review: Review | None, tree: LabelTree) -> frozenset[int]:
    """Those that were given or refused in bulk."""
    if not (answer := _answer(review)) or not (answer.in_bulk or answer.is_bulk):
        return frozenset()
    found, stated = set(answer.in_bulk), tree.with_ancestors(answer.yes) | answer.no | answer.unknown_labels(tree)
    for label in (each for each in tree if each.id not in stated):
        follows_parent = label.id > answer.newest_label_id  # whose no it has, since that label was split
        if label.parent_id in found if follows_parent else answer.is_bulk:
            found.add(label.id)
    return frozenset(found)


def with_machine(review: Review | None, machine: MachineAnswer | None) -> Review:
    """People's decisions and the model's as one, for asking what is left. It is never stored."""
    answer = _answer(review) or _NOBODY
    if not machine:
        return answer
    unknown = frozenset(each for each in answer.unknown if each > machine.newest_label_id)
    newest_label_id = max(answer.newest_label_id, machine.newest_label_id)
    return replace(answer, yes=answer.yes | machine.labels, newest_label_id=newest_label_id, unknown=unknown)


def machine_answer_beside(
    machine: MachineAnswer | None, before: Review | None, after: Review | None, tree: LabelTree, single_label: bool
) -> MachineAnswer | None:
    """What is left of a model's answer once people's has changed from the one to the other."""
    if not (machine and (left := open_labels(after, tree, single_label))):
        return None
    labels, given = machine.labels & left, after.yes if after else frozenset()
    if machine.labels and not (labels or given):  # the model never said that no label fits
        return None
    never_asked = left - open_labels(before, tree, single_label)
    newest_label_id = min(machine.newest_label_id, min(never_asked, default=machine.newest_label_id + 1) - 1)
    return MachineAnswer(labels, newest_label_id) if labels or newest_label_id else None


def awaiting_sub_label(review: Review | None, tree: LabelTree) -> list[int]:
    """Its labels that were split after they were given."""
    if not (answer := _answer(review)):
        return []
    given = [each for each in tree.most_specific(answer.yes) if len(tree.children(each)) > 1]
    unsorted = answer.unknown_labels(tree) | answer.no if given else frozenset()
    return [each for each in given if all(child.id in unsorted for child in tree.children(each))]


def best_guess(
    suggestion: Suggestion, review: Review | None, tree: LabelTree, single_label: bool, *, needs_label: bool = False
) -> frozenset[int]:
    """The labels that the model adds to the review. With `needs_label`, it goes on to its next best after a refusal."""
    if not (answer := _answer(review)) or answer == _NOBODY:
        return frozenset(filter(tree.__contains__, suggestion.labels))
    left = open_labels(answer, tree, single_label)
    chosen = set(left.intersection(suggestion.labels))
    wanted = [tree.branch(each) for each in awaiting_sub_label(answer, tree)]
    if needs_label and answer.is_partial and not answer.yes and suggestion.labels:
        wanted.append(left)
    for among in wanted:
        scored = [each for each in among & left if tree.is_leaf(each) and each in suggestion.scores]
        if scored and chosen.isdisjoint(among):
            chosen.add(max(scored, key=suggestion.scores.__getitem__))
    return frozenset(chosen)


def _answer(review: Review | None) -> Review | None:
    return review if review and review.state is State.REVIEWED else None
