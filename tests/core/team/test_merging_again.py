"""Merging the same work again, and work that its author has since taken back."""

import contextlib
import os
import random
import shutil
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest
from alembic.command import upgrade
from alembic.config import Config
from colleagues import answer, label, later, meaning, paths
from corpus import add, contents, messages

from rubricator.core.domain.documents import MAX_NOTE_LENGTH, State
from rubricator.core.formats.share_file import read_share, write_share
from rubricator.core.project import Project
from rubricator.core.store import migrations
from rubricator.core.store.database import temporary_engine
from rubricator.core.store.integrity import faults_in
from rubricator.core.store.migrations.versions.r0009_merges_and_shares import down_revision
from rubricator.core.store.schema import metadata
from rubricator.core.team.merging import merge
from rubricator.core.team.sharing import hand_back, hand_out, open_share
from rubricator.core.util.errors import RubricatorError
from rubricator.core.util.progress import silent

RELEASES = Path(__file__).parents[1] / "releases"
NOTES = ("", "Unclear", "First line.\n\nSecond paragraph.", "b | a", "ends with |", "| x | y |\n| 1 | 2 |")
ON_DOCUMENTS = ("answer", "answer", "answer", "skip", "flag", "note", "extend", "take off", "undo", "undo", "redo")
ON_LABELS = ("add", "rename", "move", "join", "remove", "word")


def handed_back(project, *, with_id=False):
    """Without its id, a file is compared document by document, as a folder is."""
    file = project.folder.with_name(f"{len(list(project.folder.parent.iterdir()))}.rubricator")
    hand_back(project, file)
    if not with_id:
        share = read_share(file)
        entries = list(share.entries())
        write_share(replace(share, head=replace(share.head, id="", replaces=()), entries=lambda: entries), file)
    return file


def marks(project, document_id=1):
    document = project.documents.get(document_id)
    return document.flagged, document.note


def edit(project, verb, chance):
    document, labels = chance.choice(list(project.documents)), [each.id for each in project.tree()]
    one, other = chance.choice(labels), chance.choice(labels)
    later()
    with contextlib.suppress(RubricatorError):  # a name that is taken, or a label under itself
        match verb:
            case "answer":
                project.review(document.id, {one})
            case "skip":
                project.skip(document.id)
            case "flag":
                project.mark(document.id, flagged=not document.flagged)
            case "note":
                project.mark(document.id, note=chance.choice(NOTES))
            case "extend":
                project.mark(document.id, note=f"{document.note}\n\nSeen by {project.annotator}.")
            case "take off":
                project.bulk.remove_label([document.id], min(document.labels, default=one))
            case "undo" if (entry := project.journal.next_undo()) and not entry.description.startswith(
                ("Import", "Merge")
            ):
                project.journal.undo()
            case "redo":
                project.journal.redo()
            case "add":
                project.add_label(f"Name {chance.randrange(3)}")
            case "rename":
                project.labels.change(one, name=f"Name {chance.randrange(3)}")
            case "move":
                project.labels.move(one, chance.choice([None, other]))
            case "join" if len(labels) > 4:
                project.labels.merge(one, other)
            case "remove" if len(labels) > 4:
                project.labels.remove(one)
            case "word":
                project.labels.change(one, words={chance.choice(["late", "cost"]): chance.choice([True, False, None])})


@pytest.mark.parametrize("seed", range(3))
def test_a_repeated_merge_changes_nothing_whatever_was_done_in_between(new_team, seed):
    team, chance = new_team(3, single_label=seed % 3 == 1), random.Random(seed)
    lead, merged = team.lead, []
    for _ in range(5):
        for _ in range(12):
            edit(chance.choice(team.colleagues), chance.choice(ON_DOCUMENTS * 2 + ON_LABELS), chance)
        one, other = chance.sample(team.colleagues, 2)
        merge(one, [handed_back(chance.choice([lead, other]))])
        merged.append(handed_back(one))
        before = contents(lead)
        if merge(lead, merged[-1:]).changed:
            after = meaning(lead)
            lead.journal.undo()
            assert contents(lead) == before
            assert merge(lead, merged[-1:]).changed and meaning(lead) == after
        for _ in range(5):
            edit(lead, chance.choice(ON_DOCUMENTS + ON_LABELS), chance)
        before = contents(lead), lead.journal.recent(1)
        assert not merge(lead, [one.folder, *chance.sample(merged, len(merged))]).changed
        assert (contents(lead), lead.journal.recent(1)) == before
    assert not faults_in(lead.database, silent)


