import random

import pytest
from corpus import add, contents, ids_of, messages, read_jsonl
from hypothesis import given
from hypothesis import strategies as st

from rubricator.core.domain.documents import State
from rubricator.core.domain.filters import Filter, Order, Show
from rubricator.core.formats.source import Source
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files
from rubricator.core.review.queues import Queue, QueueKind, plan_queue
from rubricator.core.scoring.scorer import score_backlog
from rubricator.core.search.document_search import find_documents
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import Cancelled

TEXTS = [
    "I don't want e-mail AND calls",
    "我的包裹还没到，请退款",
    "Café ＡＢＣ 😀 Straße",
    "C++ is not C",
    'plain c, with "quotes" and 100%',
    "שלום עולם",
]


@pytest.fixture
def texts(project):
    add(project, [{"id": f"n{number}", "text": text} for number, text in enumerate(TEXTS, 1)])
    return project


@pytest.fixture
def scored(project, trainer):
    add(project, messages(60, labelled=False))
    retrain(project, trainer)
    score_backlog(project)
    return project


def test_search_finds_words_in_any_script_and_ids_and_notes(texts):
    texts.mark(6, note="Ask Billing")
    expected = {
        "don't": [1], "E-MAIL AND": [1], "cal": [1], '"mail want"': [], '"want e-mail"': [1], "款": [2], "包裹": [2],
        "裹包": [], "cafe abc": [3], "😀": [3], "strasse": [3], "c++": [4], "100%": [5], "%": [5], '"': [5],
        "עולם": [6], "n4": [4], "billing": [6], "NOT": [4], "_": [],
    }  # fmt: skip
    assert {typed: find_documents(texts, Filter(search=typed)) for typed in expected} == expected


@given(typed=st.text(st.characters() | st.sampled_from('"*:^()-+ \0\ud800'), max_size=12))
def test_search_takes_any_typed_text(texts, typed):
    assert set(find_documents(texts, Filter(search=typed))) <= set(range(1, 7))


def test_an_import_that_is_undone_for_good_leaves_the_index(texts):
    assert find_documents(texts, Filter(search="calls")) == [1]
    texts.journal.undo()
    add(texts, [{"text": "other calls"}])
    assert find_documents(texts, Filter(search="calls")) == [7]
    with texts.database.read() as connection:
        assert connection.exec_driver_sql("SELECT rowid FROM search_index('calls')").all() == [(7,)]


def test_filters_and_orders(project):
    sizes = ["10", 9, "", 2.5, "9"]
    rows = [
        row | {'a "size"': size, "Über": "JA" if size else True} for row, size in zip(messages(5), sizes, strict=True)
    ]
    add(project, [*rows, {"text": rows[0]["text"]}, {"text": "zzz"}])
    project.skip(7)
    project.review(5, frozenset(), drawn_at_random=True)
    project.mark(2, flagged=True)
    (billing,) = ids_of(project, "Billing")
    for wanted, expected in [
        (Filter(label=billing), [1, 2]),
        (Filter(show=Show.UNSEEN), [6]),
        (Filter(show=Show.SKIPPED), [7]),
        (Filter(show=Show.NO_LABEL), [5]),
        (Filter(show=Show.RANDOM), [5]),
        (Filter(show=Show.FLAGGED, label=billing), [2]),
        (Filter(show=Show.DUPLICATES), [1, 6]),
        (Filter(column='a "size"', value="9", whole_value=True), [2, 5]),
        (Filter(column='a "size"', value="", whole_value=True), [3, 6, 7]),
        (Filter(column="Über", value="TRU"), [3]),
        (Filter(order=Order.COLUMN, order_column='a "size"'), [4, 2, 5, 1, 3, 6, 7]),
        (Filter(order=Order.LABELS), [4, 3, 2, 1, 5, 6, 7]),
        (Filter(descending=True), [7, 6, 5, 4, 3, 2, 1]),
    ]:
        assert find_documents(project, wanted) == expected, wanted
    assert project.copies.sizes([1, 2, 6]) == {1: 2, 2: 1, 6: 2}


def test_filters_on_what_the_model_says(scored):
    (refund,), (praise,) = ids_of(scored, "Billing/Refund"), ids_of(scored, "Praise")
    refunds = list(range(1, 61, 5))
    assert find_documents(scored, Filter(suggested=refund)) == refunds
    assert sorted(find_documents(scored, Filter(like=1))[:12]) == refunds
    suggestions = scored.models.suggestions(range(1, 61))
    by_confidence = sorted(suggestions, key=lambda each: suggestions[each].confidence)
    middle = suggestions[by_confidence[30]].confidence
    assert find_documents(scored, Filter(least_confidence=middle, order=Order.CONFIDENCE)) == by_confidence[30:]
    scored.labels.merge(refund, praise)
    assert len(find_documents(scored, Filter(suggested=praise))) == 24


