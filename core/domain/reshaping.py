"""What moving, merging or removing a label does to the tree and to each review."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from rubricator.core.domain.deciders import bulk_labels, machine_answer_beside, with_machine
from rubricator.core.domain.documents import Document, MachineAnswer, Review, State
from rubricator.core.domain.labels import Label, LabelTree, path_key
from rubricator.core.util.errors import RubricatorError


@dataclass(frozen=True)
class Reshaping:
    """A change of the tree's shape, worked out and not yet made."""

    description: str
    before: LabelTree
    after: LabelTree
    same_meaning: Mapping[int, int]  # a label that was merged, and the one that it was merged into

    @property
    def displaced(self) -> list[int]:
        """Those that go, or get another path."""
        before, after = self.before, self.after
        return [each.id for each in before if each.id not in after or before.names(each.id) != after.names(each.id)]

    @property
    def gone(self) -> list[int]:
        return [label.id for label in self.before if label.id not in self.after]


def moving(tree: LabelTree, label_id: int, parent_id: int | None) -> Reshaping:
    moved = replace(tree.require(label_id), parent_id=parent_id)
    if parent_id is not None and tree.require(parent_id).id in tree.branch(label_id):
        raise RubricatorError(f"{tree.path(label_id)} cannot be moved under itself.")
    refuse_twin(tree, moved)
    place = f"under {tree.path(parent_id)}" if parent_id else "to the top"
    return Reshaping(f"Move {tree.path(label_id)} {place}", tree, LabelTree([*tree, moved], tree.replaced_by), {})


def merging(tree: LabelTree, label_id: int, into_id: int) -> Reshaping:
    """Its children go under the other label."""
    if tree.require(into_id).id in tree.branch(tree.require(label_id).id):
        raise RubricatorError(f"{tree.path(label_id)} cannot be merged into itself or a label under it.")
    after, twins = _dissolved(tree, label_id, into_id)
    description = f"Merge {tree.path(label_id)} into {tree.path(into_id)}"
    return Reshaping(description, tree, after, {label_id: into_id} | twins)


def removing(tree: LabelTree, label_id: int, whole_branch: bool = False) -> Reshaping:
    """Its documents keep the parent that it implied, and its children move up, unless they go too."""
    parent_id = tree.require(label_id).parent_id
    twins: dict[int, int] = {}
    if whole_branch:
        gone = tree.branch(label_id)
        replaced_by = dict.fromkeys(gone, parent_id) if parent_id else {}
        after = LabelTree((label for label in tree if label.id not in gone), {**tree.replaced_by, **replaced_by})
    else:
        after, twins = _dissolved(tree, label_id, parent_id)
    return Reshaping(f"Remove {tree.path(label_id)}", tree, after, twins)


def _dissolved(tree: LabelTree, label_id: int, replacement_id: int | None) -> tuple[LabelTree, dict[int, int]]:
    """The tree with that label's children under its replacement, and those that merged with a namesake there."""
    kept, twins = {label.id: label for label in tree}, {}

    def dissolve(gone_id: int, into_id: int | None) -> None:
        del kept[gone_id]
        for child in [label for label in kept.values() if label.parent_id == gone_id]:
            moved = replace(child, parent_id=into_id)
            if twin := twin_among(kept.values(), moved):
                twins[child.id] = twin.id
                dissolve(child.id, twin.id)
            else:
                kept[child.id] = moved

    dissolve(label_id, replacement_id)
    replaced_by = {label_id: replacement_id} if replacement_id else {}
    return LabelTree(kept.values(), {**tree.replaced_by, **twins, **replaced_by}), twins


def carried_over(review: Review, plan: Reshaping, single_label: bool) -> Review:
    """Merged labels mean the same: a yes to either is a yes, and it takes a no to both to make a no."""
    if review.state is not State.REVIEWED:
        return review
    before, after = plan.before, plan.after
    # With one label a document, a stated ancestor would become a second label once its descendant has moved away.
    given = before.most_specific(review.yes) if single_label else review.yes
    kept = frozenset(each for each in given if each in after)
    implied = after.with_ancestors(kept)
    yes = kept | (after.replacements(given) - implied)
    if yes == given:
        yes = review.yes if before.with_ancestors(given) == implied else yes
    was_unknown, given_now = review.unknown_labels(before), after.with_ancestors(yes)
    merged = {replacement for gone, replacement in plan.same_meaning.items() if gone in was_unknown}
    unknown = frozenset(each for each in was_unknown | merged if each in after) - given_now
    no = frozenset(each for each in review.no if each in after) - unknown - yes
    carried = replace(review, yes=yes, no=no, unknown=review.unknown & unknown)
    # What a review leaves unsaid follows the tree's shape, so whatever the new shape would change is now said.
    if missing := unknown - carried.unknown_labels(after):
        carried = replace(carried, unknown=carried.unknown | missing)
    while extra := carried.unknown_labels(after) - unknown - before.with_ancestors(review.yes):
        carried = replace(carried, no=carried.no | extra)
    in_bulk = bulk_labels(review, before)
    read = after.replacements(review.yes - in_bulk)
    return replace(carried, in_bulk=(after.replacements(review.yes & in_bulk) & yes) - read | (carried.no & in_bulk))


def machine_answer_carried_over(document: Document, plan: Reshaping, single_label: bool) -> MachineAnswer | None:
    """A merged label is open if nobody had decided one of the two."""
    if not (machine := document.machine):
        return None
    undecided = with_machine(document.review, machine).unknown_labels(plan.before)
    reopened = (replacement for gone, replacement in plan.same_meaning.items() if gone in undecided)
    newest_label_id = min(machine.newest_label_id, min(reopened, default=machine.newest_label_id + 1) - 1)
    labels = plan.after.most_specific(plan.after.replacements(machine.labels))
    if machine.labels and not (labels or document.labels):
        return None
    review = document.review and carried_over(document.review, plan, single_label)
    return machine_answer_beside(MachineAnswer(labels, newest_label_id), review, review, plan.after, single_label)


def twin_among(others: Iterable[Label], label: Label) -> Label | None:
    siblings = (each for each in others if each.parent_id == label.parent_id and each.id != label.id)
    key = path_key((label.name,))
    return next((each for each in siblings if path_key((each.name,)) == key), None)


def refuse_twin(tree: LabelTree, label: Label) -> None:
    if twin := twin_among(tree.children(label.parent_id), label):
        raise RubricatorError(f"There is already a label {tree.path(twin.id)}. To make the two one, merge them.")
