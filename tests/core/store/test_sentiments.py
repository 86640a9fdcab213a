import numpy as np
import pytest
from corpus import add, ids_of

from rubricator.core.domain.sentiment import SENTIMENTS, Reading, Sentiment
from rubricator.core.domain.suggestion import Suggestion
from rubricator.core.store.current_labels import LabelledBy
from rubricator.core.store.machine_sentiments import ReadPair
from rubricator.core.store.schema import models
from rubricator.core.util.errors import RubricatorError

POSITIVE, NEGATIVE, NEUTRAL, MIXED = SENTIMENTS
REFUND, INVOICE, DELAY = "Billing/Refund", "Billing/Invoice", "Shipping/Delay"


def label(project, path):
    return min(ids_of(project, path))


def given(project):
    """People's sentiments that count. Reading one document must agree with reading all."""
    tree, found = project.tree(), project.sentiments.of_documents(None)
    assert found == {each: project.sentiments.of_documents([each])[each] for each in found}
    return {(each, tree.path(one)): said.given for each in found for one, said in found[each].items() if said.given}


def read(project, document_id, path, chances, text=None):
    text = text or project.documents.get(document_id).text
    pair = ReadPair(document_id, label(project, path), text, 7, Reading(np.ones(3, np.float32), (0, 4)))
    project.sentiments.machine.save([pair], np.array([chances], np.float32))


@pytest.fixture
def project(project):
    rows = [("Fast refund, wrong invoice", [REFUND, INVOICE]), ("Late", [DELAY]), ("late!", [DELAY]), ("Open", None)]
    add(project, [{"text": text} | ({"labels": labels} if labels else {}) for text, labels in rows])
    return project


def test_a_sentiment_can_be_undone_and_is_no_answer_about_labels(project):
    before = project.documents.last_answer_id(), project.documents.counts(), project.documents.answered_here(9)
    project.database.take_changes()
    for sentiment in (NEGATIVE, POSITIVE, POSITIVE):
        project.sentiments.give(1, {label(project, REFUND): sentiment})
    assert given(project) == {(1, REFUND): POSITIVE}
    assert (
        project.documents.last_answer_id(),
        project.documents.counts(),
        project.documents.answered_here(9),
    ) == before
    changed = project.database.take_changes()
    assert changed.sentiments and not changed.touches(1)
    assert project.journal.undo().description == "Set the sentiment of Billing/Refund in document 1"
    assert given(project) == {(1, REFUND): NEGATIVE}
    project.journal.undo()
    assert given(project) == {} and not project.sentiments.any()
    project.journal.redo()
    assert given(project) == {(1, REFUND): NEGATIVE}
    with pytest.raises(RubricatorError, match="label is no longer"):
        project.sentiments.give(1, {999: POSITIVE})


def test_it_counts_only_while_the_document_has_the_label(project):
    project.sentiments.give(4, {label(project, DELAY): NEUTRAL})
    assert given(project) == {}
    assert project.sentiments.of_labels(4, ids_of(project, DELAY)).given.tolist() == [SENTIMENTS.index(NEUTRAL)]
    for paths, expected in (([DELAY], {(4, DELAY): NEUTRAL}), ([REFUND], {}), ([DELAY], {(4, DELAY): NEUTRAL})):
        project.review(4, ids_of(project, *paths))
        assert given(project) == expected
    project.bulk.delete([4])
    assert given(project) == {}


def test_copies_follow_the_latest_sentiment_and_only_the_one_that_was_read_is_a_random_draw(project):
    delay = label(project, DELAY)
    project.sentiments.give(2, {delay: NEUTRAL}, drawn_at_random=[delay])
    project.sentiments.give(3, {delay: NEGATIVE})
    add(project, [{"id": "later", "text": "LATE", "labels": [DELAY]}])
    assert given(project) == {(each, DELAY): NEGATIVE for each in (2, 3, 5)}
    arrays = project.sentiments.arrays()
    assert arrays.documents[arrays.drawn_at_random].tolist() == [2]
    project.sentiments.give(2, {delay: NEUTRAL})
    assert set(given(project).values()) == {NEUTRAL}
    project.sentiments.give(5, {delay: None})
    assert given(project) == {}


