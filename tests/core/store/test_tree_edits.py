import pytest
from corpus import add, contents, ids_of, messages

from rubricator.core.domain.labels import MAX_DEPTH
from rubricator.core.formats.label_file import read_label_file, write_label_file
from rubricator.core.scoring.scorer import score_backlog
from rubricator.core.search.label_lookup import LabelFinder
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import Cancelled, RubricatorError


def id_of(project, path):
    (label_id,) = ids_of(project, path)
    return label_id


def given(project):
    tree = project.tree()
    return [sorted(map(tree.path, document.labels)) for document in project.documents]


def paths(project):
    tree = project.tree()
    return [tree.path(label.id) for label in tree]


def test_renaming_and_moving_touch_no_decision(project):
    add(project, messages(5))
    before = list(project.documents)
    project.labels.change(id_of(project, "Billing"), name=" Money /  in ")
    assert project.labels.move(id_of(project, "Shipping"), id_of(project, "Praise")) == 2
    assert list(project.documents) == before
    assert given(project)[1:3] == [["Money \\/ in/Invoice"], ["Praise/Shipping/Delay"]]


def test_a_merge_takes_every_annotators_decisions_and_joins_namesakes(project):
    rows = [{"text": "a", "labels": ["Shipping/Refund", "Billing/Refund"]}, {"text": "b", "labels": ["Shipping"]}]
    add(project, [*rows, {"text": "c", "labels": ["Shipping/Delay"]}])
    add(project, [{"text": "c", "labels": ["Shipping/Refund"]}], annotator="colleague")
    assert project.labels.merge(id_of(project, "Shipping"), id_of(project, "Billing")) == 3
    assert given(project) == [["Billing/Refund"], ["Billing"], ["Billing/Delay"]]
    assert paths(project) == [
        "Billing",
        "Billing/Refund",
        "Billing/Invoice",
        "Billing/Delay",
        "Billing/Damage",
        "Praise",
    ]
    assert project.labels.carriers(ids_of(project, "Billing/Refund")) == 2


@pytest.mark.parametrize("into_the_newer", [False, True])
def test_a_merged_label_is_unknown_if_either_of_the_two_was(project, into_the_newer):
    add(project, messages(1))
    old, new = id_of(project, "Praise"), project.add_label("Thanks").id
    assert project.labels.merge(*((old, new) if into_the_newer else (new, old))) == 1
    assert project.documents.get(1).review.unknown_labels(project.tree()) == {new if into_the_newer else old}


def test_a_removed_labels_documents_keep_its_parent_and_its_children_move_up(project):
    add(project, [*messages(5), {"text": "both", "labels": ["Billing/Refund", "Billing/Invoice"]}])
    assert project.labels.remove(id_of(project, "Billing/Refund")) == 2
    project.labels.remove(id_of(project, "Shipping"))
    project.labels.remove(id_of(project, "Praise"))
    assert given(project) == [["Billing"], ["Billing/Invoice"], ["Delay"], ["Damage"], [], ["Billing/Invoice"]]
    project.labels.remove(id_of(project, "Billing"), whole_branch=True)
    assert (paths(project), project.documents.counts().reviewed) == (["Delay", "Damage"], 6)


def test_a_single_label_document_never_ends_up_with_two(new_project):
    project = new_project(single_label=True)
    add(project, [{"text": "a", "labels": ["Billing", "Billing/Refund"]}])
    project.labels.move(id_of(project, "Billing/Refund"), id_of(project, "Shipping"))
    assert given(project) == [["Shipping/Refund"]]


def test_what_is_refused_or_cancelled_changes_nothing(project):
    add(project, messages(5))
    deep = project.add_label("/".join(["x"] * MAX_DEPTH)).id
    project.add_label("Shipping/refund")
    billing, refund, shipping = (id_of(project, path) for path in ("Billing", "Billing/Refund", "Shipping"))
    before, last = contents(project), project.journal.next_undo()

    def cancel(_step):
        raise Cancelled

    for edit, message in [
        (lambda: project.labels.move(billing, refund), "under itself"),
        (lambda: project.labels.merge(billing, refund), "into itself"),
        (lambda: project.labels.move(refund, shipping), "already a label Shipping/refund"),
        (lambda: project.labels.change(refund, name="INVOICE"), "merge them"),
        (lambda: project.labels.change(refund, name=" "), "needs a name"),
        (lambda: project.labels.move(refund, deep), "levels deep"),
        (lambda: project.labels.remove(999), "no longer"),
    ]:
        with pytest.raises(RubricatorError, match=message):
            edit()
    with pytest.raises(Cancelled):
        project.labels.merge(refund, shipping, cancel)
    assert (contents(project), project.journal.next_undo()) == (before, last)


@pytest.mark.parametrize("single_label", [False, True])
def test_suggestions_follow_the_tree_with_no_retrain(new_project, trainer, single_label):
    project = new_project(single_label=single_label)
    add(project, messages(5, labelled=False))
    retrain(project, trainer)
    score_backlog(project)
    refund, delay, damage, praise, shipping = (
        id_of(project, path) for path in ("Billing/Refund", "Shipping/Delay", "Shipping/Damage", "Praise", "Shipping")
    )
    before = project.models.suggestions([1, 3, 5])
    project.labels.merge(refund, damage)
    project.labels.move(delay, None)
    project.labels.remove(praise)
    after = project.models.suggestions([1, 3, 5])
    assert (after[1].labels, after[3].labels) == ((damage,), (delay,))
    assert after[1].scores[shipping] == pytest.approx(after[1].scores[damage], abs=1e-4)
    assert after[1].scores[damage] >= before[1].scores[refund]
    assert after[3].scores[shipping] < 0.5 < before[3].scores[shipping]
    assert praise not in after[5].scores and not after[5].labels
    for _ in range(3):
        project.journal.undo()
    assert project.models.suggestions([1, 3, 5]) == before


@pytest.mark.parametrize("name", ["tree.csv", "tree.tsv"])
def test_the_tree_goes_out_and_in_as_a_file(project, new_project, tmp_path, name):
    project.add_label("=cmd/a\\/b; c|d/退款", '-"quoted",\nand a second line')
    write_label_file(project.tree(), tmp_path / name)
    assert "\n=cmd" not in (tmp_path / name).read_text(encoding="utf-8")
    other = new_project(labels={("Praise",): "kept"})
    assert other.labels.add_all(read_label_file(tmp_path / name), name) == len(project.tree()) - 1
    described = [
        {(path, label.description) for path, label in zip(paths(each), each.tree(), strict=True)}
        for each in (project, other)
    ]
    assert described[0] ^ described[1] == {("Praise", ""), ("Praise", "kept")}


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("ref", "Billing/Refund"),
        ("refnud", "Billing/Refund"),
        ("ship/d", "Shipping/Delay"),
        ("dmge", "Shipping/Damage"),
        ("billing", "Billing"),
        ("card arr", "card_arrival"),
        ("cardarr", "card_arrival"),
        ("postman", "card_arrival"),
        ("CAFE", "Café"),
        ("款", "退款"),
        ("c++", "C++"),
        ("zzz", None),
    ],
)
def test_typing_finds_a_label(new_project, typed, first):
    names = ["Billing/Refund", "Shipping/Delay", "Shipping/Damage", "Café", "退款", "C", "C++"]
    labels = {tuple(name.split("/")): "" for name in names} | {("card_arrival",): "waiting for the postman"}
    tree = new_project(labels=labels).tree()
    assert next(map(tree.path, LabelFinder(tree).find(typed)), None) == first
