import json
import random

import pytest
from corpus import PATHS, add, contents, ids_of, messages

from rubricator.core.analysis.phrase_candidates import PhraseFinder
from rubricator.core.analysis.phrases import PhraseIndex
from rubricator.core.discovery.corpus_map import map_corpus
from rubricator.core.discovery.topic_draft import Scope, TopicDraft
from rubricator.core.discovery.topic_finder import NoTopics, TopicFinder
from rubricator.core.domain.filters import Filter
from rubricator.core.inference.predicting import load_predictor
from rubricator.core.scoring.embedder import Embedder
from rubricator.core.search.document_search import find_documents
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.retrain import retrain
from rubricator.core.training.snapshot import snapshot
from rubricator.core.util.errors import RubricatorError

SUBJECTS = list(PATHS)


def subjects_of(topic):
    return {SUBJECTS[(each - 1) % len(SUBJECTS)] for each in topic.document_ids}


@pytest.fixture
def bare(new_project):
    return new_project(labels=None, single_label=True)


@pytest.fixture
def finder(bare, encoder):
    return TopicFinder(bare, Embedder(bare, encoder))


@pytest.fixture
def draft(bare, finder):
    add(bare, messages(100, labelled=False))
    return finder.propose(Scope(), 5)


def test_topics_are_the_subjects_and_nothing_is_stored(draft, bare):
    assert sorted(map(sorted, map(subjects_of, draft.topics))) == [[each] for each in sorted(SUBJECTS)]
    assert sorted(each for topic in draft.topics for each in topic.document_ids) == list(range(1, 101))
    assert all(topic.group and topic.phrases for topic in draft.topics)
    assert not bare.tree() and not bare.documents.counts().reviewed
    assert TopicDraft.from_json(json.loads(json.dumps(draft.as_json()))) == draft


@pytest.mark.parametrize("count", [1, 2, 37, 100])
def test_there_are_as_many_topics_as_asked_for_each_with_its_own_name(draft, finder, count):
    assert len({topic.name.casefold() for topic in finder.propose(Scope(), count).topics}) == count


def test_a_sample_stands_for_the_whole_corpus(draft, finder):
    sampled = finder.propose(Scope(), 5, sample=50)
    assert sampled.is_sample and sampled.size(sampled.topics) == 100
    assert sum(len(topic.document_ids) for topic in sampled.topics) == 50


@pytest.mark.parametrize(
    ("texts", "said"),
    [
        ([], "no documents"),
        (["refund", "late", "thanks"], "has 3 documents"),
        (["my order is late"] * 40, "too much alike"),
        ([f"my order {number} is late and slow and overdue today" for number in range(40)], "too much alike"),
    ],
)
def test_too_few_or_alike_documents_get_a_sentence(bare, finder, texts, said):
    if texts:
        add(bare, [{"id": str(number), "text": text} for number, text in enumerate(texts)])
    with pytest.raises(NoTopics, match=said):
        finder.propose(Scope())


def test_labels_from_topics_suggest_from_their_documents_whatever_their_names(draft, bare, trainer):
    for number, topic in enumerate(draft.topics):
        draft = draft.renamed(topic, f"x{number}")
    before = contents(bare)
    made = bare.labels.add_from_topics(draft.as_labels(draft.topics, bare.tree()))
    model = retrain(bare, trainer)
    assert (model.examples, bare.documents.counts().reviewed) == (0, 0)
    predictions = load_predictor(bare.models_folder / model.id).predict([row["text"] for row in messages(20, seed=5)])
    meaning = dict(zip(made, map(subjects_of, draft.topics), strict=True))
    assert [meaning[each.suggestion.labels[0]] for each in predictions] == [{each} for each in SUBJECTS * 4]
    bare.journal.undo()
    assert contents(bare) == before


def test_an_answer_overrules_a_seed(draft, bare):
    first, second, *_ = bare.labels.add_from_topics(draft.as_labels(draft.topics, bare.tree()))
    document_id = draft.topics[0].document_ids[0]
    assert (document_id, [first]) in [(each.document_id, each.yes) for each in snapshot(bare, TrainOptions()).seeds]
    bare.review(document_id, frozenset([second]))
    assert document_id not in [each.document_id for each in snapshot(bare, TrainOptions()).seeds]


def test_merging_and_splitting_lose_no_document(draft, finder):
    one, other, *_ = draft.topics
    merged = draft.merged(one, other)
    (both,) = set(merged.topics) - set(draft.topics)
    halves = set(finder.split(merged, both).topics) - set(merged.topics)
    assert {frozenset(each.document_ids) for each in halves} == {frozenset(each.document_ids) for each in (one, other)}
    with pytest.raises(RubricatorError, match="already named"):
        draft.renamed(one, other.name.upper())


def test_topics_inside_a_label_go_under_it(project, encoder):
    add(project, [row | {"labels": [row["labels"][0].split("/")[0]]} for row in messages(100)])
    (shipping,) = ids_of(project, "Shipping")
    draft = TopicFinder(project, Embedder(project, encoder)).propose(Scope(under=shipping), 2)
    assert sorted(map(sorted, map(subjects_of, draft.topics))) == [["damage"], ["delay"]]
    assert {path[:-1] for path in draft.as_labels(draft.topics, project.tree())} == {("Shipping",)}


