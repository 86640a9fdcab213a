"""Giving sentiments. They are no answers about labels, so no review, status or count changes with them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection, select

from rubricator.core.domain.reshaping import Reshaping
from rubricator.core.domain.sentiment import Sentiment
from rubricator.core.domain.sentiment_answers import GivenSentiment, SentimentAnswer, inheritor
from rubricator.core.store import changes
from rubricator.core.store.changes import Change
from rubricator.core.store.current_labels import current_labels
from rubricator.core.store.database import chunks
from rubricator.core.store.id_arrays import among
from rubricator.core.store.journal import Edit
from rubricator.core.store.pair_keys import parted
from rubricator.core.store.rows import PRESENT_BY_ID, read_documents, read_tree
from rubricator.core.store.schema import documents, sentiments
from rubricator.core.util.errors import RubricatorError

Answers = dict[int, dict[str, SentimentAnswer]]  # by document and annotator


def read_sentiment_answers(connection: Connection, document_ids: Sequence[int]) -> Answers:
    return _answers(connection, among(sentiments.c.document_id, document_ids))


def documents_with_sentiments(connection: Connection) -> list[int]:
    own = sentiments.c.label_id.in_([label.id for label in read_tree(connection)])
    return list(connection.scalars(select(documents.c.id).join(sentiments).where(own, PRESENT_BY_ID).distinct()))


def give_sentiments(
    connection: Connection,
    annotator: str,
    document_id: int,
    wanted: Mapping[int, Sentiment | None],
    drawn_at_random: Collection[int] = (),
    edit: Edit | None = None,
) -> None:
    """None takes the annotator's sentiment away, from the document's copies too."""
    tree, found = read_tree(connection), read_documents(connection, documents.c.id == document_id)
    if not found:
        raise RubricatorError("That document is no longer in the project.")
    paths = [tree.path(tree.require(label_id).id) for label_id in wanted]
    what = f"sentiment of {paths[0]}" if len(paths) == 1 else "sentiments"
    edit = edit or Edit(annotator, f"Set the {what} in document {found[0].external_id}", document_id)
    key = select(documents.c.copy_key).where(documents.c.id == document_id).correlate(None).scalar_subquery()
    held = _answers(connection, sentiments.c.document_id.in_(select(documents.c.id).where(documents.c.copy_key == key)))
    mine = held[document_id].get(annotator)
    own = dict(mine.by_label) if mine else {}
    for label_id, sentiment in wanted.items():
        said = [each.by_label[label_id] for one in held.values() for each in one.values() if label_id in each.by_label]
        before = own.pop(label_id, None)
        if sentiment is not None:
            drawn = label_id in drawn_at_random or bool(before and before.drawn_at_random)
            is_same = before and before.drawn_at_random == drawn and {each.sentiment for each in said} == {sentiment}
            own[label_id] = (
                before if before and is_same else GivenSentiment(sentiment, drawn, False, edit.begin(connection))
            )
    made = answer_change(connection, edit, document_id, annotator, mine, own)
    cleared = {label_id for label_id, sentiment in wanted.items() if sentiment is None}
    for copy_id in held.keys() - {document_id} if cleared else ():
        if answer := held[copy_id].get(annotator):
            left = {each: given for each, given in answer.by_label.items() if given.imported or each not in cleared}
            made += answer_change(connection, edit, copy_id, annotator, answer, left)
    edit.apply(connection, made)


def require_labels(connection: Connection, document_id: int, label_ids: Collection[int]) -> None:
    """For a file, where a sentiment that would not count is a mistake."""
    tree, current = read_tree(connection), parted(current_labels(connection, [document_id])[0])[1].tolist()
    for label_id in (each for each in label_ids if each not in current and not inheritor(each, current, tree)):
        had = f"Its labels are {', '.join(map(tree.path, current))}." if current else "It has no label."
        raise RubricatorError(f"It gives a sentiment for {tree.path(label_id)}, which the document lacks. {had}")


def answer_change(
    connection: Connection,
    edit: Edit,
    document_id: int,
    annotator: str,
    before: SentimentAnswer | None,
    by_label: Mapping[int, GivenSentiment],
) -> list[Change]:
    """None at all, if the annotator has given just those."""
    if by_label == (before.by_label if before else {}):
        return []
    after = SentimentAnswer(annotator, edit.made_at(connection), by_label)
    return [changes.sentiments_changed(document_id, before, after)]


def carry_sentiments_over(connection: Connection, edit: Edit, plan: Reshaping) -> None:
    """Those of merged or removed labels, before the labels go."""
    concerned = select(sentiments.c.document_id).where(sentiments.c.label_id.in_(plan.gone)).distinct()
    for some in chunks(connection.scalars(concerned).all()):
        made = [
            changes.sentiments_changed(document_id, answer, carried)
            for document_id, answers in read_sentiment_answers(connection, some).items()
            for answer in answers.values()
            if (carried := answer.relabelled(plan.after.replacement)) != answer
        ]
        edit.apply(connection, made)


def _answers(connection: Connection, condition: ColumnElement[bool]) -> Answers:
    found: Answers = defaultdict(dict)
    for row in connection.execute(select(sentiments).where(condition)):
        given = GivenSentiment(Sentiment(row.sentiment), row.drawn_at_random, row.imported, row.entry_id)
        answer = found[row.document_id].get(row.annotator) or SentimentAnswer(row.annotator, row.made_at, {})
        found[row.document_id][row.annotator] = replace(answer, by_label={**answer.by_label, row.label_id: given})
    return found
