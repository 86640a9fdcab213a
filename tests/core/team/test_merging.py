import contextlib
import random
import shutil
from itertools import permutations

import pytest
from colleagues import answer, label, later, meaning, paths
from corpus import PATHS, add, contents, messages, read_jsonl

from rubricator.core.formats.source import Source
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files
from rubricator.core.project import Project
from rubricator.core.team.merging import merge
from rubricator.core.training.options import TrainOptions
from rubricator.core.training.snapshot import snapshot
from rubricator.core.util.errors import Cancelled, RubricatorError

VERBS = ("answer", "answer", "answer", "skip", "note", "add", "rename", "move", "describe")


def edit(project, verb, one, other, step):
    """Leaves move only under the two first parents, since two moves that close a circle cannot both hold."""
    labels, document_id = list(project.tree()), one % 3 + 1
    leaves = [each.id for each in labels if each.id not in (1, 4)]
    chosen = leaves[one % len(leaves)]
    later()
    with contextlib.suppress(RubricatorError):  # a label that is there already
        match verb:
            case "answer":
                project.review(document_id, {leaves[n % len(leaves)] for n in (one, other)[: other % 3]})
            case "skip":
                project.skip(document_id)
            case "note":
                project.mark(document_id, flagged=bool(other % 2), note=f"note {step}")
            case "add":
                project.add_label(f"Added by {project.annotator} {other % 2}")
            case "rename":
                project.labels.change(chosen, name=f"Renamed {step}")
            case "describe":
                project.labels.change(chosen, description=f"Described {step}")
            case "move":
                project.labels.move(chosen, (None, 1, 4)[other % 3])


@pytest.mark.parametrize("seed", range(2))
def test_merges_agree_in_any_order_change_nothing_twice_and_are_undone(new_team, seed):
    team = new_team(3, ("first", "second", "third"))
    lead, chance = team.lead, random.Random(seed)
    for step in range(40):
        edit(chance.choice([lead, *team.colleagues]), chance.choice(VERBS), *chance.sample(range(60), 2), step)
    files, before, outcomes = team.files(), (contents(lead), meaning(lead)), []
    for order in list(permutations(files))[::2]:
        changed = sum(merge(lead, [file]).changed for file in order)
        outcomes.append(meaning(lead))
        assert not merge(lead, files).changed and meaning(lead) == outcomes[0]
        for _ in range(changed):
            lead.journal.undo()
        assert (contents(lead), meaning(lead)) == before


def test_answers_come_back_under_their_names_and_a_settlement_lasts(new_team):
    team = new_team()
    lead, (first, second) = team.lead, team.colleagues
    for project, path in ((first, "Billing/Refund"), (second, "Billing/Invoice")):
        answer(project, 1, path, "Praise")
        answer(project, 2, "Praise")
    report = team.merge()
    assert (report.answers, report.disputes, report.added, report.notes) == ({"first": 2, "second": 2}, 1, 0, [])
    assert paths(lead, lead.documents.get(1).disputed) == {"Billing/Refund", "Billing/Invoice"}
    example = snapshot(lead, TrainOptions()).examples[0]
    assert (paths(lead, example.yes), set(example.unknown)) == ({"Praise"}, lead.documents.get(1).disputed)
    merged = contents(lead)
    lead.journal.undo()
    assert lead.documents.counts().reviewed == 0
    lead.journal.redo()
    assert contents(lead) == merged

    answer(lead, 1, "Billing/Invoice")
    answer(first, 1, "Praise")
    answer(first, 1, "Billing/Refund", "Praise")
    assert team.merge().disputes == 0
    answer(first, 1, "Shipping")
    assert team.merge().disputes == 1


def test_labels_that_either_side_changed_are_matched_by_id(new_team):
    team = new_team()
    lead, (first, second) = team.lead, team.colleagues
    lead.labels.change(label(lead, "Billing"), name="Money")
    lead.labels.merge(label(lead, "Shipping/Damage"), label(lead, "Shipping/Delay"))
    lead.add_label("Spam")
    first.labels.move(label(first, "Praise"), first.add_label("Mood").id)
    second.labels.change(label(second, "Praise"), name="Thanks")
    for project in team.colleagues:
        project.add_label("Billing/Tax")
        answer(project, 1, "Billing/Tax", "Shipping/Damage")
    report = team.merge()
    assert paths(lead) == {
        *("Money", "Money/Refund", "Money/Invoice", "Money/Tax"),
        *("Shipping", "Shipping/Delay", "Spam", "Mood", "Mood/Thanks"),
    }
    review = lead.documents.get(1).review
    assert paths(lead, review.yes) == {"Money/Tax", "Shipping/Delay"} and report.disputes == 0
    assert paths(lead, review.unknown_labels(lead.tree())) == {"Spam"}
    assert report.notes[0].endswith(
        "Shipping/Damage is no longer a label here. Their answers for it count for Shipping/Delay."
    )
    assert not team.merge().changed
    merge(first, [lead.folder])
    assert paths(first) == paths(lead) | {"Shipping/Damage"}


