"""Changing the label tree without losing a decision: renaming, moving, merging and removing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import CompoundSelect, Connection, func, select, union

from rubricator.core.domain.deciders import Status
from rubricator.core.domain.documents import State
from rubricator.core.domain.label_words import MAX_PHRASES, with_words, with_words_of, words_of
from rubricator.core.domain.labels import (
    MAX_DEPTH,
    Label,
    LabelPath,
    LabelTree,
    checked_guideline,
    checked_name,
    checked_path,
    format_path,
    path_key,
    with_distinct_colours,
)
from rubricator.core.domain.reshaping import (
    Reshaping,
    carried_over,
    machine_answer_carried_over,
    merging,
    moving,
    refuse_twin,
    removing,
)
from rubricator.core.store import changes
from rubricator.core.store.database import Database
from rubricator.core.store.id_arrays import among
from rubricator.core.store.journal import Edit
from rubricator.core.store.label_edits import ensure_labels
from rubricator.core.store.review_edits import answer_changes
from rubricator.core.store.rows import (
    PRESENT,
    PRESENT_BY_ID,
    of_own_document,
    read_documents,
    read_reviews,
    read_setting,
    read_tree,
)
from rubricator.core.store.schema import decisions, documents, machine_answers, machine_labels, reviews, seeds
from rubricator.core.store.sentiment_edits import carry_sentiments_over
from rubricator.core.store.statuses import ids_having, reviews_alike
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import Progress, in_steps, silent


class TreeEdits:
    """Each method is one journal entry. Those that return a number say how many documents they touched."""

    def __init__(self, database: Database, annotator: str) -> None:
        self._database = database
        self._annotator = annotator

    def change(
        self,
        label_id: int,
        *,
        name: str | None = None,
        description: str | None = None,
        colour: int | None = None,
        guideline: str | None = None,
        words: Mapping[str, bool | None] | None = None,
    ) -> None:
        """A sibling that had that colour gets another. `words` says which phrases are evidence; None forgets one."""
        with self._database.write() as connection:
            tree = read_tree(connection)
            old = new = tree.require(label_id)
            if name is not None:
                new = replace(new, name=checked_name(name))
                refuse_twin(tree, new)
            if description is not None:
                new = replace(new, description=description.strip())
            if colour is not None:
                new = replace(new, colour=colour)
            if guideline is not None:
                new = replace(new, guideline=checked_guideline(guideline))
            new = with_words(new, words or {})
            if len(words_of(new)) > max(MAX_PHRASES, len(words_of(old))):
                raise RubricatorError(f"A label may have {MAX_PHRASES} marked words at most.")
            edit = Edit(self._annotator, _describe_change(old, new, tree.path(label_id)))
            after = with_distinct_colours(LabelTree([*tree, new]), keeping=label_id) if new != old else tree
            edit.apply(connection, changes.labels_changed(tree, after))

    def add_all(self, descriptions: Mapping[LabelPath, str], source_name: str) -> int:
        """Returns how many are new. A description, or a codebook's guideline, replaces the one that a label had."""
        with self._database.write() as connection:
            before, edit = read_tree(connection), Edit(self._annotator, f"Import labels from {source_name}")
            return len(ensure_labels(connection, edit, descriptions, overwrite=True)) - len(before)

    def add_from_topics(self, topics: Mapping[LabelPath, Sequence[int]]) -> list[int]:
        """Returns the labels. The documents become their seeds, and get no answer."""
        what = f"the label {format_path(*topics)}" if len(topics) == 1 else f"{len(topics):,} labels"
        edit = Edit(self._annotator, f"Make {what} from {'a topic' if len(topics) == 1 else 'topics'}")
        with self._database.write() as connection:
            tree = ensure_labels(connection, edit, dict.fromkeys(topics, ""))
            made = {label.id: ids for path, ids in topics.items() if (label := tree.find(path))}
            had: dict[int, list[int]] = dict(connection.execute(select(seeds)).all())
            grown = {each: [*had.get(each, ()), *ids] for each, ids in made.items() if ids}
            edit.apply(connection, [changes.seeds_changed(each, had.get(each), ids) for each, ids in grown.items()])
        return list(made)

    def split(self, label_id: int, names: Sequence[str]) -> list[int]:
        """Gives the label those children, and returns them. Its documents keep it until they are sorted."""
        wanted = {path_key((name,)): name for name in map(checked_name, names)}
        with self._database.write() as connection:
            tree = read_tree(connection)
            parent, path = tree.names(tree.require(label_id).id), tree.path(label_id)
            children = [checked_path([*parent, name]) for name in wanted.values()]
            if len(wanted) < len(names) or not names:
                raise RubricatorError(f"Give each sub-label of {path} a name of its own.")
            if taken := next(filter(None, map(tree.find, children)), None):
                raise RubricatorError(f"There is already a label {tree.path(taken.id)}.")
            after = ensure_labels(connection, Edit(self._annotator, f"Split {path}"), dict.fromkeys(children, ""))
        return [label.id for label in after if label.id not in tree]

    def seeds(self) -> dict[int, list[int]]:
        """By label, the documents of the topics that it was made from, and that labels merged into it were."""
        found: dict[int, list[int]] = {}
        with self._database.read() as connection:
            tree = read_tree(connection)
            for label_id, document_ids in connection.execute(select(seeds)):
                if replacement := tree.replacement(label_id):
                    found.setdefault(replacement, []).extend(document_ids)
        return found

    def move(self, label_id: int, parent_id: int | None, progress: Progress = silent) -> int:
        with self._database.write_alone("an edit to the labels") as connection:
            return self._reshape(connection, moving(read_tree(connection), label_id, parent_id), progress)

    def merge(self, label_id: int, into_id: int, progress: Progress = silent) -> int:
        with self._database.write_alone("an edit to the labels") as connection:
            return self._reshape(connection, merging(read_tree(connection), label_id, into_id), progress)

    def remove(self, label_id: int, *, whole_branch: bool = False, progress: Progress = silent) -> int:
        with self._database.write_alone("an edit to the labels") as connection:
            return self._reshape(connection, removing(read_tree(connection), label_id, whole_branch), progress)

    def carriers(self, label_ids: Collection[int]) -> int:
        """How many documents anyone, or the machine, gave one of these labels."""
        return self._database.scalar(select(func.count()).where(PRESENT, documents.c.id.in_(_carrying(label_ids)))) or 0

    def count_touched(self, plan: Reshaping) -> int:
        """How many documents it would change."""
        with self._database.read() as connection:
            return _count_touched(connection, plan)

    def _reshape(self, connection: Connection, plan: Reshaping, progress: Progress) -> int:
        before, after = plan.before, plan.after
        if any(len(after.ancestors(label.id)) >= MAX_DEPTH for label in after):
            raise RubricatorError(f"A label may be {MAX_DEPTH} levels deep at most, and that would go deeper.")
        if not (displaced := plan.displaced):
            return 0
        edit = Edit(self._annotator, plan.description)
        edit.begin(connection)
        touched, single_label = _count_touched(connection, plan), read_setting(connection, "single_label")
        involved = [*displaced, *plan.same_meaning.values()]
        concerned = union(
            select(decisions.c.document_id).where(decisions.c.label_id.in_(involved)),
            select(reviews.c.document_id).where(reviews.c.newest_label_id < before.newest_id, of_own_document(reviews)),
            select(machine_labels.c.document_id).where(machine_labels.c.label_id.in_(displaced)),
            select(machine_answers.c.document_id).where(
                machine_answers.c.newest_label_id < max([0, *plan.same_meaning]), of_own_document(machine_answers)
            ),
        )
        for some in in_steps(connection.scalars(concerned).all(), plan.description, progress):
            made = [
                changes.review_changed(document_id, review, carried)
                for (document_id, _), review in read_reviews(connection, some).items()
                if (carried := carried_over(review, plan, single_label)) != review
            ]
            for document in read_documents(connection, documents.c.id.in_(some), deleted_too=True):
                machine = machine_answer_carried_over(document, plan, single_label)
                made += changes.machine_answer_changed(document, machine)
            edit.apply(connection, made)
            # A single label's decision may have been a document's whole review.
            is_reviewed = documents.c.id.in_(some) & (documents.c.state == State.REVIEWED)
            emptied = [
                (document, None)
                for document in read_documents(connection, is_reviewed)
                if (own := document.review) and not (own.newest_label_id or own.yes or own.no)
            ]
            edit.apply(connection, answer_changes(connection, edit, self._annotator, emptied))
        carry_sentiments_over(connection, edit, plan)
        inherited = [
            with_words_of(after[kept], [before[gone] for gone, into in plan.same_meaning.items() if into == kept])
            for kept in set(plan.same_meaning.values())
        ]
        final = with_distinct_colours(LabelTree([*after, *inherited], after.replaced_by))
        moved = changes.labels_changed(before, final)
        removed = [changes.label_removed(before[label_id]) for label_id in reversed(plan.gone)]
        replaced_by = [
            changes.label_replaced(gone, after.replaced_by[gone]) for gone in plan.gone if gone in after.replaced_by
        ]
        edit.apply(connection, moved + removed + replaced_by)
        return touched