@pytest.mark.parametrize("note", NOTES[1:])
def test_marks_that_the_lead_changed_stay_so_even_through_a_third_person(new_team, note):
    team = new_team()
    lead, (first, second) = team.lead, team.colleagues
    for document_id in (1, 2):
        first.mark(document_id, flagged=True, note=note)
    merge(second, [first.folder])
    merge(lead, [first.folder])
    assert marks(lead) == (True, note)
    lead.mark(1, flagged=False, note=f"{note}\n\nChecked.")
    lead.mark(2, note="")
    assert not merge(lead, [first.folder, second.folder]).changed
    assert (marks(lead), marks(lead, 2)) == ((False, f"{note}\n\nChecked."), (True, ""))


def test_each_person_changes_and_removes_only_their_own_marks(new_team):
    team = new_team()
    lead, (first, second) = team.lead, team.colleagues
    first.mark(1, flagged=True, note="Sarcasm?")
    second.mark(1, flagged=True, note="A duplicate")
    team.merge()
    assert marks(lead) == (True, "Sarcasm? | A duplicate")
    lead.mark(1, flagged=False, note="")
    lead.journal.undo()
    first.mark(1, flagged=False, note="Irony")
    team.merge()
    assert marks(lead) == (True, "A duplicate | Irony")
    second.journal.undo()
    team.merge()
    assert marks(lead) == (False, "Irony")
    second.journal.redo()
    team.merge()
    lead.mark(1, flagged=False)
    first.mark(1, flagged=True)
    team.merge()
    assert marks(lead) == (True, "A duplicate | Irony")


def test_a_note_that_would_be_too_long_is_reported(new_team):
    team = new_team(people=["first"])
    team.lead.mark(1, note="x" * MAX_NOTE_LENGTH)
    team.colleagues[0].mark(1, flagged=True, note="More")
    assert "leave room" in team.merge().notes[0] and marks(team.lead) == (True, "x" * MAX_NOTE_LENGTH)


def test_an_undone_answer_is_withdrawn_and_older_work_does_not_bring_it_back(new_team):
    team = new_team(single_label=True)
    lead, (first, second) = team.lead, team.colleagues
    answer(second, 1, "Shipping")
    for document_id in (1, 2, 3):
        answer(first, document_id, "Praise")
    oldest = handed_back(first)
    answer(first, 3, "Billing")
    merge(second, [first.folder])
    assert team.merge().disputes == 1
    first.journal.undo()
    assert team.merge().withdrawn == 1 and paths(lead, lead.documents.get(3).labels) == {"Praise"}
    first.bulk.remove_label([1, 2, 3], label(first, "Praise"))
    report = team.merge()
    assert (report.withdrawn, report.answers, report.disputes) == (3, {}, 0)
    assert [each.review and each.review.annotator for each in lead.documents.many([1, 2, 3])] == ["second", None, None]
    assert not merge(lead, [oldest, second.folder]).changed
    lead.journal.undo()
    assert lead.documents.counts().reviewed == 3
    assert merge(lead, [first.folder]).withdrawn == 3
    first.journal.undo()
    assert team.merge().answers == {"first": 3}


def test_a_colleague_who_undoes_a_merge_withdraws_nobodys_work(new_team):
    team = new_team()
    lead, (first, second) = team.lead, team.colleagues
    answer(first, 1, "Praise")
    first.mark(1, flagged=True)
    merge(second, [first.folder])
    merge(lead, [second.folder])
    second.journal.undo()
    assert not merge(lead, [second.folder]).changed and lead.documents.get(1).flagged


def test_the_same_persons_other_share_withdraws_only_its_own_answers(new_team, tmp_path):
    team = new_team(2, ["first"])
    lead, (first,) = team.lead, team.colleagues
    (fresh,) = hand_out(lead, ["first"], tmp_path / "again", overlap=0)
    for document_id in (1, 2):
        answer(first, document_id, "Praise")
    team.merge()
    with open_share(fresh.file, tmp_path / "other") as other:
        assert not merge(lead, [fresh.file, other.folder, handed_back(other)]).changed
        answer(other, 1, "Shipping")
        merge(lead, [other.folder])
        other.journal.undo()
        answer(other, 2, "Shipping")
        other.journal.undo()
        lead.labels.merge(label(lead, "Praise"), label(lead, "Billing"))
        assert merge(lead, [other.folder]).withdrawn == 1
    assert [paths(lead, each.labels) for each in lead.documents] == [{"Billing"}] * 2
    assert not merge(lead, [first.folder]).changed


def test_an_older_hand_back_brings_no_label_that_was_undone_until_the_newer_merge_is(new_team):
    team = new_team(people=["first"])
    lead, (first,) = team.lead, team.colleagues
    answer(first, 1, "Praise")
    first.add_label("Spam")
    older = handed_back(first, with_id=True)
    first.journal.undo()
    assert team.merge().changed and not merge(lead, [older]).changed
    lead.journal.undo()
    assert merge(lead, [older]).new_labels == 1