def test_what_cannot_be_reconciled_is_told_and_ours_stays(new_team):
    team = new_team()
    lead, first = team.lead, team.colleagues[0]
    lead.labels.change(label(lead, "Praise"), name="Thanks")
    lead.labels.move(label(lead, "Billing"), label(lead, "Shipping"))
    lead.bulk.delete([2])
    first.labels.change(label(first, "Praise"), name="Compliment")
    first.labels.move(label(first, "Shipping"), label(first, "Billing"))
    first.labels.remove(label(first, "Billing/Invoice"))
    first.add_label("Thanks")
    for document_id in (1, 2):
        answer(first, document_id, "Thanks")
    before = paths(lead)
    notes = merge(lead, [first.folder]).notes
    assert sorted(note.split(": ", 1)[1] for note in notes) == [
        "Another label has the name of their Thanks, which comes in as Thanks (2).",
        "Both sides renamed one label: Thanks here, Compliment there. It stays as it is here.",
        "Documents that they answered were deleted here, and stay deleted: 1.",
        "Shipping is Billing/Shipping for them, which does not fit the tree here. It stays.",
        "They removed or merged Shipping/Billing/Invoice. It stays here.",
    ]
    assert paths(lead) == before | {"Thanks (2)"} and paths(lead, lead.documents.get(1).labels) == {"Thanks (2)"}
    assert not merge(lead, [first.folder]).changed


def test_projects_that_began_apart_are_matched_by_name_and_text(new_project):
    ours, theirs, foreign = new_project(), new_project(labels={}), new_project()
    add(ours, messages(5), annotator="first")
    add(theirs, messages(6)[::-1], annotator="second")
    add(foreign, messages(2, seed=1))
    report = merge(ours, [theirs.folder])
    assert (report.answers, report.added, report.new_labels, report.disputes, report.notes) == (
        {"second": 6},
        1,
        0,
        0,
        [],
    )
    assert "None of its documents was in this project" in merge(ours, [foreign.folder]).notes[0]
    with pytest.raises(RubricatorError, match="takes one label a document"):
        merge(ours, [new_project(single_label=True).folder])
    with pytest.raises(RubricatorError, match="into itself"):
        merge(ours, [ours.folder])


def test_two_copies_under_one_name_keep_the_later_answer_and_say_so(new_project, tmp_path):
    with new_project() as project:
        add(project, messages(2, labelled=False))
    with Project.open(shutil.copytree(project.folder, tmp_path / "copy")) as copy:
        answer(project, 1, "Praise")
        answer(copy, 1, "Shipping")
    assert "give them two names" in merge(project, [copy.folder]).notes[0]
    assert paths(project, project.documents.get(1).labels) == {"Shipping"}


def test_a_cancelled_merge_changes_nothing(new_team):
    team = new_team()
    for project in team.colleagues:
        project.add_label("New")
        answer(project, 1, "New")
    before = contents(team.lead), team.lead.journal.next_undo()

    def cancel_at_the_second(step):
        if "second" in step.stage:
            raise Cancelled

    with pytest.raises(Cancelled):
        merge(team.lead, team.files(), cancel_at_the_second)
    assert (contents(team.lead), team.lead.journal.next_undo()) == before


def test_disputed_labels_are_marked_in_exports_and_come_back_unknown(new_team, new_project, tmp_path):
    team = new_team(2)
    export_file(team.lead, tmp_path / "before.csv")
    assert "disputed" not in (tmp_path / "before.csv").read_text()
    for project, path in zip(team.colleagues, PATHS.values(), strict=False):
        answer(project, 1, path, "Praise")
    team.merge()
    files = {"jsonl": "a.jsonl", "csv": "a.csv", "parquet": "a.parquet", "label-studio": "a.json"}
    for name, file in (files | {"spacy": "c.jsonl"}).items():
        export_file(team.lead, tmp_path / file, name)
        fresh = new_project()
        import_files(fresh, [Source(tmp_path / file)])
        document = fresh.documents.get(1)
        assert paths(fresh, document.labels) == {"Praise"} and not document.meta, name
        assert paths(fresh, document.review.unknown_labels(fresh.tree())) >= {"Billing/Refund", "Billing/Invoice"}, name
    marked = [line.get("disputed_labels") for line in read_jsonl(tmp_path / "a.jsonl")]
    assert marked == [["Billing/Invoice", "Billing/Refund"], None]
    export_file(team.lead, tmp_path / "a.txt", "fasttext")
    export_file(team.lead, tmp_path / "b.jsonl", "doccano")
    assert "__label__" not in (tmp_path / "a.txt").read_text() and not read_jsonl(tmp_path / "b.jsonl")[0]["label"]
    assert import_files(team.lead, [Source(tmp_path / "a.jsonl")]).unchanged == 2
