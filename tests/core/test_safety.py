"""Damage, a full disk, backups, other programs, and strangers' projects."""

import json
import os
import shutil
import sqlite3
import sys
from collections import namedtuple
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from corpus import add, contents, ids_of, messages, write_jsonl
from links import link_or_skip

from rubricator.core.diagnostics.project_check import check_folder
from rubricator.core.formats.source import Source
from rubricator.core.inference.state_cache import StateCache, cache_size, trim_cache
from rubricator.core.io.importing import import_files
from rubricator.core.project import Project
from rubricator.core.scoring.scorer import score_backlog
from rubricator.core.store.backups import Backup, back_up, back_up_if_due, list_backups, restore, surplus
from rubricator.core.training.retrain import retrain
from rubricator.core.util.errors import Cancelled, DamagedProject, ProjectInUse, Remedy, RubricatorError
from rubricator.core.util.location import place_warning


@pytest.fixture
def trained(project, trainer):
    add(project, messages(20) + messages(200, seed=1, labelled=False))
    retrain(project, trainer)
    return project


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def overwrite(path, place, content):
    with path.open("r+b") as file:
        file.seek(place)
        file.write(content)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: overwrite(path, 0, b"x" * 50),
        lambda path: overwrite(path, path.stat().st_size // 2, b"x" * 20_000),
        lambda path: os.truncate(path, path.stat().st_size // 2),
        lambda path: os.truncate(path, 0),
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes().replace(b"reimburse", b"reimbursa")),
    ],
    ids=["header", "pages", "cut short", "emptied", "deleted", "one letter"],
)
def test_a_damaged_database_is_found_and_restored(project, damage):
    add(project, messages(300))
    before, database = contents(project), project.database.path
    assert project.back_up_if_due() and check_folder(project.folder) == []
    project.close()
    damage(database)
    (problem,) = check_folder(project.folder)
    assert "is damaged" in problem and problem.remedy is Remedy.RESTORE_BACKUP
    restore(database, list_backups(database)[0])
    assert contents(project) == before and check_folder(project.folder) == []