def test_edits_to_labels_that_the_lead_undid_do_not_come_back_through_a_colleague(new_team):
    team = new_team(people=["first"])
    lead, before = team.lead, paths(team.lead)
    lead.labels.change(label(lead, "Praise"), name="Thanks")
    lead.add_label("Spam")
    merge(team.colleagues[0], [lead.folder])
    assert lead.journal.undo() and lead.journal.undo()
    answer(lead, 1, "Praise")
    assert not team.merge().changed and paths(lead) == before


def test_a_deleted_document_that_was_matched_by_its_text_stays_deleted(new_project):
    ours, theirs = new_project(), new_project()
    add(ours, messages(2, labelled=False))
    add(theirs, [row | {"id": f"other {row['id']}"} for row in messages(2)])
    merge(ours, [theirs.folder])
    ours.bulk.delete([1])
    assert not merge(ours, [theirs.folder]).changed


def files_in(folder):
    return {
        path: (path.is_file() and path.read_bytes(), path.stat().st_mtime_ns) for path in [folder, *folder.rglob("*")]
    }


@pytest.mark.parametrize("release", [1, 6])
def test_a_read_only_folder_of_an_earlier_format_is_merged_and_left_as_it_was(project, tmp_path, release):
    shutil.unpack_archive(RELEASES / f"format-{release}.zip", tmp_path / "old")
    before = files_in(folder := tmp_path / "old" / "project")
    for path in (folder / "project.db", folder):
        path.chmod(0o555)
    try:
        assert merge(project, [folder]).answers and not merge(project, [folder]).changed
    finally:
        for path in (folder / "project.db", folder):
            path.chmod(0o755)
    assert files_in(folder) == before


@pytest.mark.skipif(os.name != "posix", reason="Windows lets nobody else read the locked part of an open database")
def test_an_open_folder_is_merged_with_its_latest_answer_and_left_as_it_was(new_team):
    team = new_team(people=["first"])
    answer(first := team.colleagues[0], 1, "Praise")
    before = files_in(first.folder)
    assert merge(team.lead, [first.folder]).answers == {"first": 1} and files_in(first.folder) == before


def test_a_folder_that_cannot_be_merged_is_named(project, new_project, tmp_path):
    (other := new_project()).close()
    with contextlib.closing(sqlite3.connect(other.folder / "project.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    for content, cause in ((None, "saved by a newer"), (b"no database" * 100, "is damaged .* fresh copy")):
        if content:
            (other.folder / "project.db").write_bytes(content)
        with pytest.raises(RubricatorError, match=cause) as refusal:
            merge(project, [other.folder])
        assert str(other.folder) in str(refusal.value)
    with pytest.raises(RubricatorError, match="does not exist"):
        merge(project, [tmp_path / "absent"])


def rewrite_in_format(path, revision):
    """With as much as that format's tables could hold."""
    with temporary_engine(older := path.with_name("older.db")) as engine, engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(migrations.SCRIPTS))
        upgrade(config, revision)
    with contextlib.closing(sqlite3.connect(older, isolation_level=None)) as connection:
        connection.execute("ATTACH ? AS today", [str(path)])
        connection.execute("DELETE FROM today.journal_changes WHERE kind = 'contribution'")
        for (table,) in connection.execute("SELECT name FROM main.sqlite_master WHERE type = 'table'").fetchall():
            if table in metadata.tables:
                names = ", ".join(f'"{row[1]}"' for row in connection.execute(f"PRAGMA main.table_info({table})"))
                connection.execute(f"REPLACE INTO main.{table} ({names}) SELECT {names} FROM today.{table}")
    older.replace(path)


def test_an_upgrade_recalls_what_was_withdrawn_and_handed_out(new_team):
    team = new_team(people=["first"])
    lead, (first,) = team.lead, team.colleagues
    first.mark(1, flagged=True, note="Unclear")
    answer(first, 2, "Praise")
    team.merge()
    lead.mark(1, flagged=False)
    first.journal.undo()
    lead.set_setting("handed_out", [1, 2])
    for project in (lead, first):
        project.close()
        rewrite_in_format(project.folder / "project.db", down_revision)
    with Project.open(lead.folder) as upgraded:
        assert upgraded.handed_out.ids().tolist() == [1]
        assert merge(upgraded, [first.folder]).withdrawn == 1
        assert marks(upgraded) == (False, "Unclear") and upgraded.documents.get(2).state is State.UNSEEN
        for _ in range(3):
            upgraded.journal.undo()
        merge(upgraded, [first.folder])
        assert marks(upgraded) == (True, "Unclear")
