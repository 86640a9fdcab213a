import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricator.core.domain.labels import MAX_DEPTH, Label, LabelTree, format_path, parse_path, path_key
from rubricator.core.formats.cells import join_labels, split_labels
from rubricator.core.util.errors import RubricatorError

NAMES = st.text("aB é中/>\\;|[]'\",#", min_size=1, max_size=6).map(lambda name: " ".join(name.split())).filter(bool)
PATHS = st.lists(NAMES, min_size=1, max_size=3).map(tuple)


@st.composite
def trees(draw):
    count = draw(st.integers(1, 15))
    parents = [draw(st.integers(0, number - 1)) or None for number in range(1, count + 1)]
    return LabelTree(Label(number, "", parent, f"n{number}") for number, parent in enumerate(parents, 1))


@given(PATHS)
def test_any_path_survives_being_written(path):
    assert parse_path(format_path(path)) == path


@given(st.lists(PATHS, max_size=4, unique_by=path_key))
def test_any_labels_survive_sharing_a_cell(paths):
    assert split_labels(join_labels(paths)) == tuple(paths)


@given(trees(), st.data())
def test_a_tree_is_consistent(tree, data):
    order = [label.id for label in tree]
    assert sorted(order) == list(range(1, len(tree) + 1))
    for label in tree:
        assert tree.find(parse_path(tree.path(label.id).upper())) == label
        assert all(order.index(ancestor) < order.index(label.id) for ancestor in tree.ancestors(label.id))
        assert all(label.id in tree.ancestors(below.id) for below in tree.descendants(label.id))
    chosen = data.draw(st.sets(st.sampled_from(order)))
    specific = tree.most_specific(chosen)
    assert tree.with_ancestors(specific) == tree.with_ancestors(chosen)
    assert not any(set(tree.ancestors(label_id)) & specific for label_id in specific)


@pytest.mark.parametrize("written", ["Billing/Refund", " Billing > Refund ", "/Billing//Refund/"])
def test_paths_as_people_write_them(written):
    assert parse_path(written) == ("Billing", "Refund")


def test_adding_a_label_adds_its_ancestors_and_refuses_a_twin(new_project):
    project = new_project(labels={})
    project.add_label("A/B/C")
    assert list(project.status()["labels"]) == ["A", "A/B", "A/B/C"]
    with pytest.raises(RubricatorError, match="already a label A/B"):
        project.add_label(" a / b ")
    with pytest.raises(RubricatorError, match="needs a name"):
        project.add_label(" / ")
    with pytest.raises(RubricatorError, match="levels deep"):
        project.add_label("x/" * (MAX_DEPTH + 1))


def test_an_undone_labels_id_is_never_used_again(project):
    undone = project.add_label("First")
    project.journal.undo()
    assert project.add_label("Second").id > undone.id