def _describe_change(old: Label, new: Label, path: str) -> str:
    if new.name != old.name:
        return f"Rename {path} to {new.name}"
    if new.description != old.description:
        return f"Describe {path}"
    if new.guideline != old.guideline:
        return f"Edit the guideline of {path}"
    marked = words_of(new).items() - words_of(old).items()
    if len(marked) == 1:
        ((phrase, is_evidence),) = marked
        return f"Mark “{phrase}” as {'' if is_evidence else 'no '}evidence for {path}"
    return f"Edit the words of {path}" if words_of(new) != words_of(old) else f"Recolour {path}"


def _carrying(label_ids: Collection[int]) -> CompoundSelect[Any]:
    return union(
        select(decisions.c.document_id).where(decisions.c.label_id.in_(label_ids), decisions.c.value == "yes"),
        select(machine_labels.c.document_id).where(machine_labels.c.label_id.in_(label_ids)),
    )


def _count_touched(connection: Connection, plan: Reshaping) -> int:
    """The documents that carry a displaced label, and those that lose a no because two labels become one."""
    touched, merged = set(connection.scalars(_carrying(plan.displaced))), plan.same_meaning
    partly_known = connection.scalars(ids_having(Status.UNKNOWN)).all() if merged else ()
    for review, ids in reviews_alike(connection, partly_known).items():
        unknown, given = review.unknown_labels(plan.before), plan.before.with_ancestors(review.yes)
        for gone, replacement in merged.items():
            if (gone in unknown) != (replacement in unknown) and replacement not in given:
                touched.update(ids)
    return connection.scalar(select(func.count()).where(PRESENT_BY_ID, among(documents.c.id, list(touched)))) or 0
