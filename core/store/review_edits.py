"""Finishing or skipping a document."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from rubricator.core.documents import Origin, Review, State
from rubricator.core.errors import RubricatorError
from rubricator.core.store import changes
from rubricator.core.store.journal import Edit
from rubricator.core.store.rows import read_documents, read_reviews, read_setting, read_tree
from rubricator.core.store.schema import documents


def review_document(
    connection: Connection,
    annotator: str,
    document_id: int,
    yes: frozenset[int] | None,
    shown: dict[str, Any] | None,
    horizon: int | None = None,
) -> None:
    """Every label outside `yes` becomes a no. None skips the document, unless it is already reviewed."""
    tree = read_tree(connection)
    found = read_documents(connection, documents.c.id == document_id)
    if not found:
        raise RubricatorError("That document is no longer in the project.")
    document = found[0]
    if yes is None:
        if document.state is not State.UNSEEN:
            return
        review = Review(annotator, State.SKIPPED, Origin.APP, entry_id=0)
    else:
        if not all(label_id in tree for label_id in yes):
            raise RubricatorError("One of the ticked labels is no longer in the project.")
        if read_setting(connection, "single_label") and len(tree.most_specific(yes)) > 1:
            raise RubricatorError("This project takes one label a document.")
        review = Review(annotator, State.REVIEWED, Origin.APP, 0, tree.newest_id if horizon is None else horizon, yes)
    if document.review and replace(document.review, entry_id=0) == review:
        return
    edit = Edit(annotator, f"{'Skip' if yes is None else 'Label'} document {document.external_id}", document_id, shown)
    review = replace(review, entry_id=edit.begin(connection))
    earlier = read_reviews(connection, [document_id]).get((document_id, annotator))
    made = [changes.review_changed(document_id, earlier, review), changes.review_stands(document, review)]
    if document.machine_labels and yes is not None:
        made.append(changes.machine_labels_changed(document, frozenset()))
    edit.apply(connection, made)
