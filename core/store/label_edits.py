"""Adding labels to the tree."""

import uuid
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, replace

from sqlalchemy import Connection, insert, text

from rubricator.core.domain.labels import MAX_LABELS, Codebook, Label, LabelPath, LabelTree, free_colour, path_key
from rubricator.core.store import changes
from rubricator.core.store.imported_files import note_imported_files
from rubricator.core.store.journal import Edit
from rubricator.core.store.rows import next_id, read_tree
from rubricator.core.store.schema import label_replacements, labels
from rubricator.core.util.errors import RubricatorError


def ensure_labels(
    connection: Connection, edit: Edit, descriptions: Mapping[LabelPath, str], *, overwrite: bool = False
) -> LabelTree:
    """Adds the missing labels with their missing ancestors.

    A description, or a codebook's guideline, is given to a label that has none. With `overwrite`, it replaces one.
    """
    tree, guidelines = read_tree(connection), descriptions.guidelines if isinstance(descriptions, Codebook) else {}
    by_key = {path_key(tree.names(label.id)): label for label in tree}
    wanted = {key[:depth] for key in map(path_key, descriptions) for depth in range(1, len(key) + 1)}
    if (total := len(by_key.keys() | wanted)) > MAX_LABELS:
        raise RubricatorError(f"A project may have {MAX_LABELS:,} labels at most, and this would make {total:,}.")
    colours: dict[int | None, set[int]] = defaultdict(set)  # by parent
    for label in tree:
        colours[label.parent_id].add(label.colour)
    new_id = next_id(connection, labels)
    for path, description in descriptions.items():
        key = path_key(path)
        for depth, name in enumerate(path, 1):
            if key[:depth] not in by_key:
                parent_id = by_key[key[: depth - 1]].id if depth > 1 else None
                colours[parent_id].add(colour := free_colour(colours[parent_id], len(by_key)))
                by_key[key[:depth]] = Label(new_id, uuid.uuid4().hex, parent_id, name, colour=colour)
                new_id += 1
        if not by_key[key].description or (overwrite and description):
            by_key[key] = replace(by_key[key], description=description)
        if (guideline := guidelines.get(path)) and (overwrite or not by_key[key].guideline):
            by_key[key] = replace(by_key[key], guideline=guideline)
    after = LabelTree(by_key.values(), tree.replaced_by)
    edit.apply(connection, changes.labels_changed(tree, after))
    if isinstance(descriptions, Codebook) and descriptions.file:
        note_imported_files(connection, [descriptions.file])
    return after


def copy_tree(connection: Connection, edit: Edit, tree: LabelTree) -> None:
    """Gives a question with no labels copies of another's, which then go their own way."""
    ids = {old: new for new, old in enumerate(sorted(label.id for label in tree), next_id(connection, labels))}
    copies = (
        replace(label, id=ids[label.id], uid=uuid.uuid4().hex, parent_id=ids.get(label.parent_id or 0))
        for label in tree
    )
    edit.apply(connection, list(map(changes.label_added, copies)))


def adopt_tree(connection: Connection, tree: LabelTree, highest_id: int) -> None:
    """Gives a project with no labels those of another, ids and all, so that the other's models fit it.

    No later label gets an id up to `highest_id`, which such a model may know though the tree has lost it.
    """
    for label in tree:
        connection.execute(insert(labels).values(asdict(label)))
    for label_id, replacement_id in tree.replaced_by.items():
        connection.execute(insert(label_replacements).values(label_id=label_id, replacement_id=replacement_id))
    used = {"name": labels.name, "seq": max(highest_id, tree.newest_id, *tree.replaced_by, *tree.replaced_by.values())}
    connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), used)
    connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :seq)"), used)