def test_bulk_edits_add_and_never_overwrite(scored):
    (praise,), (billing,) = ids_of(scored, "Praise"), ids_of(scored, "Billing")
    scored.review(1, ids_of(scored, "Billing/Invoice"))
    assert scored.bulk.add_label([1, 2], praise) == 2
    assert scored.journal.next_undo().description == "Add Praise to 2 documents"
    first, second = scored.documents.many([1, 2])
    assert (first.labels, first.review.unknown_labels(scored.tree())) == (
        ids_of(scored, "Billing/Invoice", "Praise"),
        set(),
    )
    assert billing in second.review.unknown_labels(scored.tree())
    assert scored.bulk.accept_suggestions([1, 3]) == 1
    assert scored.documents.get(3).labels == ids_of(scored, "Shipping/Delay")
    assert scored.bulk.remove_label([1, 2, 3], billing) == 1
    assert scored.bulk.remove_label([1, 2, 3], praise) == 2
    assert [(each.state, each.labels) for each in scored.documents.many([1, 2])] == [
        ("reviewed", set()),
        ("unseen", set()),
    ]


def test_a_cancelled_bulk_edit_changes_nothing(project):
    add(project, messages(600))
    before = contents(project)

    def cancel_half_way(step):
        if step.done:
            raise Cancelled

    with pytest.raises(Cancelled):
        project.bulk.delete(project.documents.ids(), cancel_half_way)
    assert contents(project) == before


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_an_export_of_some_documents_carries_their_marks(texts, new_project, tmp_path, name):
    texts.mark(2, flagged=True, note="=why")
    texts.review(4, frozenset(), drawn_at_random=True)
    assert export_file(texts, tmp_path / name, document_ids=[4, 2]) == 2
    other = new_project()
    import_files(other, [Source(tmp_path / name)])
    first, second = other.documents
    assert (first.flagged, first.note, first.meta, second.flagged, second.review.drawn_at_random) == (
        True,
        "=why",
        {},
        False,
        True,
    )
    export_file(texts, tmp_path / "plain.jsonl", document_ids=[1])
    assert list(read_jsonl(tmp_path / "plain.jsonl")[0]) == ["id", "text", "labels", "machine_labels", "state", "meta"]


def ids_in(plan):
    return [pick.document_id for pick in plan.picks]


def test_the_default_queue_spreads_and_draws_every_fifth_at_random(scored):
    plan = plan_queue(scored, Queue(), 12, position=2, chance=random.Random(0))
    assert [place for place, pick in enumerate(plan.picks) if pick.drawn_at_random] == [2, 7]
    assert (len(set(ids_in(plan))), plan.left) == (12, 60)
    chosen = [pick.document_id for pick in plan.picks if not pick.drawn_at_random]
    assert len({each % 5 for each in chosen[:5]}) == 5  # one of each topic


def test_it_then_turns_to_the_uncertain_and_serves_no_copies_in_a_row(project, trainer):
    torn = ["refund late", "refund late", "late refund", "thanks broken"]
    add(project, messages(50) + messages(30, seed=1, labelled=False) + [{"text": text} for text in torn])
    retrain(project, trainer)
    score_backlog(project)
    first = ids_in(plan_queue(project, Queue(), 4))
    assert 84 in first and len({81, 82, 83} & set(first)) == 1


def test_with_nothing_scored_every_document_is_a_random_draw(texts):
    plan = plan_queue(texts, Queue(), 25, ahead=[1])
    assert sorted(ids_in(plan)) == [2, 3, 4, 5, 6] and all(pick.drawn_at_random for pick in plan.picks)


def test_the_other_queues(scored):
    (delay,) = ids_of(scored, "Shipping/Delay")
    scored.skip(3)
    scored.review(4, frozenset())
    scored.mark(4, flagged=True)
    suggestions = scored.models.suggestions(scored.documents.ids(State.UNSEEN))
    surest = max(suggestions, key=lambda each: suggestions[each].confidence)
    assert ids_in(plan_queue(scored, Queue(QueueKind.FILE), 4, ahead=[59])) == [60, 1, 2, 5]
    assert ids_in(plan_queue(scored, Queue(QueueKind.CONFIDENT), 1)) == [surest]
    assert sorted(ids_in(plan_queue(scored, Queue(QueueKind.LABEL, delay), 11))) == list(range(8, 61, 5))
    assert ids_in(plan_queue(scored, Queue(QueueKind.SKIPPED), 9)) == [3]
    assert ids_in(plan_queue(scored, Queue(QueueKind.FLAGGED), 9)) == [4]
    assert ids_in(plan_queue(scored, Queue(QueueKind.FLAGGED), 9, passed={4})) == []


@pytest.mark.parametrize("single_label", [False, True])
def test_no_bulk_edit_loses_an_earlier_answer(new_project, single_label):
    project = new_project(single_label=single_label)
    add(project, [{"text": "same", "label": "Billing"}, {"text": "same"}, {"text": "same"}, {"text": "other"}])
    (refund,), (praise,) = ids_of(project, "Billing/Refund"), ids_of(project, "Praise")
    project.bulk.add_label([1], refund)
    project.bulk.remove_label([1], refund)
    assert project.review(2, frozenset([refund]), with_copies=True) == 2
    assert [each.labels for each in project.documents.many([1, 3])] == [ids_of(project, "Billing"), {refund}]
    project.bulk.add_label([4], praise)
    project.labels.remove(praise)
    assert project.documents.get(4).state == ("reviewed" if single_label else "unseen")
    project.journal.undo()
    assert project.documents.get(4).labels == {praise}