def test_damage_never_becomes_a_backup_and_a_damaged_backup_is_never_restored(project):
    add(project, messages(300))
    project.close()
    database = project.database.path
    good = back_up(database)
    overwrite(database, database.stat().st_size // 2, b"x" * 20_000)
    with pytest.raises(DamagedProject):
        back_up(database)
    assert list(good.parent.iterdir()) == [good]
    damaged = database.read_bytes()
    shutil.copyfile(database, good)
    with pytest.raises(RubricatorError, match="Choose another"):
        restore(database, list_backups(database)[0])
    assert database.read_bytes() == damaged


def test_a_restore_waits_for_other_programs_and_can_itself_be_taken_back(project):
    add(project, messages(5, labelled=False))
    database = project.database.path
    back_up(database)
    project.review(1, ids_of(project, "Praise"))
    with pytest.raises(ProjectInUse, match="Another program"):
        restore(database, list_backups(database)[0])
    for reviewed, kind in ((0, "auto"), (1, "replaced")):
        project.close()
        restore(database, next(each for each in list_backups(database) if each.kind == kind))
        assert project.documents.counts().reviewed == reviewed


def test_a_backup_is_due_after_an_edit_and_some_time(project):
    database, later = project.database.path, datetime.now(UTC) + timedelta(minutes=11)
    assert not back_up_if_due(database)
    add(project, messages(5))
    assert back_up_if_due(database) and not back_up_if_due(database, now=later)
    project.journal.undo()
    assert not back_up_if_due(database) and back_up_if_due(database, now=later)


@pytest.mark.parametrize(("size", "most"), [(10**6, 30), (400 * 10**6, 5), (3 * 10**9, 2)])
def test_a_year_of_backups_thins_to_a_few_that_are_spread_over_it(size, most):
    start, kept = datetime(2026, 1, 1, 9, tzinfo=UTC), []
    moments = [start + timedelta(days=day, minutes=10 * n) for day in range(0, 365, 3) for n in range(12)]
    for moment in moments:
        kept = [Backup(Path(str(moment)), "auto", moment, size), *kept]
        gone = surplus(kept)
        kept = [each for each in kept if each not in gone]
    assert len(kept) <= most and kept[0].made_at == moments[-1]
    assert most == 2 or moments[-1] - kept[-1].made_at > timedelta(days=100)


def test_a_full_disk_names_its_cause_and_work_goes_on_when_there_is_room(project):
    add(project, messages(5))
    before = contents(project)
    with project.database.write() as connection:
        pages = connection.exec_driver_sql("PRAGMA page_count").scalar()
        connection.exec_driver_sql(f"PRAGMA max_page_count={pages + 3}")
    with pytest.raises(RubricatorError, match=r"is full\. Free some space"):
        add(project, messages(900, seed=1))
    assert contents(project) == before
    project.close()
    assert add(project, messages(900, seed=1)).added == 900


def test_an_import_that_a_full_disk_leaves_half_done_says_so_and_can_be_finished(project, tmp_path, monkeypatch):
    source, write = Source(write_jsonl(tmp_path / "a.jsonl", messages(1200, labelled=False))), project.database.write

    def write_while_there_is_room():
        if project.documents.counts().documents:
            raise RubricatorError("The disk is full.")
        return write()

    with monkeypatch.context() as patch:
        patch.setattr(project.database, "write", write_while_there_is_room)
        with pytest.raises(RubricatorError, match=r"is full\. The work stopped half done.*Run it again"):
            import_files(project, [source])
    report = import_files(project, [source])
    assert (report.unchanged, report.added) == (1000, 200)


def test_a_read_only_folder_says_how_to_go_on(project, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions do not hold for root, as which CI runs
    with pytest.raises(RubricatorError, match=r"read-only.*copy the project"):
        Project.open(project.folder)


def test_a_damaged_model_is_found_even_if_it_still_loads(trained, trainer):
    head = trained.models_folder / trained.models.active().id / "head.onnx"
    overwrite(head, head.stat().st_size // 2, b"\x01\x02")
    (problem,) = check_folder(trained.folder)
    assert "damaged head.onnx. Train again" in problem
    with pytest.raises(RubricatorError, match="damaged head"):
        score_backlog(trained)
    retrain(trained, trainer)
    score_backlog(trained)
    assert "may be deleted" in check_folder(trained.folder)[0]


def test_the_cache_keeps_to_its_size_and_its_examples_and_may_be_damaged_or_deleted(project, encoder):
    texts = [row["text"] for row in messages(60)]
    cache = StateCache(project.cache_folder, encoder, size_limit=10_000)
    fresh = [each.states.tolist() for each in cache.encode(texts[:50])]
    assert 7000 < cache_size(project.cache_folder) <= 10_000
    before = set(files_of(project.cache_folder))
    cache.encode(texts[50:], keep=True)
    examples = set(files_of(project.cache_folder)) - before
    assert trim_cache(project.cache_folder, 10_000) == cache_size(project.cache_folder) <= 10_000
    assert len(examples) == 10 and examples <= set(files_of(project.cache_folder))
    for path in files_of(project.cache_folder):
        overwrite(path, 40, b"xx")
    assert [each.states.tolist() for each in cache.encode(texts[:50])] == fresh
    shutil.rmtree(project.cache_folder)
    assert [each.states.tolist() for each in cache.encode(texts[:50])] == fresh
    assert cache_size(project.cache_folder)


def test_a_moved_project_opens_whole_with_an_encoder_that_lies_in_it(trained, encoder_folder, tmp_path):
    trained.use_encoder(str(shutil.copytree(encoder_folder, trained.folder / "encoder")))
    before = contents(trained)
    trained.close()
    elsewhere = tmp_path / ("elsewhere #1%20" if sys.platform == "win32" else "elsewhere #1%20?")
    with Project.open(trained.folder.rename(elsewhere)) as moved:
        score_backlog(moved)
        assert contents(moved) == before and moved.back_up_if_due()
        assert moved.encoder == str(elsewhere / "encoder")


def test_a_newer_project_is_refused_untouched(project):
    project.close()
    with closing(sqlite3.connect(project.database.path)) as newer, newer:
        newer.execute("UPDATE alembic_version SET version_num = '9000'")
    before = files_of(project.folder)
    with pytest.raises(RubricatorError, match="newer Rubricator"):
        check_folder(project.folder)
    assert files_of(project.folder) == before


def test_during_an_import_documents_can_be_labelled_and_larger_edits_are_told_who_holds_it(project, tmp_path):
    add(project, [*messages(2, labelled=False)])
    start, (praise,) = contents(project), ids_of(project, "Praise")
    source = Source(write_jsonl(tmp_path / "late.jsonl", [*messages(1500, seed=1), *messages(2)]))

    def meanwhile(step):
        if (
            step.stage.startswith("Importing")
            and project.documents.counts().documents == 1002
            and not project.documents.get(1).review
        ):
            for edit in (project.journal.undo, lambda: project.labels.remove(praise), lambda: project.bulk.delete([1])):
                with pytest.raises(ProjectInUse, match=rf"held by an import .*process {os.getpid()}"):
                    edit()
            project.review(1, frozenset([praise]))

    report = import_files(project, [source], "colleague", meanwhile)
    assert (report.added, report.updated, project.documents.get(1).labels) == (1500, 1, {praise})
    assert "edited during the import" in report.conflicts[-1].reason
    assert project.journal.undo().document_id == 1 and project.journal.undo().added_documents
    assert contents(project) == start and check_folder(project.folder) == []


def test_a_cancelled_import_that_was_labelled_meanwhile_is_kept_and_can_be_finished(project, tmp_path):
    source = Source(write_jsonl(tmp_path / "rows.jsonl", messages(1500, labelled=False)))

    def label_and_cancel(_step):
        if project.documents.counts().documents:
            project.review(7, ids_of(project, "Praise"))
            raise Cancelled

    with pytest.raises(RubricatorError, match="half done"):
        import_files(project, [source], progress=label_and_cancel)
    assert import_files(project, [source]).added == 500 and project.documents.get(7).labels


@pytest.mark.really_trains
def test_a_strangers_links_and_names_lead_nowhere_outside(trained, trainer, tmp_path):
    outside = tmp_path / "outside"
    (outside / "states-1-x").mkdir(parents=True)
    (precious := outside / "states-1-x" / "precious").write_text("mine")
    before = files_of(outside)
    for state in files_of(trained.cache_folder):
        state.unlink()
        link_or_skip(state, precious)
    (trained.cache_folder / "checkpoint").symlink_to(outside)
    (trained.models_folder / ".draft-x").symlink_to(outside)
    (trained.folder / "locks" / "long-edit.txt").unlink()
    (trained.folder / "locks" / "long-edit.txt").symlink_to(precious)
    with trained.database.write() as connection:
        for number in range(12):
            connection.exec_driver_sql(
                "INSERT INTO models (id, number, created_at, head, recipe, examples, entry_id, label_ids) "
                "VALUES (?, ?, '', 'glen', 'quick', 0, 0, '[]')",
                (f"../../outside{'/.' * number}", -number),
            )
    for _ in range(2):
        with Project.open(trained.folder) as project:
            add(project, messages(1, seed=5))
            retrain(project, trainer)
            trim_cache(project.cache_folder, 0)
        shutil.rmtree(trained.cache_folder)
        trained.cache_folder.symlink_to(outside)
    for name in ("backups", "models", "locks", "project.db-journal"):
        shutil.rmtree(trained.folder / name, ignore_errors=True)
        (trained.folder / name).symlink_to(outside)
        with pytest.raises(RubricatorError, match="a link that leads out"):
            Project.open(trained.folder)
        (trained.folder / name).unlink()
    assert files_of(outside) == before and precious.stat().st_mtime > 1000


def test_a_strangers_manifest_is_refused_if_its_labels_loop(trained):
    path = trained.models_folder / trained.models.active().id / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest["labels"][0]["parent_id"] = manifest["labels"][1]["id"]
    path.write_text(json.dumps(manifest))
    assert "damaged manifest.json" in check_folder(trained.folder)[0]


@pytest.mark.parametrize(
    ("folder", "said"),
    [
        ("/mnt/team/p", "network drive"),
        ("/mnt/team/local/p", ""),
        ("/mnt/teams/p", ""),
        ("/home/a/Dropbox/p", "synced"),
    ],
)
def test_network_drives_and_synced_folders_are_warned_of(monkeypatch, folder, said):
    mount = namedtuple("mount", "mountpoint fstype opts")
    mounts = [mount("/", "ext4", "rw"), mount("/mnt/team", "nfs4", "rw"), mount("/mnt/team/local", "xfs", "rw")]
    monkeypatch.setattr("psutil.disk_partitions", lambda **_: mounts)
    warning = place_warning(Path(folder))
    assert said in warning and bool(said) == bool(warning)
