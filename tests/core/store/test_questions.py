"""Each question behaves as a project of its own would, whatever is done to the others."""

import random

import pytest
from questions import APRIL, BETTER, MARCH, WELL, answer, answers, import_survey, save, texts

from rubricator.core.domain.documents import State
from rubricator.core.domain.filters import Filter, Order, Show
from rubricator.core.domain.labels import parse_path
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.source import Source
from rubricator.core.io.importing import import_files
from rubricator.core.review.non_answers import find_non_answers
from rubricator.core.scoring.embedder import Embedder
from rubricator.core.store.backups import back_up, list_backups, restore
from rubricator.core.store.integrity import faults_in
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import silent

THEMES = {("Staff",): "", ("Food",): "", ("Waiting",): ""}


@pytest.fixture
def survey(new_project, tmp_path):
    first = new_project(labels=THEMES)
    return first, import_survey(first, tmp_path / "march.csv")


def seen(project):
    """All that a person could see of one question, with no id of the project's own."""
    documents, tree = project.documents, project.tree()
    named = {each.id: each.external_id for each in documents}

    def found(**wanted):
        return [named[each] for each in documents.matching(Filter(**wanted))]

    reviewed = {
        each.external_id: sorted(map(tree.path, each.review.unknown_labels(tree))) for each in documents if each.review
    }
    return (
        project.status(),
        answers(project),
        reviewed,
        [found(show=show) for show in Show],
        [found(order=order) for order in (Order.TEXT, Order.STATE, Order.LABELS)],
        [found(search="food"), found(label=next(iter(tree)).id)],
        [named[each] for each in (*documents.answered_here(9), *documents.sample(9), *documents.ids(State.UNSEEN))],
        [documents.any_marked(), documents.reviewed_since(0), bool(documents.last_answer_id())],
        sorted(named[each] for each in project.arrays.unfinished().tolist()),
        sorted(each.text for each in find_non_answers(project).texts),
        project.rows.counts(),
    )


def edit(project, chance):
    ids, tree = project.documents.ids(), project.tree()
    document, (label, other) = chance.choice(ids), chance.choices([each.id for each in tree], k=2)
    name = f"Label {chance.random():.6f}"
    return chance.choice(
        [
            lambda: project.review(document, frozenset([label]), with_copies=True),
            lambda: project.review(document, frozenset([other])),
            lambda: project.skip(document),
            lambda: project.mark(document, flagged=True),
            lambda: project.add_label(name),
            lambda: project.bulk.add_label(ids[:3], label),
            lambda: project.bulk.replace_machine_labels(dict.fromkeys(ids[-3:], (label,)), ""),
            lambda: len(tree) > 2 and label != other and project.labels.merge(label, other),
            lambda: len(ids) > 3 and project.bulk.set_aside([document]),
        ]
    )()


@pytest.mark.parametrize("seed", range(3))
def test_questions_behave_as_separate_projects_would(new_project, tmp_path, seed):
    file = save(tmp_path / "survey.csv", MARCH + APRIL)
    first = new_project(labels=THEMES)
    second = import_survey(first, file, MARCH + APRIL)
    first.questions.add("Urgency", single_label=True, labels=THEMES)
    together, apart = [first, second, first.question("urgency")], []
    for column, single_label in ((WELL, False), (BETTER, False), (WELL, True)):
        apart.append(new_project(labels=THEMES, single_label=single_label))
        import_files(apart[-1], [Source(file, ReadOptions((column,), id_column="Response ID"))])
    for each in (first, *apart):
        each.journal.forget_history()
    chance = random.Random(seed)
    for _ in range(30):
        place, step, draw = chance.randrange(3), chance.choice(["edit"] * 4 + ["undo", "undo", "redo"]), chance.random()
        for project in (together[place], apart[place]):
            edit(project, random.Random(draw)) if step == "edit" else getattr(project.journal, step)()
    for one, alone in zip(together, apart, strict=True):
        assert seen(one) == seen(alone)
    assert not faults_in(first.database, silent)


def test_a_row_that_is_blank_for_one_question_counts_for_the_other(survey):
    first, second = survey
    assert [each.name for each in first.questions.all()] == [WELL, BETTER]
    assert list(texts(first)) == ["R-1001", "R-1003", "R-1004", "R-1005"]
    assert list(texts(second)) == ["R-1001", "R-1002", "R-1004", "R-1005"]
    assert [(each.rows.counts().answered, each.rows.counts().blank) for each in survey] == [(4, 2), (4, 2)]
    assert [each.meta for each in second.documents][:2] == [
        {"Ward": "North", WELL: MARCH[0][2]},
        {"Ward": "North", WELL: ""},
    ]
    own, theirs = (each.tolist() for each in first.rows.partners(second))
    assert [first.documents.get(each).external_id for each in own] == ["R-1001", "R-1004", "R-1005"]
    assert [second.documents.get(each).external_id for each in theirs] == ["R-1001", "R-1004", "R-1005"]


