import random
from contextlib import suppress

import pytest
from corpus import add, contents, ids_of, messages

from rubricator.core.domain.documents import State
from rubricator.core.project import Project
from rubricator.core.util.errors import RubricatorError


def random_edit(project, chance):
    documents, labels = project.documents.ids(), [label.id for label in project.tree()]
    if len(labels) < 4:
        project.add_label(f"{chance.random()}/{chance.randint(0, 2)}")
        return
    if chance.random() < 0.5:
        with suppress(RubricatorError):  # such as moving a label under itself, which must then change nothing
            workbench_edit(project, chance, documents, labels)
        return
    kind = chance.choice(["import", "label"] + ["review", "review", "skip"] * bool(documents))
    if kind == "import":
        rows = messages(chance.randint(1, 6), seed=chance.randint(0, 2), labelled=chance.random() < 0.5)
        extra = chance.choice([{}, {"channel": chance.random()}, {"labels": [f"New/{chance.randint(0, 3)}"]}])
        add(project, [row | extra for row in rows], annotator=chance.choice([None, "colleague"]))
    elif kind == "label":
        project.add_label(f"{project.tree().path(chance.choice(labels))}/{chance.random()}", "more")
    elif kind == "skip":
        project.skip(chance.choice(documents))
    else:
        ticks = chance.sample(labels, chance.randint(0, 1 if project.single_label else 3))
        project.review(chance.choice(documents), frozenset(ticks), drawn_at_random=chance.random() < 0.2)


def workbench_edit(project, chance, documents, labels):
    (one, other), some = chance.sample(labels, 2), chance.sample(documents, chance.randint(0, len(documents)))
    verdicts = [None, frozenset(), frozenset([one]), frozenset([other])]
    edits = [
        lambda: project.labels.change(one, name=chance.choice(["Refund", "Delay", "1"]), colour=chance.randint(0, 8)),
        lambda: project.labels.add_all({("Billing", "Refund"): str(chance.random()), ("More", "1"): ""}, "tree.csv"),
        lambda: project.labels.move(one, chance.choice([other, None])),
        lambda: project.labels.merge(one, other),
        lambda: project.labels.remove(one, whole_branch=chance.random() < 0.5),
        lambda: project.bulk.add_label(some, one, replace_other=chance.random() < 0.5),
        lambda: project.bulk.remove_label(some, one),
        lambda: project.labels.change(one, guideline=chance.choice(["", "First line\nSecond line"])),
        lambda: project.labels.split(one, ["1", str(chance.random())]),
        lambda: project.labels.add_from_topics({("More", chance.choice("12")): some}),
        lambda: project.bulk.answer_batch(one, {each: chance.choice(verdicts) for each in some}),
        lambda: project.bulk.delete(some[:2]),
        lambda: some and project.review(some[0], frozenset([one]), with_copies=True),
        lambda: project.bulk.set_aside(some[:2], range(1, 30, 2)),
        lambda: some and project.mark(some[0], flagged=chance.random() < 0.5, note=chance.choice([None, "", "why?"])),
    ]
    chance.choice(edits)()


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_undo_and_redo_exactly_across_a_restart(new_project, seed):
    chance, project = random.Random(seed), new_project(single_label=seed % 3 == 0)
    history = [contents(project)]
    for _ in range(50):
        if chance.random() < 0.2 and project.journal.undo():
            history.pop()
            assert contents(project) == history[-1]
        else:
            before = project.journal.next_undo()
            random_edit(project, chance)
            if project.journal.next_undo() != before:
                history.append(contents(project))
            else:
                assert contents(project) == history[-1]
        tree = project.tree()
        assert len({(label.parent_id, label.colour) for label in tree}) == len(tree)
        assert not project.single_label or all(len(tree.most_specific(each.labels)) < 2 for each in project.documents)
    project.close()
    with Project.open(project.folder) as reopened:
        for expected in reversed(history[:-1]):
            assert reopened.journal.undo()
            assert contents(reopened) == expected
        assert reopened.journal.undo() is None
        for expected in history[1:]:
            assert reopened.journal.redo()
            assert contents(reopened) == expected


def test_the_journal_keeps_the_suggestion_that_was_on_screen(project):
    add(project, messages(1, labelled=False))
    project.review(1, ids_of(project, "Praise"), shown={"labels": [2]})
    entry = project.journal.next_undo()
    assert (entry.description, entry.document_id) == ("Label document m0-0", 1)
    assert project.documents.first_shown(10) == {1: {"labels": [2]}}


def test_a_label_added_later_is_unknown_for_finished_documents(project):
    add(project, messages(2, labelled=False))
    project.review(1, frozenset())
    late = project.add_label("Late")
    project.review(2, frozenset())
    first, second = project.documents
    assert first.state is State.REVIEWED
    assert first.review.unknown_labels(project.tree()) == {late.id}
    assert second.review.unknown_labels(project.tree()) == set()


def test_skipping_never_erases_a_decision(project):
    add(project, messages(1))
    project.skip(1)
    assert project.documents.get(1).labels == ids_of(project, "Billing/Refund")


def test_a_single_label_project_refuses_two(new_project):
    project = new_project(single_label=True)
    add(project, messages(1, labelled=False))
    with pytest.raises(RubricatorError, match="one label"):
        project.review(1, ids_of(project, "Praise", "Billing"))
    assert project.documents.get(1).state is State.UNSEEN
