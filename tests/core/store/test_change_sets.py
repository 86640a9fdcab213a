import pytest
from corpus import add, ids_of, messages

from rubricator.core.domain.change_set import MOST_LISTED, ChangeSet
from rubricator.core.project import Project
from rubricator.core.util.errors import RubricatorError


@pytest.fixture
def filled(project):
    add(project, messages(MOST_LISTED + 20, labelled=False))
    assert project.database.take_changes().added_documents
    return project


def praise(project):
    return min(ids_of(project, "Praise"))


@pytest.mark.parametrize(
    ("edit", "changed"),
    [
        (lambda p: p.review(3, {praise(p)}), ChangeSet(documents=frozenset({3}))),
        (lambda p: p.mark(4, flagged=True), ChangeSet(documents=frozenset({4}))),
        (lambda p: p.bulk.delete([5, 6]), ChangeSet(documents=frozenset({5, 6}))),
        (lambda p: p.bulk.add_label(p.documents.ids(), praise(p)), ChangeSet(many_documents=True)),
        (lambda p: p.add_label("Other"), ChangeSet(labels=True)),
    ],
    ids=["review", "flag", "delete", "bulk", "label"],
)
def test_an_edit_and_its_redo_report_the_same_change_once(filled, edit, changed):
    edit(filled)
    assert filled.database.take_changes() == changed
    assert not filled.database.take_changes()
    filled.journal.undo()
    assert filled.database.take_changes()
    filled.journal.redo()
    assert filled.database.take_changes() == changed


def test_a_refused_edit_reports_nothing_and_another_program_s_is_noticed(filled):
    with pytest.raises(RubricatorError):
        filled.add_label("Praise")
    assert not filled.database.take_changes()
    with Project.open(filled.folder) as other:
        other.skip(1)
    assert filled.database.take_changes() == ChangeSet(outside=True)