def test_a_new_question_may_start_from_copies_of_anothers_labels(project):
    project.labels.change(next(iter(project.tree())).id, guideline="Use it sparingly.")
    project.questions.add("Second", labels_from="question 1")
    copied, tree = project.question("Second").tree(), project.tree()
    assert [(copied.path(each.id), each.description, each.guideline) for each in copied] == [
        (tree.path(each.id), each.description, each.guideline) for each in tree
    ]
    project.question("Second").labels.change(next(iter(copied)).id, name="Renamed")
    assert project.tree() is tree and not tree.find(parse_path("Renamed"))


def test_undo_passes_over_other_questions_but_keeps_an_import_in_its_place(survey):
    first, second = survey
    answer(first, "R-1001", "Staff")
    answer(second, "R-1001", "Waiting")
    assert first.journal.undo().description == "Label document R-1001"
    assert (answers(first), answers(second)) == ({}, {"R-1001": ["Waiting"]})
    with pytest.raises(RubricatorError, match=r"'What could be better\?' has been edited since"):
        first.journal.undo()
    second.journal.undo()
    assert first.journal.undo().description == "Import march.csv"
    assert len(first.questions.all()) == 1 and not first.rows.counts().rows
    first.journal.redo()
    for each in survey:
        each.journal.redo()
    assert (answers(first), answers(second)) == ({"R-1001": ["Staff"]}, {"R-1001": ["Waiting"]})


def test_a_removed_question_comes_back_whole(survey):
    first, second = survey
    answer(second, "R-1002", "Food")
    first.questions.remove(BETTER)
    with pytest.raises(RubricatorError, match="has no question"):
        first.question(BETTER)
    first.journal.undo()
    assert answers(first.question(BETTER)) == {"R-1002": ["Food"]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda questions: questions.add(" what went  WELL? "), "already a question"),
        (lambda questions: questions.add(" "), "needs a name"),
        (lambda questions: questions.add("Other", text=["Remarks"]), "no column 'Remarks'.*'Ward'"),
        (lambda questions: questions.rename(BETTER, WELL), "already a question"),
        (lambda questions: questions.remove(WELL), "first question"),
    ],
)
def test_a_refused_edit_to_the_questions_changes_nothing(survey, change, cause):
    project = survey[0]
    before = (project.questions.all(), project.journal.next_undo())
    with pytest.raises(RubricatorError, match=cause):
        change(project.questions)
    assert (project.questions.all(), project.journal.next_undo()) == before


def test_deleting_a_document_takes_its_row_from_every_question(survey):
    first, second = survey
    second.bulk.delete([each.id for each in second.documents.named(["R-1001", "R-1002"])])
    assert [list(texts(each)) for each in survey] == [["R-1003", "R-1004", "R-1005"], ["R-1004", "R-1005"]]
    assert [each.rows.counts().rows for each in survey] == [4, 4]
    first.journal.undo()
    assert [(len(texts(each)), each.rows.counts().rows) for each in survey] == [(4, 6), (4, 6)]


def test_a_second_question_over_the_same_texts_encodes_nothing(survey, encoder, monkeypatch):
    first = survey[0]
    made = Embedder(first, encoder).vectors(first.documents.ids())
    first.questions.add("Urgency")
    again = first.question("Urgency")
    monkeypatch.setattr(
        "rubricator.core.inference.state_cache.StateCache.encode", lambda _, new, *__: [1 / 0 for _ in new]
    )
    borrowed = Embedder(again, encoder).vectors(again.documents.ids())
    assert [each.tolist() for each in borrowed.values()] == [each.tolist() for each in made.values()]


def test_a_backup_holds_every_question(survey):
    first, second = survey
    answer(second, "R-1002", "Food")
    back_up(first.database.path, "format-0001")
    answer(second, "R-1001", "Waiting")
    first.close()
    restore(first.database.path, list_backups(first.database.path)[0])
    assert answers(first.question(BETTER)) == {"R-1002": ["Food"]}


def test_deleting_a_row_takes_its_non_answers_too_and_undo_leaves_them_aside(survey):
    for going, aside in (survey, survey[::-1]):
        aside.bulk.set_aside([aside.documents.named(["R-1004"])[0].id])
        before = aside.rows.counts()
        going.bulk.delete([going.documents.named(["R-1004"])[0].id])
        assert (aside.documents.count_set_aside(), len(aside.rows.ids())) == (0, 5)
        going.journal.undo()
        assert aside.rows.counts() == before and "R-1004" not in texts(aside)
        aside.journal.undo()