@pytest.mark.parametrize(("other", "merged"), [(NEGATIVE, MIXED), (NEUTRAL, POSITIVE), (None, POSITIVE)])
def test_merged_labels_have_one_sentiment_that_covers_both(project, other, merged):
    project.sentiments.give(1, {label(project, REFUND): Sentiment.POSITIVE, label(project, INVOICE): other})
    before = given(project)
    project.labels.merge(label(project, REFUND), label(project, INVOICE))
    assert given(project) == {(1, INVOICE): merged}
    project.journal.undo()
    assert given(project) == before


def test_it_follows_a_label_that_is_moved_removed_or_split(project):
    delay = label(project, DELAY)
    project.sentiments.give(2, {delay: NEGATIVE})
    project.labels.move(delay, label(project, "Billing"))
    assert given(project)[2, "Billing/Delay"] == NEGATIVE
    project.labels.remove(delay)
    assert given(project)[2, "Billing"] == NEGATIVE
    project.labels.split(label(project, "Billing"), ["Early", "Late"])
    project.review(2, ids_of(project, "Billing/Late"))
    project.review(3, ids_of(project, "Billing/Late", "Billing/Early"))  # which of the two was meant is not known
    assert given(project) == {(2, "Billing/Late"): NEGATIVE}
    project.labels.remove(label(project, "Billing"), whole_branch=True)
    assert not project.sentiments.any()
    for _ in range(6):
        project.journal.undo()
    assert given(project)[2, DELAY] == NEGATIVE


def test_the_arrays_hold_peoples_labels_the_machines_and_those_suggested_where_nobody_decided(project):
    add(project, [{"id": name, "text": name} for name in ("by machine", "partly", "refused")])
    tree, (refund, delay) = project.tree(), (label(project, each) for each in (REFUND, DELAY))
    labels = {"label_ids": [each.id for each in tree], "parent_ids": [each.parent_id for each in tree]}
    with project.database.write() as connection:
        fields = {"id": "m", "number": 1, "created_at": "", "head": "", "recipe": "", "examples": 0, "entry_id": 0}
        connection.execute(models.insert().values(fields | labels))
    suggestion = Suggestion.ranked("m", dict.fromkeys(labels["label_ids"], 0.5), [refund])
    project.models.save_suggestions(project.models.all()[0], dict.fromkeys(range(1, 8), suggestion))
    project.bulk.replace_machine_labels({5: [delay]}, "")
    project.bulk.add_label([6], delay)
    project.bulk.answer_batch(refund, {7: None})
    project.review(3, ids_of(project, DELAY, "Shipping"))
    read(project, 4, REFUND, [0.1, 0.6, 0.3, 0])
    arrays = project.sentiments.arrays()
    person, machine, suggested = LabelledBy
    assert list(zip(arrays.documents, map(tree.path, arrays.labels), arrays.labelled_by, strict=True)) == [
        *((1, REFUND, person), (1, INVOICE, person), (2, DELAY, person), (3, DELAY, person)),
        *((4, REFUND, suggested), (5, DELAY, machine), (6, REFUND, suggested), (6, DELAY, person)),
    ]
    assert arrays.chances[4] == pytest.approx([0.1, 0.6, 0.3, 0], abs=1e-4)
    assert arrays.by_machine.tolist() == [-1] * 4 + [1] + [-1] * 3 and (arrays.given == -1).all()


def test_a_corrected_text_loses_its_reading_and_keeps_a_persons_sentiment(project):
    add(project, [{"id": "a", "text": "The parcel came three weeks late", "labels": [DELAY]}])
    read(project, 5, DELAY, [0, 1, 0, 0])
    project.sentiments.give(5, {label(project, DELAY): MIXED})
    keys = project.sentiments.arrays([5]).keys
    assert project.sentiments.machine.features(keys)[keys[0]].tolist() == [1, 1, 1]
    add(project, [{"id": "a", "text": "The parcel came three weeks later", "labels": [DELAY]}], treat_as="update")
    read(project, 5, DELAY, [0, 1, 0, 0], text="The parcel came three weeks late")  # it was being read meanwhile
    (said,) = project.sentiments.of_documents([5])[5].values()
    assert (said.given, said.by_machine) == (MIXED, None) and not project.sentiments.machine.features(keys)