def test_a_new_subject_is_found_among_the_unplaced(bare, finder):
    rows = messages(200)
    add(bare, [row | {"labels": []} if number >= 100 or number % 5 == 3 else row for number, row in enumerate(rows)])
    (topic,) = finder.propose(Scope(unplaced=True), 1).topics
    new = [each for each in topic.document_ids if each % 5 == 4]
    assert len(new) == 40 and len(topic.document_ids) <= 50


def test_the_map_and_likeness_need_no_model(draft, bare):
    assert len(map_corpus(bare).points) == 100
    assert {each % 5 for each in find_documents(bare, Filter(like=1))[:10]} == {1}


@pytest.mark.parametrize(
    ("phrase", "other", "joint"),
    [("Exchange rate", "lost card", " "), ("обменный курс", "потеря карты", " "), ("汇率查询", "银行卡丢", "")],
)
def test_key_phrases_are_kept_as_written_in_any_script(phrase, other, joint):
    chance, index = random.Random(0), PhraseIndex(PhraseFinder(["en"]))
    noise = ["aa", "bb", "cc", "dd", "ee", "ff"] if joint else list("天地人山水火")
    for each in (phrase, other):
        index.add_cluster([joint.join([chance.choice(noise), each, chance.choice(noise)]) for _ in range(40)], 40)
    assert index.best([0], 3)[0].written == phrase


@pytest.mark.parametrize(("one", "other"), [("cash withdrawal", "withdrawals"), ("ATMs", "ATM's")])
def test_a_name_does_not_say_one_word_twice(one, other):
    stems = PhraseFinder(["en"]).stems
    assert stems(one) & stems(other) and not stems(one) & stems("card with a fee")


@pytest.mark.parametrize(
    ("language", "text", "kept", "lost"),
    [
        ("en", "There were not enough staff", "not enough staff", "enough staff"),
        ("en", "I can’t fault it", "can't fault", "fault"),
        ("en", "They did not answer, see https://example.org", "did not answer", "https"),
        ("de", "Das Essen war nicht gut", "nicht gut", "Das Essen"),
    ],
)
def test_a_phrase_keeps_its_negation_and_follows_the_language(language, text, kept, lost):
    found = PhraseFinder([language]).phrases(text)
    assert kept in found and lost not in found


def test_a_repeated_text_is_a_topic_of_its_own_and_leaves_the_others_alone(bare, finder):
    add(
        bare,
        messages(100, labelled=False) + [{"id": f"r{n}", "text": "Did not answer" + "." * (n % 2)} for n in range(90)],
    )
    *others, repeated = finder.propose(Scope(), 6).topics
    assert (repeated.name, repeated.group, len(repeated.document_ids)) == ("Did not answer", "", 90)
    assert sorted(map(sorted, map(subjects_of, others))) == [[each] for each in sorted(SUBJECTS)]


def find_with_a_comment_on_two_subjects(project, encoder):
    """It is document 101."""
    both = {"id": "both", "text": "my order is late and slow and overdue and waiting, but thanks lovely great"}
    add(project, [*messages(100, labelled=False), both])
    finder = TopicFinder(project, Embedder(project, encoder))
    draft = finder.propose(Scope(), 5)
    return (
        finder,
        draft,
        sorted((each for each in draft.topics if 101 in each.document_ids), key=lambda each: each.second_ids),
    )


def test_a_comment_is_in_the_topics_of_its_clauses(new_project, encoder):
    finder, draft, (main, second) = find_with_a_comment_on_two_subjects(new_project(labels=None), encoder)
    assert [SUBJECTS[(each.document_ids[0] - 1) % 5] for each in (main, second)] == ["delay", "praise"]
    assert (main.second_ids, second.second_ids) == ((), (101,)) and 101 in set(main.seeds) & set(second.seeds)
    assert (draft.size([main]), draft.size([second]), draft.size([main, second])) == (21, 21, 41)
    assert TopicDraft.from_json(json.loads(json.dumps(draft.as_json()))) == draft
    (merged,) = set(draft.merged(main, second).topics) - set(draft.topics)
    assert (len(merged.document_ids), merged.second_ids) == (41, ())
    halves = set(finder.split(draft, second).topics) - set(draft.topics)
    assert sorted(each.second_ids for each in halves) == [(), (101,)]


def test_in_a_single_label_project_a_comment_has_one_topic(bare, encoder):
    assert len(find_with_a_comment_on_two_subjects(bare, encoder)[2]) == 1


def test_only_the_topic_that_a_label_was_made_from_counts_as_made(draft, bare, finder):
    first, second, *_ = made = bare.labels.add_from_topics(draft.as_labels(draft.topics, bare.tree()))
    assert list(draft.labels_made(bare.labels.seeds()).values()) == made
    assert len(finder.split(draft, draft.topics[0]).labels_made(bare.labels.seeds())) == 4
    bare.labels.merge(first, second)
    assert list(draft.labels_made(bare.labels.seeds()).values())[:2] == [second, second]


def test_a_renamed_group_keeps_its_place(draft):
    assert draft.groups[1:] and draft.group_renamed(draft.groups[0], "Another").groups == ["Another", *draft.groups[1:]]


def test_a_group_s_name_can_change_its_case_alone(draft):
    group = draft.groups[0]
    assert group.upper() in draft.group_renamed(group, group.upper()).groups
